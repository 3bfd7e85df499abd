"""The core's back door: results wait here, so that nothing inside has to."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .fabric import MemoryStyle


def result_stream(n_classes: int) -> stream.Signature:
    fields = {"index": range(n_classes), "saturated": 1, "framing_error": 1}
    return stream.Signature(data.StructLayout(fields))


def entry(width: int) -> wiring.Signature:
    """One field of one sample's result."""
    return wiring.Signature({"valid": Out(1), "data": Out(width)})


class Ledger(wiring.Component):
    """A ring with a slot for each sample in flight. Latency 1 from `index` to `o`.

    Each field of a result is written, in sample order, by the stage that learns it.
    `framing_error` comes first and claims the slot; `index` comes last and releases the result.
    `room` says that, a clock ago, more than `reserve` slots were free.
    """

    room: Signal
    index: Any
    saturated: Any
    framing_error: Any
    o: stream.Interface
    latency = 1

    def __init__(
        self,
        n_classes: int,
        slots: int,
        *,
        reserve: int = 0,
        style: MemoryStyle = MemoryStyle.DISTRIBUTED,
    ) -> None:
        self._reserve, self._attrs = reserve, style.attribute("ram_style")
        self._slot_bits = ceil_log2(max(2, slots))
        result = result_stream(n_classes)
        self._fields = {"index": ceil_log2(n_classes), "saturated": 1, "framing_error": 1}
        entries = {name: In(entry(width)) for name, width in self._fields.items()}
        super().__init__({"room": Out(1, init=1), **entries, "o": Out(result)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        slots = 1 << self._slot_bits

        def pointer(name: str, advance: Any, init: int = 0) -> Signal:
            """One bit more than a slot's number, to tell a full ring from an empty one."""
            value = Signal(self._slot_bits + 1, name=name, init=init)
            with m.If(advance):
                m.d.sync += value.eq(value + 1)
            return value

        taken = self.o.valid & self.o.ready
        runner_up = pointer("runner_up", taken, 1)
        oldest, newest = Signal(len(runner_up), name="oldest"), {}
        with m.If(taken):
            m.d.sync += oldest.eq(runner_up)
        for name, width in self._fields.items():
            field = getattr(self, name)
            ring = Memory(shape=width, depth=slots, init=[], attrs=self._attrs)
            m.submodules[f"{name}_ring"] = ring
            newest[name] = slot = pointer(f"{name}_newest", field.valid)
            write, read = ring.write_port(), ring.read_port(domain="comb")
            m.d.comb += write.addr.eq(slot), write.data.eq(field.data), write.en.eq(field.valid)
            m.d.comb += read.addr.eq(oldest), self.o.p[name].eq(read.data)

        more = Mux(taken, newest["index"] != runner_up, self.o.valid)
        m.d.sync += self.o.valid.eq(self.index.valid | more)
        # Free slots beyond the reserve, less one, so that the sign bit is the comparison.
        spare = Signal(range(-slots, slots), name="spare", init=slots - self._reserve - 1)
        claimed = self.framing_error.valid
        with m.If(claimed != taken):
            m.d.sync += spare.eq(spare + Mux(claimed, -1, 1))
        m.d.sync += self.room.eq(~spare[-1])
        return m
