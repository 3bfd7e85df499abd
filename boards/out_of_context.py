"""Area and speed of a bare core, or of anyone's Verilog, with nothing else on the chip."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from ..model.errors import require
from .catalog import BoardLike
from .chips.cells import fresh_nets
from .flow import Design, Netlist, Report, pack, route, synthesize


def measure(
    design: Design,
    board: BoardLike,
    *,
    top: str = "top",
    clock: str = "clk",
    seeds: Iterable[int] = (),
    target_mhz: float | None = None,
) -> Report:
    """The design's own resources, and with `seeds` the median speed of one routing for each.

    The registers that stand in for its neighbours are timed, but not counted.
    """
    netlist = synthesize(design, board, top=top)
    area = pack(netlist)
    runs = [route(register_ports(netlist, clock), seed=s, target_mhz=target_mhz) for s in seeds]
    if not runs:
        return area
    median = sorted(runs, key=lambda run: run.fmax_mhz or 0)[(len(runs) - 1) // 2]
    return replace(area, fmax_mhz=median.fmax_mhz, critical_path=median.critical_path)


def register_ports(netlist: Netlist, clock: str = "clk") -> Netlist:
    """The netlist with a register at every port bit, and only two pins.

    Inputs come from one long shift register. Nothing reads the outputs' registers, but nextpnr
    keeps and times them.
    """
    board, module = netlist.board, netlist.modules[netlist.top]
    require(board.chip.timing_trusted, f"nextpnr's timing for {board.name} cannot be trusted")
    ports = dict(module["ports"])
    require(clock in ports, f"{netlist.top} has no port {clock}")
    clock_port = ports.pop(clock)

    def nets(direction: str) -> list[int]:
        bits = (port["bits"] for port in ports.values() if port["direction"] == direction)
        return [net for bus in bits for net in bus if isinstance(net, int)]

    fresh = fresh_nets(module)
    serial = next(fresh)
    links = [*pairwise([serial, *nets("input")]), *zip(nets("output"), fresh, strict=False)]
    registers = {
        f"port_register_{index}": board.chip.flip_flop(clock_port["bits"][0], d, q)
        for index, (d, q) in enumerate(links)
    }
    pins = {clock: clock_port, "serial_input": {"direction": "input", "bits": [serial]}}
    return netlist.with_top(ports=pins, cells=module["cells"] | registers)
