"""Unbounded proofs of the blocks' properties, which the `.sv` file of each block's name states."""

import re
from math import ceil
from pathlib import Path

import numpy as np
import pytest
from amaranth.hdl import Module, signed, unsigned
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from proofs import exported, sby

from fewbits.gateware import Fabric
from fewbits.gateware.adders import Term, total
from fewbits.gateware.flow import Pipeline
from fewbits.gateware.framer import Framer
from fewbits.gateware.gearbox import Gather, Split
from fewbits.gateware.ledger import Ledger
from fewbits.gateware.loader import LOAD, Loader
from fewbits.gateware.multipliers import rounded
from fewbits.gateware.outlet import Outlet
from fewbits.gateware.popcount import mismatches, recode
from fewbits.gateware.sieve import Selection, Sieve
from fewbits.gateware.tables import Store, Table
from fewbits.model import Format, Rounding

WORD = Format(2, signed=False)


class Unit(wiring.Component):
    """Ports around the arithmetic that `build(pipe, x, y)` makes."""

    def __init__(self, shape, build):
        super().__init__({"x": In(shape), "y": In(shape), "result": Out(signed(12))})
        self.m = Module()
        pipe = Pipeline(self.m)
        pipe.register(self.x, "clocked")  # Even a unit that is all wires then has a clock port.
        term = build(pipe, self.x, self.y)
        self.m.d.comb += self.result.eq(term.at(pipe, term.time))
        self.latency = term.time

    def elaborate(self, platform):
        return self.m


class LoaderWithPorts(wiring.Component):
    """The loader itself, with the write ports of its two tables among its ports."""

    def __init__(self):
        port = wiring.Signature({"write": Out(1), "addr": Out(2), "data": Out(12)})
        super().__init__({"i": In(LOAD), "loaded": Out(1), "a": Out(port), "b": Out(port)})
        self.a.table = Table("a", np.zeros((2, 1), int), Format(12))
        self.b.table = Table("b", np.zeros((3, 1), int), Format(5))

    def elaborate(self, platform):
        loader = Loader([self.a, self.b])
        loader.i, loader.loaded = self.i, self.loaded
        return loader


def framer():
    for beats, cycles in [(3, 5), (1, 1), (1, 2), (2, 2), (4, 4)]:
        block = Framer(WORD, 1, beats=beats, cycles=cycles)
        yield block, {"WIDTH": WORD.width, "BEATS": beats, "CYCLES": cycles}


def ledger():
    for slots, reserve in [(2, 0), (4, 1), (4, 3)]:
        yield Ledger(4, slots, reserve=reserve), {"SLOTS": slots, "RESERVE": reserve}


def outlet():
    yield Outlet(stream.Signature(2)), {}


def gather():
    for factor, beats in [(3, 7), (2, 2), (3, 5), (4, 8)]:
        block = Gather(WORD, 1, factor=factor, beats=beats)
        yield block, {"WIDTH": WORD.width, "FACTOR": factor, "BEATS": beats}


def split():
    for wide, lanes, length in [(6, 2, 9), (2, 1, 4), (4, 1, 5), (5, 2, 5)]:
        pieces, final = ceil(wide / lanes), ceil((length % wide or wide) / lanes)
        parameters = {"WIDTH": lanes * WORD.width, "PIECES": pieces, "FINAL_PIECES": final}
        yield Split(WORD, wide, lanes=lanes, length=length), parameters


def sieve():
    for features, kept, lanes in [(8, [1, 4, 5], 2), (5, [1, 2, 4], 1)]:
        selection, store = (
            Selection(features, np.array(kept), lanes),
            Store(Fabric(), reloadable=False),
        )
        block = Sieve(Format(1, signed=False), selection, store)
        yield (
            block,
            {
                "LANES": lanes,
                "BEATS": ceil(features / lanes),
                "KEPT": sum(1 << feature for feature in kept),
                "KEPT_BEATS": len({feature // lanes for feature in kept}),
                "LATENCY": block.latency,
            },
        )


def loader():
    yield LoaderWithPorts(), {}


def popcount():
    def build(pipe, x, y):
        return total(pipe, mismatches(pipe, recode(list(x)), recode(list(y)), 0))

    for bits in (7, 1, 2, 3, 14):
        unit = Unit(bits, build)
        yield unit, {"LATENCY": unit.latency}


def rounding():
    modes = {Rounding.HALF_EVEN: 2, Rounding.HALF_UP: 1, Rounding.TRUNCATE: 0}
    shapes = [(signed(8), 3), (unsigned(8), 1), (signed(4), 4), (unsigned(4), 4), (signed(3), 5)]
    for mode, number in modes.items():
        for shape, drop in shapes:
            unit = Unit(shape, lambda pipe, x, _: rounded(pipe, Term.of(x, 0), drop, mode))  # noqa: B023
            yield (
                unit,
                {"MODE": number, "DROP": drop, "SIGNED": shape.signed, "LATENCY": unit.latency},
            )


DEPTHS = {
    framer: 11,
    ledger: 2,
    outlet: 2,
    gather: 2,
    split: 6,
    sieve: 4,
    loader: 3,
    popcount: 6,
    rounding: 2,
}


def stuck(register, value):
    return rf"(?m)^( +\\?{register} +<= ).*;", rf"\g<1>{value};"


FAULTS = {
    "a long sample is not cut": (framer, *stuck("discarding", 0)),
    "samples come too close": (framer, *stuck("resting", 0)),
    "a full ledger offers room": (ledger, *stuck("room", 1)),
    "a result is never offered": (outlet, *stuck("o__valid", 0)),
    "a wide beat never fills": (gather, *stuck("full", 0)),
    "the last piece is unmarked": (split, *stuck("o__last", 0)),
    "the final kept beat leaves early": (sieve, *stuck("kept_beat_at_end", 0)),
    "every row lands at address 0": (loader, *stuck("row", 0)),
    "an XOR becomes an OR": (popcount, r" \^ ", " | "),
    "the rounding bias is subtracted": (rounding, r" \+ ", " - "),
}


def properties(block):
    return Path(__file__).with_name(f"{block.__name__}.sv").read_text()


@pytest.mark.parametrize("block", DEPTHS, ids=lambda block: block.__name__)
def test_the_properties_hold_for_ever(block, tmp_path):
    designs = exported(block())
    status, log = sby(tmp_path, designs, properties(block), prove=True, depth=DEPTHS[block])
    assert status == "PASS", log


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_block_fails_its_properties(fault, tmp_path):
    block, pattern, replacement = FAULTS[fault]
    ((verilog, parameters),) = exported([next(block())])
    broken, changes = re.subn(pattern, replacement, verilog, count=1)
    assert changes, f"nothing in the block matches {pattern}"
    status, log = sby(tmp_path, [(broken, parameters)], properties(block), prove=False, depth=16)
    assert status == "FAIL", log
