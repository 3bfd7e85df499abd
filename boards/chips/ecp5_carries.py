"""Trims the ends of the ECP5's carry chains, which makes an adder of n bits n + 1 LUTs.

A CCU2C is two halves, each one LUT and one bit of a sum. As yosys leaves a chain, nextpnr gives it
a whole cell to feed in the carry, even a constant one, and another to feed it out, even unread.
With the spare half of an odd width, that is n + 4 or n + 5.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .base import Json
from .cells import OPEN, Net, fresh_nets, readers

HIGH: tuple[Net, ...] = ("1",) * 4


class Half(NamedTuple):
    """With p for the LUT's output, the sum is `p ^ carry`.

    The carry passes on where p is high. Elsewhere it becomes the bit of `table` that inputs A and
    B alone select, so a half with no other bits set starts a chain whatever comes into it.
    """

    table: int
    inputs: tuple[Net, ...] = HIGH
    sum: Net = OPEN


def trim_chains(module: Json) -> None:
    """Rewrite a yosys JSON module in place. Every net that is read keeps its function."""
    cells, counts, fresh = module["cells"], readers(module), fresh_nets(module)
    for names in list(_chains(cells, counts)):
        chain = [cells.pop(name) for name in names]
        halves = _halves(chain, counts)
        carry, first = int(chain[0]["connections"]["CIN"][0]), halves[0]
        if len(halves) % 2:
            halves.insert(0, Half(0b1111 * carry))
        else:
            halves[0], lut = _parted(first, carry)
            if first.sum != OPEN:
                cells[f"{names[0]}$sum"] = lut
        links = [OPEN, *(next(fresh) for _ in halves[2::2]), OPEN]
        for at, pair in enumerate(zip(halves[::2], halves[1::2], strict=True)):
            cells[f"{names[0]}${at}"] = _cell(pair, *links[at : at + 2])


def _chains(cells: Json, counts: Counter[Net]) -> Iterator[list[str]]:
    """The names of the cells of each adder with a constant carry in, and a fixed sign."""
    wires = {
        name: {port: nets[0] for port, nets in cell["connections"].items() if nets}
        for name, cell in cells.items()
        if cell["type"] == "CCU2C"
        and cell["parameters"].get("INJECT1_0") == cell["parameters"].get("INJECT1_1") == "NO"
    }
    following = {ends.get("CIN"): name for name, ends in wires.items()}
    for name, ends in wires.items():
        if {ends.get(port) for port in ("CIN", "C0", "D0")} <= {"0", "1"}:
            names = [name]
            while counts[carry := wires[names[-1]].get("COUT", OPEN)] == 1 and carry in following:
                names.append(following[carry])
            yield names


def _halves(chain: list[Json], counts: Counter[Net]) -> list[Half]:
    """The halves up to the last that is read, and one to put out the carry if that is."""

    def read(cell: Json, port: str) -> Net:
        return next((net for net in cell["connections"].get(port, []) if counts[net]), OPEN)

    halves = [
        Half(
            int(cell["parameters"][f"INIT{n}"], 2),
            tuple(cell["connections"][f"{pin}{n}"][0] for pin in "ABCD"),
            read(cell, f"S{n}"),
        )
        for cell in chain
        for n in range(2)
    ]
    halves.append(Half(0, sum=read(chain[-1], "COUT")))
    while len(halves) > 1 and halves[-1].sum == OPEN:
        halves.pop()
    return halves


def _parted(half: Half, carry: int) -> tuple[Half, Json]:
    """A chain's first half, as a half that only makes its carry and a plain LUT for its sum."""
    a, b, c, d = half.inputs
    passes = half.table >> 4 * int(c) + 8 * int(d) & 0b1111
    carries = passes * carry | ~passes & half.table & 0b1111
    lut = {
        "type": "LUT4",
        "parameters": {"INIT": f"{passes ^ 0b1111 * carry:04b}" * 4},
        "port_directions": dict.fromkeys("ABCD", "input") | {"Z": "output"},
        "connections": {"A": [a], "B": [b], "C": ["0"], "D": ["0"], "Z": [half.sum]},
    }
    return Half(carries, (a, b, *HIGH[2:])), lut


def _cell(pair: tuple[Half, Half], carry_in: Net, carry_out: Net) -> Json:
    parameters, wires = {}, {"CIN": carry_in, "COUT": carry_out}
    for n, half in enumerate(pair):
        parameters |= {f"INIT{n}": f"{half.table:016b}", f"INJECT1_{n}": "NO"}
        pins = zip("ABCDS", (*half.inputs, half.sum), strict=True)
        wires |= {f"{pin}{n}": net for pin, net in pins}
    directions = {port: "output" if port in ("S0", "S1", "COUT") else "input" for port in wires}
    return {
        "type": "CCU2C",
        "parameters": parameters,
        "port_directions": directions,
        "connections": {port: [net] for port, net in wires.items()},
    }
