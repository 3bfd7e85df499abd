"""What the flow needs to know of an FPGA."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, ClassVar

from amaranth import Instance, Module, Value

from ...model.errors import require

# A module or a cell of a yosys JSON netlist.
Json = dict[str, Any]

ROUTED = "routed.json"


@dataclass(frozen=True)
class Resources:
    """What a chip has, or a design uses. LUTs are logic cells on iCE40; a carry bit is one."""

    luts: int
    brams: int
    dsps: int = 0
    sprams: int = 0

    def beyond(self, capacity: "Resources") -> list[str]:
        """Each resource of which this is more than `capacity`, in words."""
        kinds = ("LUTs", "block RAMs", "DSP blocks", "SPRAMs")
        counts = zip(kinds, astuple(self), astuple(capacity), strict=False)
        return [f"{used:,} {kind} of {most:,}" for kind, used, most in counts if used > most]


@dataclass(frozen=True)
class PLLSetting:
    """An output frequency, and the primitive's parameters that give it."""

    mhz: float
    parameters: Mapping[str, int]


@dataclass(frozen=True)
class Clocking:
    """What is set after routing: the PLL, and the output of each `constant_lut` by name."""

    pll: PLLSetting
    luts: Mapping[str, int]


class Chip(ABC):
    """The FPGA of an Amaranth platform."""

    family: ClassVar[str]
    capacities: ClassVar[Mapping[str, Resources]]
    nextpnr: ClassVar[str]
    constraints_suffix: ClassVar[str]
    routing_outputs: ClassVar[tuple[str, ...]] = ("--write", ROUTED)
    """The options with which nextpnr writes what `write_bitstream` reads."""
    bitstream_suffix: ClassVar[str]
    cell_models: ClassVar[str]
    """The simulation models, among yosys's data files."""
    unmodelled: ClassVar[str] = ""
    """The synthesis flags that keep out the cells which have no model."""
    before_memories: ClassVar[tuple[str, ...]] = ()
    """yosys commands to run before the synthesis command maps memories."""
    pin_attributes: ClassVar[Mapping[str, str | int]]
    """A 3.3 V pin with a pull-up."""
    timing_trusted: ClassVar[bool] = True
    needs_pins: ClassVar[bool] = False
    """Whether nextpnr refuses a port that has no pin."""

    def __init__(self, platform: Any) -> None:
        self.platform = platform
        require(self.device in self.capacities, f"the {self.device} is not supported")

    @property
    def device(self) -> str:
        return self.platform.device

    @property
    def capacity(self) -> Resources:
        return self.capacities[self.device]

    @property
    def reference_mhz(self) -> float:
        return self.platform.default_clk_frequency / 1e6

    @property
    @abstractmethod
    def synthesis(self) -> str:
        """The yosys command, with its flags."""

    def refine(self, module: Json) -> None:  # noqa: B027
        """Improve a synthesised module in place."""

    def placer_options(self, cells: Mapping[str, int]) -> list[str]:
        """nextpnr's options for placing a netlist with these numbers of cells by type."""
        return []

    def flip_flop(self, clock: int, d: int, q: int) -> Json:
        """A netlist cell that is a plain register between these nets, where timing is trusted."""
        raise NotImplementedError

    @property
    @abstractmethod
    def device_options(self) -> list[str]:
        """The options that tell nextpnr the part."""

    @abstractmethod
    def pin_options(self, constraints: str) -> list[str]:
        """The options that give nextpnr a file of pins."""

    @abstractmethod
    def usage(self, cells: Mapping[str, int]) -> Resources:
        """The resources in nextpnr's counts of cells by type."""

    @abstractmethod
    def highest_mhz(self, used: Resources | None = None) -> float:
        """The fastest clock for a design that uses these resources, whatever nextpnr reports."""

    @abstractmethod
    def pll_settings(self) -> Iterator[PLLSetting]:
        """Every setting within the PLL's ranges; of equal frequencies, the best comes first."""

    @abstractmethod
    def add_pll(self, m: Module, pin: Any, setting: PLLSetting, clock: Value, lock: Value) -> None:
        """Drive `clock` and `lock` from the oscillator at `pin`, by a submodule named `pll`."""

    @abstractmethod
    def constant_lut(self, output: Value) -> Instance:
        """A LUT that puts out zero and that the tools keep, so that it can be set after routing."""

    @abstractmethod
    def write_bitstream(self, folder: Path, bitstream: str, clocking: Clocking) -> None:
        """Turn what nextpnr routed in `folder` into a bitstream there, with another clock."""


def constant_cell(cells: Json, name: str) -> Json:
    """The routed cell of the `constant_lut` `name`, to which nextpnr may have added a suffix."""
    [cell] = (cell for key, cell in cells.items() if key.startswith(name))
    return cell


def reclock_netlist(folder: Path, clocking: Clocking, truth_table: str) -> None:
    """Set the PLL, and the LUTs' parameter `truth_table`, in the routed netlist in `folder`."""
    netlist = json.loads((folder / ROUTED).read_bytes())
    [module] = netlist["modules"].values()
    cells, dividers = module["cells"], clocking.pll.parameters
    [pll] = (cell for cell in cells.values() if dividers.keys() <= cell["parameters"].keys())
    pll["parameters"] |= {name: f"{value:032b}" for name, value in dividers.items()}
    for name, value in clocking.luts.items():
        parameters = constant_cell(cells, name)["parameters"]
        parameters[truth_table] = str(value) * len(parameters[truth_table])
    (folder / ROUTED).write_text(json.dumps(netlist))
