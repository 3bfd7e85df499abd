"""The folded matrix-vector engine: addressing, replay and accumulation, for any kind of product."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from amaranth.hdl import Cat, Const, Mux, Signal, Value
from amaranth.utils import ceil_log2

from ..model.arrays import Ints
from ..model.fixed import Format
from .adders import Term, total
from .fabric import Cost, Fabric
from .flow import Flow, Pipeline, Stage, shape
from .memories import Write, ram_read
from .tables import Store, Table
from .tiling import Tile


class Cursor(NamedTuple):
    """Where in the matrix the engine is, at clock 0."""

    valid: Value
    beat: Value
    sweep: Value
    step: Value
    sweep_start: Value
    sweep_end: Value
    last: Value


class Operands(NamedTuple):
    """What the products of one tile are made from."""

    pipe: Pipeline
    store: Store
    cursor: Cursor
    words: list[Value]
    time: int
    """The clock at which `words` are ready."""

    def at(self, time: int) -> list[Value]:
        return [self.pipe.delay(word, time - self.time) for word in self.words]


@dataclass(frozen=True, eq=False, kw_only=True)
class Products(ABC):
    """A matrix, and the way that its elements meet the words of a vector."""

    counts: ClassVar[bool] = False
    """Whether sums are plain counts, with no `shortfall`."""

    name: str
    input: Format
    group: int = 1
    """Rows and columns come in whole groups of this many."""
    segmented: bool = False
    """Each row has a segment of the vector to itself, as in a block-diagonal matrix."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def wiring(self) -> object:
        """What shapes the logic and is in no loadable table, in a form that compares by value."""

    @property
    def bits(self) -> int:
        """The size of the matrix, if it is stored."""
        return 0

    @property
    def multiplies(self) -> bool:
        """Whether DSP blocks are an option."""
        return False

    @abstractmethod
    def accumulator(self, output: Format) -> Format:
        """The word that holds a row's sum, if `output` holds it once its bias is added."""

    @abstractmethod
    def tables(self, tile: Tile) -> list[Table]: ...

    @abstractmethod
    def terms(self, operands: Operands, tile: Tile) -> list[list[Term]]:
        """For each row of the tile, the terms to add up."""

    @abstractmethod
    def cost(self, tile: Tile, fabric: Fabric, reloadable: bool) -> Cost:
        """Of the tables, the terms and their adder trees."""

    def shortfall(self, tile: Tile, reloadable: bool) -> Ints | int:
        """The constant that each row's terms leave out, which joins its bias."""
        return 0

    def mix(self, pipe: Pipeline, sums: list[Term]) -> list[Term]:
        """A linear map of finished sums within each group."""
        return sums

    def mix_cost(self, lanes: int, fabric: Fabric) -> Cost:
        return Cost()


