"""From Verilog to a netlist with yosys, and from a netlist to area and timing with nextpnr."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from amaranth.back import verilog
from amaranth.lib import wiring

from ..model.errors import FewbitsError
from ..model.progress import task
from .catalog import Board, BoardLike, find_board
from .chips.base import Json, Resources
from .tools import run_tool, run_yosys

# Verilog text, several files' text by name (`.v`, `.sv` and `.il` are read), or a component.
Design = str | Mapping[str, str] | wiring.Component

# DSP inference has been seen to drop a multiplier, and later steps would hide its loose net.
# Memory inference leaves harmless ones at dead register bits, so those are swept from a copy.
_CHECK_DRIVERS = "design -push-copy; simplemap t:$*dff*; opt_clean; check -assert; design -pop"


@dataclass(frozen=True, eq=False)
class Netlist:
    """A synthesised design, as the modules of a yosys JSON file."""

    board: Board
    top: str
    modules: Json = field(repr=False)

    @property
    def cells(self) -> Counter[str]:
        """The number of cells of each type, over all the modules."""
        modules = self.modules.values()
        return Counter(cell["type"] for module in modules for cell in module["cells"].values())

    def with_top(self, **parts: Json) -> "Netlist":
        """A copy whose top module has other `ports` or `cells`."""
        return replace(self, modules=self.modules | {self.top: self.modules[self.top] | parts})

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"modules": self.modules}))


@dataclass(frozen=True)
class Report(Resources):
    """The resources of a design; after routing, also its speed."""

    fmax_mhz: float | None = None
    critical_path: str = field(default="", repr=False)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="fewbits-") as folder:
        yield Path(folder)


def synthesize(
    design: Design, board: BoardLike, *, top: str = "top", flags: str = "", keep: Sequence[str] = ()
) -> Netlist:
    """Synthesise with the family's flags and `flags`. Modules in `keep` are not flattened."""
    board = find_board(board)
    if isinstance(design, wiring.Component):
        design = verilog.convert(design, name=top, emit_src=False)
    files = {"design.v": design} if isinstance(design, str) else design
    readers = {".v": "read_verilog -defer", ".sv": "read_verilog -defer -sv", ".il": "read_rtlil"}
    script = [f"{readers[kind]} {name}" for name in files if (kind := Path(name).suffix) in readers]
    command = f"{board.chip.synthesis} {flags} -top {top}"
    if keep:
        script += [f"hierarchy -top {top}", f"setattr -mod -set keep_hierarchy 1 {' '.join(keep)}"]
    script += [
        # ABC9's older netlist writer, which has had years of use.
        "scratchpad -set abc9.xaiger 1",
        f"{command} -run :map_ram",
        _CHECK_DRIVERS,
        *board.chip.before_memories,
        # ABC9 calls bit 1 of `bus` `bus[1]`, which is also what Amaranth calls an array's element.
        "rename -hide w:*]",
        # The steps from `check` on only make up names, which takes long in a large design.
        f"{command} -run map_ram:check",
        "hierarchy -check -purge_lib",
        "blackbox =A:whitebox",
        "write_json netlist.json",
    ]
    with scratch_folder() as folder, task(f"Synthesising for {board.name}"):
        for name, text in files.items():
            (folder / name).write_text(text)
        run_yosys(script, folder)
        modules = json.loads((folder / "netlist.json").read_text())["modules"]
    for name in (top, *keep):
        board.chip.refine(modules[name])
    return Netlist(board, top, modules)


def pack(netlist: Netlist, constraints: str | None = None) -> Report:
    """The resources that a netlist takes, without placing it. It need not fit the chip."""
    if netlist.board.chip.needs_pins and not constraints:
        netlist = netlist.with_top(ports={})
    with scratch_folder() as folder:
        return _nextpnr(netlist, constraints, ["--pack-only"], folder)


def route(
    netlist: Netlist,
    *,
    seed: int = 1,
    target_mhz: float | None = None,
    constraints: str | None = None,
    folder: Path | None = None,
) -> Report:
    """Place and route. A missed target is no error: the report has the speed reached.

    `constraints` is the text of a file of pins; what a bitstream is made of is left in `folder`.
    """
    board = netlist.board
    options = ["--seed", seed, "--freq", target_mhz or board.chip.highest_mhz()]
    options += ["--timing-allow-fail", *board.chip.placer_options(netlist.cells)]
    options += board.chip.routing_outputs if folder else ()
    with scratch_folder() as scratch, task(f"Placing and routing for {board.name}"):
        report = _nextpnr(netlist, constraints, options, folder or scratch)
    if report.fmax_mhz is None:
        raise FewbitsError("the design has no path from one register to another to time")
    return report


def _nextpnr(
    netlist: Netlist, constraints: str | None, options: Sequence[object], folder: Path
) -> Report:
    chip = netlist.board.chip
    netlist.write(folder / "netlist.json")
    files = ["--json", "netlist.json", "--top", netlist.top, "--report", "report.json"]
    if constraints:
        (folder / (pins := f"pins{chip.constraints_suffix}")).write_text(constraints)
        files += chip.pin_options(pins)
    run_tool(chip.nextpnr, "--quiet", *chip.device_options, *files, *options, folder=folder)
    report = json.loads((folder / "report.json").read_text())
    used = chip.usage({kind: count["used"] for kind, count in report["utilization"].items()})
    speeds = {clock: speed["achieved"] for clock, speed in report["fmax"].items()}
    if not speeds:
        return Report(**asdict(used))
    slowest = min(speeds, key=speeds.__getitem__)
    paths = (
        path["path"]
        for path in report["critical_paths"]
        if path["from"] == path["to"] == f"posedge {slowest}"
    )
    return Report(
        **asdict(used), fmax_mhz=speeds[slowest], critical_path=_describe(next(paths, []))
    )


def _describe(path: list[dict[str, Any]]) -> str:
    """A line a step: the time so far and its own delay in ns, its kind, and its net or cell."""
    lines, total = [], 0.0
    for step in path:
        total += step["delay"]
        if step["delay"] < 0.1:  # Carry chains would fill the page.
            continue
        where = step.get("net") or f"{step['to']['cell']}.{step['to']['port']}"
        lines.append(f"{total:6.2f} {step['delay']:5.2f}  {step['type']:<9} {where}")
    return "\n".join(lines)
