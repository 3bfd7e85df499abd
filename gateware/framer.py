"""The core's front door: whole samples, at a pace that every stage can keep."""

from typing import Any

from amaranth.hdl import Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..model.fixed import Format
from .flow import Flow, Pipeline, shape


def sample_stream(word: Format, lanes: int) -> stream.Signature:
    codes = data.ArrayLayout(shape(word), lanes)
    return stream.Signature(data.StructLayout({"codes": codes, "last": 1}))


class Framer(wiring.Component):
    """Turns a stream into a flow of exactly `beats` beats a sample. Latency 1.

    A sample's final beat waits until a clock after `room`, and until `cycles` clocks after the one
    before. A short sample is padded and a long one cut; `malformed` then goes with `o.last`.
    `i.ready` is one gate from registers.
    """

    i: stream.Interface
    o: Any
    room: Signal
    malformed: Signal
    latency = 1

    def __init__(self, word: Format, lanes: int, *, beats: int, cycles: int) -> None:
        self._beats, self._cycles = beats, cycles
        super().__init__(
            {
                "i": In(sample_stream(word, lanes)),
                "o": Out(Flow(word, lanes)),
                "room": In(1),
                "malformed": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        i, o, pipe = self.i, self.o, Pipeline(m)
        # `allowed` is low in reset, when a beat that was taken would be lost.
        allowed, padding, discarding = (
            Signal(name=name) for name in ("allowed", "padding", "discarding")
        )
        m.d.comb += i.ready.eq(discarding | allowed & ~padding)
        advance = pipe.wire(allowed & (padding | i.valid & ~discarding), "advance")

        beat, final = pipe.counter(self._beats, advance, "beat")
        final_next = Mux(advance, beat == self._beats - 2, final) if self._beats > 1 else final
        m.d.sync += allowed.eq(~final_next | self.room & ~self._rests(pipe, advance & final))

        with m.If(advance):
            m.d.sync += padding.eq(~final & (padding | i.p.last))
            m.d.sync += discarding.eq(final & ~padding & ~i.p.last)
        with m.Elif(i.valid & i.p.last):
            m.d.sync += discarding.eq(0)

        # Codes are taken only with `valid`, so that an idle bus's X stays outside.
        codes = Signal(len(o.data.as_value()), reset_less=True)
        with m.If(i.valid):
            m.d.sync += codes.eq(i.p.codes)
        m.d.comb += o.data.eq(codes)
        m.d.sync += o.valid.eq(advance), o.last.eq(final)
        m.d.sync += self.malformed.eq(advance & (padding | ~i.p.last))
        return m

    def _rests(self, pipe: Pipeline, admit: Value) -> Value:
        """Whether the next clock is too soon after `admit` for another final beat."""
        if self._cycles == self._beats:
            return Const(0)
        resting = Signal(name="resting")
        rested = pipe.counter(self._cycles - 1, resting, "rest").at_end
        rests = pipe.wire(admit | resting & ~rested, "rests")
        pipe.m.d.sync += resting.eq(rests)
        return rests
