"""Moves plain registers into the ECP5's block RAMs and multipliers, which yosys leaves bare.

A block RAM takes 5.8 ns from its clock to its data without its output register, and 1 ns with it.
A register moves only if it has no enable and no reset and starts at zero, as the blocks' own do.
"""

import re

from .base import Json
from .cells import Net, readers

PLAIN = {"CLKMUX": "CLK", "LSRMUX": "LSR", "REGSET": "RESET"}


def absorb_registers(module: Json) -> None:
    """Rewrite a yosys JSON module in place. It does the same on every clock as before."""
    graph = _Graph(module)
    for ram in graph.of_type("DP16KD"):
        _register_ram(graph, ram)
    multipliers = graph.of_type("MULT18X18D")
    for multiplier in multipliers:
        if clock := graph.absorb_outputs(multiplier, _ports(multiplier, "P")):
            _clock_multiplier(multiplier, clock, "OUTPUT")
    for multiplier in multipliers:
        # nextpnr times the operands as registered only if both are.
        clock = multiplier["connections"].get("CLK0", [None])[0]
        if clock := graph.absorb_inputs(multiplier, _ports(multiplier, "[AB]"), clock):
            _clock_multiplier(multiplier, clock, "INPUTA", "INPUTB")


def _register_ram(graph: "_Graph", ram: Json) -> None:
    wires, parameters = ram["connections"], ram["parameters"]
    # At 36 bits, port B reads through the output pins of both ports.
    wide = int(parameters["DATA_WIDTH_B"], 2) == 36
    for port, halves in {"B": "AB"}.items() if wide else {"A": "A", "B": "B"}.items():
        free_running = wires[f"CE{port}"] == ["1"] and wires[f"RST{port}"] == ["0"]
        if not free_running or parameters[f"CLK{port}MUX"] == "INV":
            continue
        if graph.absorb_outputs(ram, _ports(ram, f"DO[{halves}]"), wires[f"CLK{port}"][0]):
            for half in halves:
                parameters[f"REGMODE_{half}"] = "OUTREG"
                wires[f"OCE{half}"] = ["1"]


def _clock_multiplier(multiplier: Json, clock: Net, *registers: str) -> None:
    for port, net in {"CLK0": clock, "CE0": "1", "RST0": "0"}.items():
        multiplier["connections"][port] = [net]
        multiplier["port_directions"][port] = "input"
    multiplier["parameters"] |= {f"REG_{register}_CLK": "CLK0" for register in registers}


def _ports(cell: Json, bus: str) -> list[str]:
    return [port for port in cell["connections"] if re.fullmatch(rf"{bus}\d+", port)]


def _is_plain(cell: Json) -> bool:
    wires, parameters = cell["connections"], cell["parameters"]
    return (
        cell["type"] == "TRELLIS_FF"
        and PLAIN.items() <= parameters.items()
        and parameters["CEMUX"].strip() == "1"
        and wires["LSR"] == ["0"]
    )


class _Graph:
    """A module's plain registers, and how many cell inputs and ports read each net."""

    def __init__(self, module: Json) -> None:
        self.cells: Json = module["cells"]
        self.readers = readers(module)
        plain = [name for name, cell in self.cells.items() if _is_plain(cell)]
        self.by_input = {self._net(name, "DI"): name for name in plain}
        self.by_output = {self._net(name, "Q"): name for name in plain}

    def of_type(self, kind: str) -> list[Json]:
        return [cell for cell in self.cells.values() if cell["type"] == kind]

    def absorb_outputs(self, block: Json, ports: list[str], clock: Net | None = None) -> Net | None:
        """If only registers read these ports, drop them and return their clock."""
        wires = block["connections"]
        used = {port: wires[port][0] for port in ports if self.readers[wires[port][0]]}
        if any(self.readers[net] > 1 for net in used.values()):
            return None
        if clock := self._common_clock([self.by_input.get(net) for net in used.values()], clock):
            for port, net in used.items():
                wires[port] = [self._net(self.by_input[net], "Q")]
                del self.cells[self.by_input[net]]
        return clock

    def absorb_inputs(self, block: Json, ports: list[str], clock: Net | None) -> Net | None:
        """If only registers drive these ports, bypass them and return their clock."""
        wires = block["connections"]
        used = {port: wires[port][0] for port in ports if isinstance(wires[port][0], int)}
        if clock := self._common_clock([self.by_output.get(net) for net in used.values()], clock):
            for port, net in used.items():
                source = self._net(self.by_output[net], "DI")
                wires[port] = [source]
                self.readers[source] += 1
                self.readers[net] -= 1
                if not self.readers[net]:
                    del self.cells[self.by_output[net]]
        return clock

    def _common_clock(self, registers: list[str | None], clock: Net | None) -> Net | None:
        """The one clock of these registers, if all are still there and it agrees with `clock`."""
        clocks = {
            self._net(name, "CLK") if name and name in self.cells else None for name in registers
        }
        return clocks.pop() if len(clocks) == 1 and clock in {None, *clocks} else None

    def _net(self, register: str, port: str) -> Net:
        return self.cells[register]["connections"][port][0]