class Engine(Stage):
    """Multiplies a vector by a matrix, one tile a clock, giving `tile.rows` sums a beat.

    With one pass, beats are used as they come. With more, the vector is stored and replayed while
    the next one arrives, so its last beat must come at least `tile.steps` clocks after the last.
    """

    def __init__(self, products: Products, accumulator: Format, tile: Tile, store: Store) -> None:
        lanes = tile.lanes if products.segmented else tile.columns
        super().__init__(Flow(products.input, lanes), Flow(accumulator, tile.rows))
        pipe, replays = self.pipe, tile.passes > 1 and not products.segmented

        cursor = self._cursor(Signal(name="running") if replays else self.i.valid, tile)
        vector, time = self.i.data.as_value(), 0
        if replays:
            vector, time = self._replay(cursor, tile, store.fabric)
        words = list(self.i.data.shape()(vector))

        rows = products.terms(Operands(pipe, store, cursor, words, time), tile)
        partials = [total(pipe, terms) for terms in rows]
        time = max(partial.time for partial in partials)
        sums = [partial.at(pipe, time) for partial in partials]
        if tile.beats > 1:
            if not replays:  # Beats may have gaps between them, which must add nothing.
                gap = pipe.delay(~cursor.valid, time)  # Flip-flops clear on a high level.
                sums = [pipe.register(Mux(gap, 0, value), "partial") for value in sums]
                time += 1
            restart = self._by_selecting if store.fabric.adders_select else self._by_clearing
            sums = [restart(value, accumulator, cursor, time) for value in sums]
            time += 1
        self.drive(cursor.valid & cursor.sweep_end, cursor.last, sums, time)
        self.latency = time + tile.steps * replays

    @staticmethod
    def cost(products: Products, accumulator: Format, tile: Tile, fabric: Fabric) -> Cost:
        """Of everything but the products."""
        bits = tile.columns * products.input.width
        cost = fabric.counter(tile.beats) + Cost(2, flops=3 * (3 + ceil_log2(tile.columns)))
        if tile.passes > 1:
            cost += fabric.counter(tile.steps) + fabric.counter(tile.passes) * (tile.beats > 1)
        if tile.beats > 1:
            restart = Cost(flops=accumulator.width * (not fabric.adders_select))
            gate = Cost(flops=accumulator.width / 2) * (tile.passes == 1)
            cost += (fabric.adder(accumulator.width) + restart + gate) * tile.rows
        if tile.passes == 1 or tile.beats == 1 or products.segmented:
            waits = fabric.read_latency * (tile.steps > 1) + (tile.passes > 1)
            return cost + Cost(flops=bits * waits)
        _, buffer = fabric.memory(2 << ceil_log2(tile.beats), bits, writable=True)
        output_register = Cost(flops=bits * (fabric.read_latency - 1))
        return cost + buffer + output_register + fabric.counter(tile.beats)

    def _cursor(self, valid: Value, tile: Tile) -> Cursor:
        beat = self.pipe.counter(tile.beats, valid, "beat")
        sweep = self.pipe.counter(tile.passes, valid & beat.at_end, "sweep")
        if tile.passes == 1 or tile.beats == 1:
            step = beat if tile.passes == 1 else sweep
        else:
            step = self.pipe.counter(tile.steps, valid, "step")
        start: Value = Const(1)
        if tile.beats > 1:
            start = Signal(init=1, name="sweep_start")
            with self.m.If(valid):
                self.m.d.sync += start.eq(beat.at_end)
        return Cursor(valid, beat.value, sweep.value, step.value, start, beat.at_end, step.at_end)

    def _replay(self, cursor: Cursor, tile: Tile, fabric: Fabric) -> tuple[Value, int]:
        """The stored vector's beat at the cursor, and the clock at which it is ready."""
        m, i = self.m, self.i
        arrived, width = i.valid & i.last, len(i.data.as_value())
        m.d.sync += cursor.valid.eq(arrived | cursor.valid & ~cursor.last)
        if tile.beats == 1:
            vector = Signal(width, reset_less=True)
            with m.If(i.valid):
                m.d.sync += vector.eq(i.data)
            return vector, 0

        # Each half has a register, so that no inverter stands before a wide buffer's address.
        filling, replaying = Signal(name="filling"), Signal(init=1, name="replaying")
        m.d.sync += filling.eq(filling ^ arrived), replaying.eq(replaying ^ arrived)
        filled = self.pipe.counter(tile.beats, i.valid, "filled").value
        write = Write(Cat(filled, filling), i.data.as_value(), i.valid)
        addr = Cat(cursor.beat, replaying)
        vector = ram_read(m, "buffer", fabric, 1 << len(addr), addr, write)
        return self.pipe.delay(vector, fabric.read_latency - 1), fabric.read_latency

    def _by_selecting(self, partial: Value, word: Format, cursor: Cursor, time: int) -> Value:
        """A sweep's sum. It has no enable, which on iCE40 would break a long carry chain."""
        accumulator = Signal(shape(word), reset_less=True)
        start = self.pipe.delay(cursor.sweep_start, time)
        self.m.d.sync += accumulator.eq(Mux(start, partial, accumulator + partial))
        return accumulator

    def _by_clearing(self, partial: Value, word: Format, cursor: Cursor, time: int) -> Value:
        """The same, where a multiplexer would take LUTs. A flip-flop's own reset takes none."""
        accumulator = Signal(shape(word), reset_less=True)
        running = self.pipe.wire(accumulator + partial, "running_sum", shape(word))
        about_to_start = self.pipe.delay(cursor.sweep_start, time - 1)
        self.m.d.sync += accumulator.eq(Mux(about_to_start, 0, running))
        return self.pipe.register(running, "swept")
