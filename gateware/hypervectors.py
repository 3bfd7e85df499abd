"""Products for the XOR-popcount engine: Hamming distances to stored or generated bits."""

from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np
from amaranth.hdl import Cat, Const, Mux, Value

from ..model.arrays import Bits, Ints
from ..model.fixed import Format
from ..model.hdc.items import RandomItems
from .adders import Term, add
from .engine import Operands, Products
from .fabric import Cost, Fabric
from .flow import Pipeline
from .generator import window, window_cost
from .popcount import mismatches, popcount_cost, recode
from .tables import Table
from .tiling import Tile

BIT = Format(1, signed=False)
WIDE = 48
"""A signal that goes to more columns than this spends most of a clock on the way."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Hamming(Products):
    """Row r counts the columns at which its bit differs from `word ≥ levels[r]`."""

    counts = True

    levels: Ints
    _schedules: dict[int, tuple[Ints, Ints]] = field(default_factory=dict, repr=False)

    def accumulator(self, output: Format) -> Format:
        return Format.holding(0, ceil(self.shape[1] / self.group))

    def _level_schedule(self, tile: Tile) -> tuple[Ints, Ints]:
        """Passes × banks: each bank of comparators' level. And the bank that each row uses."""
        if tile.rows not in self._schedules:
            levels = np.pad(self.levels, (0, -len(self.levels) % tile.rows), "edge")
            levels = levels.reshape(-1, tile.rows)
            # Levels ascend, so the rows that can share a bank are neighbours.
            opens = np.r_[True, np.diff(levels, axis=1).any(axis=0)]
            self._schedules[tile.rows] = levels[:, opens], opens.cumsum() - 1
        return self._schedules[tile.rows]

    def _level_table(self, tile: Tile) -> Table:
        return Table(f"{self.name}_levels", self._level_schedule(tile)[0], self.input, fixed=True)

    def _live(self, operands: Operands, tile: Tile, time: int) -> list[Value | None]:
        """For each lane that is ever padding, a bit that is low while it is."""
        pipe, cursor = operands.pipe, operands.cursor
        after_lead = ~pipe.delay(cursor.sweep_start, time)
        before_tail = ~pipe.delay(cursor.sweep_end, time)
        tail = tile.lead + self.shape[1] - (tile.beats - 1) * tile.columns
        live: list[Value | None] = [after_lead] * tile.lead + [None] * (tile.columns - tile.lead)
        for lane in range(tail, tile.columns):
            live[lane] = before_tail if live[lane] is None else after_lead & before_tail
        return live

    def _stages(self, tile: Tile) -> int:
        """The clocks that a comparator takes.

        A level that changes must reach every column, which in a wide tile leaves time for only one
        LUT: the two low bits are compared first, and then one more a clock.
        """
        return max(1, self.input.width - 1) if self._varies(tile) and tile.columns > WIDE else 1

    def _varies(self, tile: Tile) -> bool:
        schedule = self._level_schedule(tile)[0]
        return bool((schedule[0] != schedule[-1]).any())

    def _looks_ahead(self, tile: Tile, clocks: int) -> bool:
        """Whether the levels can be read `clocks` early, which spares delaying the whole vector.

        An idle engine keeps reading one row, so the first sweeps must all need that one.
        """
        first = self._level_schedule(tile)[0][: clocks + 1]
        return tile.beats == 1 and bool((first == first[0]).all())

    def _thermometer_time(self, operands: Operands, tile: Tile) -> int:
        """The clock of the comparators' last stage."""
        wait = operands.store.latency(self._level_table(tile))
        start = max(operands.time, 0 if self._looks_ahead(tile, wait) else wait)
        return start + self._stages(tile) - 1

    def _levels(self, operands: Operands, tile: Tile, time: int) -> list[Value]:
        """Each bank's level, at clock `time`."""
        table, store = self._level_table(tile), operands.store
        early = max(0, store.latency(table) - time)
        table = replace(table, words=np.roll(table.words, -early, axis=0))
        return store.read(operands.pipe, table, operands.cursor.sweep, time + early)

    def _thermometers(
        self, operands: Operands, tile: Tile, flips: list[Value] | None = None
    ) -> list[list[Value]]:
        """Each bank's thermometer bits, one clock after `_thermometer_time`, with padding zero."""
        pipe, stages = operands.pipe, self._stages(tile)
        end = self._thermometer_time(operands, tile)
        start, bits = end - stages + 1, range(self.input.width)
        waits = [min(max(bit - 1, 0), stages - 1) for bit in bits]
        planes = [
            pipe.delay(
                pipe.wire(Cat(word[bit] for word in operands.words), "plane"),
                start + waits[bit] - operands.time,
            )
            for bit in bits
        ]
        live = Cat(_masked(Const(1), bit) for bit in self._live(operands, tile, end))
        banks = []
        for level in self._levels(operands, tile, start):
            reached = _at_least(pipe, planes, level, waits)
            reached = reached ^ Cat(flips) if flips else reached
            banks.append(list(pipe.register(reached & live, "thermometer")))
        return banks

    def _thermometer_cost(self, tile: Tile, fabric: Fabric) -> Cost:
        banks, width = self._level_schedule(tile)[0].shape[1], self.input.width
        varies, stages = self._varies(tile), self._stages(tile)
        comparator = stages if stages > 1 else ceil((width * (1 + varies) - 1) / 3)
        table = fabric.table("", tile.passes, banks * width, loadable=False) * varies
        # Few of a table's rows differ from the one before, so its logic is small.
        table = replace(table, luts=min(table.luts, 4 * banks * width))
        waiting = Cost(flops=stages * (stages - 1) / 2) * tile.columns
        return table + waiting + Cost(comparator, flops=not comparator) * (banks * tile.columns)

    def _recode_cost(self, tile: Tile) -> Cost:
        return Cost(tile.columns) * self._level_schedule(tile)[0].shape[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredBits(Hamming):
    matrix: Bits

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape[0], self.matrix.shape[1]

    @property
    def wiring(self) -> object:
        return self.levels.tolist()

    @property
    def bits(self) -> int:
        return self.matrix.size

    def tables(self, tile: Tile) -> list[Table]:
        recoded = np.stack(recode(list(np.moveaxis(tile.cut(self.matrix), 2, 0))), axis=2)
        return [Table(self.name, recoded.reshape(tile.steps, -1), BIT), self._level_table(tile)]

    def terms(self, operands: Operands, tile: Tile) -> list[list[Term]]:
        pipe, store = operands.pipe, operands.store
        table, _ = self.tables(tile)
        banks = [_recoded(pipe, bits) for bits in self._thermometers(operands, tile)]
        time = self._thermometer_time(operands, tile) + 2
        bits = store.read(pipe, table, operands.cursor.step, time)
        return [
            mismatches(pipe, banks[bank], bits[row * tile.columns :][: tile.columns], time)
            for row, bank in enumerate(self._level_schedule(tile)[1])
        ]

    def cost(self, tile: Tile, fabric: Fabric, reloadable: bool) -> Cost:
        return (
            fabric.table(self.name, tile.steps, tile.rows * tile.columns, loadable=reloadable)
            + self._thermometer_cost(tile, fabric)
            + self._recode_cost(tile)
            + popcount_cost(fabric, tile.columns) * tile.rows
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneratedBits(Hamming):
    """Random items; or, in groups of more than one row, Hadamard items with `items` as signs.

    Row j of a group then counts only the columns that are j modulo the group, and a fast
    Walsh-Hadamard transform mixes the group's counts.
    """

    items: RandomItems
    n_features: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.levels), self.n_features

    @property
    def wiring(self) -> object:
        return self.levels.tolist(), self.items, self.group

    def tables(self, tile: Tile) -> list[Table]:
        return [self._level_table(tile)]

    def terms(self, operands: Operands, tile: Tile) -> list[list[Term]]:
        pipe, cursor, group = operands.pipe, operands.cursor, self.group
        time = self._thermometer_time(operands, tile)
        blocks, (shared_state, flip_state) = tile.rows // group, self.items.states
        flips = window(pipe, cursor, time, tile, state=flip_state, width=tile.columns, stride=0)
        banks = self._thermometers(operands, tile, flips)
        time += 1
        width = blocks + tile.columns - 1
        shared = window(pipe, cursor, time, tile, state=shared_state, width=width, stride=blocks)
        live = self._live(operands, tile, time)

        recoded: dict[tuple[int, ...], list[Value]] = {}

        def once(bits: list[Value], gates: list[Value | None]) -> list[Value]:
            """Recode a triple, unless another row has: the windows of neighbours overlap."""
            key = tuple(map(id, [*bits, *gates]))
            if key not in recoded:
                recoded[key] = _recoded(pipe, list(map(_masked, bits, gates)))
            return recoded[key]

        def by_triples(bits: list[Value], gates: list[Value | None]) -> list[Value]:
            starts = range(0, len(bits), 3)
            return [bit for at in starts for bit in once(bits[at : at + 3], gates[at : at + 3])]

        rows = []
        for row, bank in enumerate(self._level_schedule(tile)[1]):
            block, lanes = row // group, slice((row + tile.lead) % group, tile.columns, group)
            x, y, gates = banks[bank][lanes], shared[block:][lanes], live[lanes]
            if self._recodes(tile):
                x, y = by_triples(x, [None] * len(x)), by_triples(y, gates)
                rows.append(mismatches(pipe, x, y, time + 1))
            else:
                differ = pipe.register(Cat(x) ^ Cat(map(_masked, y, gates)), "differ")
                rows.append([Term.of(bit, time + 1) for bit in differ])
        return rows

    def cost(self, tile: Tile, fabric: Fabric, reloadable: bool) -> Cost:
        blocks, bits = tile.rows // self.group, round(tile.columns / self.group)
        width = blocks + tile.columns - 1
        cost = window_cost(tile, tile.columns, 0) + window_cost(tile, width, blocks)
        cost += self._thermometer_cost(tile, fabric) + popcount_cost(fabric, bits) * tile.rows
        if not self._recodes(tile):
            return cost + Cost(bits * tile.rows)
        padding = tile.beats * tile.columns - self.n_features
        return cost + self._recode_cost(tile) + Cost(2 * width + 3 * blocks * (padding > 0))

    def mix(self, pipe: Pipeline, sums: list[Term]) -> list[Term]:
        for span in (1 << level for level in range(self.group.bit_length() - 1)):
            sums = [
                add(pipe, sums[row & ~span], replace(sums[row | span], negative=bool(row & span)))
                for row in range(len(sums))
            ]
        return sums

    def mix_cost(self, lanes: int, fabric: Fabric) -> Cost:
        width, levels = self.accumulator(BIT).width, range(1, self.group.bit_length())
        return sum((fabric.adder(width + level) for level in levels), Cost()) * lanes

    def _recodes(self, tile: Tile) -> bool:
        """Recoding both sides pays only when enough rows share the work."""
        return tile.rows >= 4 * self.group and tile.columns >= 3 * self.group


def _at_least(pipe: Pipeline, planes: list[Value], level: Value, waits: list[int]) -> Value:
    """`word ≥ level` for many words, given as planes of bits that each come `waits` clocks late.

    It is made of gates, since codes are too short to repay a carry chain.
    """
    result = ones = ~Const(0, len(planes[0]))
    for bit, plane in enumerate(planes):
        if isinstance(level, Const):
            result = plane & result if level.value >> bit & 1 else plane | result
            continue
        if bit and waits[bit] > waits[bit - 1]:
            result = pipe.register(result, "reached")
        clear = Mux(pipe.delay(level[bit], waits[bit]), 0, ones)
        result = plane & clear | (plane | clear) & result
    return result


def _masked(bit: Value, live: Value | None) -> Value:
    return bit if live is None else bit & live


def _recoded(pipe: Pipeline, bits: list[Value]) -> list[Value]:
    return list(pipe.register(Cat(recode(bits)), "recoded"))
