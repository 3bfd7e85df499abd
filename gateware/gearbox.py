"""Changes of width between stages."""

from math import ceil

from amaranth.hdl import Cat, Mux, Signal

from ..model.fixed import Format
from .flow import Flow, Stage


class Gather(Stage):
    """Joins every `factor` beats into one. Latency 1.

    A vector has `beats` beats. Where `factor` does not divide that, the first beat out is the
    short one and its low lanes are padding: a plain shift register then serves.
    """

    def __init__(self, word: Format, lanes: int, *, factor: int, beats: int) -> None:
        super().__init__(Flow(word, lanes), Flow(word, lanes * factor))
        m, i, o = self.m, self.i, self.o
        self.latency = 1

        skipped = -beats % factor
        slot = Signal(range(factor), init=skipped)
        full = Signal(init=skipped == factor - 1)
        words = Signal(len(o.data.as_value()), reset_less=True)
        with m.If(i.valid):
            m.d.sync += words.eq(Cat(words, i.data)[-len(words) :])
            with m.If(i.last):
                m.d.sync += slot.eq(slot.init), full.eq(full.init)
            with m.Else():
                m.d.sync += slot.eq(Mux(full, 0, slot + 1)), full.eq(slot == factor - 2)
        m.d.sync += o.valid.eq(i.valid & full), o.last.eq(i.last)
        m.d.comb += o.data.eq(words)


class Split(Stage):
    """Cuts each beat of `wide` lanes into beats of `lanes`, ending with the vector's `length`.

    Beats must come at least `wide / lanes` clocks apart, and `lanes` must divide `wide` unless
    the vector is a single beat. Lanes past the end of that beat are zero.
    """

    def __init__(self, word: Format, wide: int, *, lanes: int, length: int) -> None:
        super().__init__(Flow(word, wide), Flow(word, lanes))
        m, i, o = self.m, self.i, self.o
        pieces, final_pieces = ceil(wide / lanes), ceil(((length - 1) % wide + 1) / lanes)
        self.latency = final_pieces

        beat = i.data.as_value()
        words = Signal(len(beat), reset_less=True)
        # Where no piece needs zeros, the top lanes take the input every clock and need no gate.
        filler = Cat() if wide % lanes else beat[-lanes * word.width :]
        m.d.sync += words.eq(Mux(i.valid, beat, Cat(words[lanes * word.width :], filler)))

        remaining, final = Signal(range(max(2, pieces))), Signal()
        with m.If(i.valid):
            m.d.sync += o.valid.eq(1), final.eq(i.last)
            m.d.sync += remaining.eq(Mux(i.last, final_pieces - 1, pieces - 1))
            m.d.sync += o.last.eq(i.last & (final_pieces == 1))
        with m.Elif(o.valid):
            m.d.sync += o.valid.eq(remaining != 0), remaining.eq(remaining - 1)
            m.d.sync += o.last.eq(final & (remaining == 1))
        m.d.comb += o.data.eq(words)
