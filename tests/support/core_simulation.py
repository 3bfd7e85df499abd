"""Runs a `Core` in Amaranth's simulator."""

from dataclasses import dataclass, field

import numpy as np
from amaranth.sim import Simulator


@dataclass
class Trace:
    scores: list = field(default_factory=list)
    results: list = field(default_factory=list)
    last_beat_clocks: list = field(default_factory=list)
    result_clocks: list = field(default_factory=list)


def beats_of(core, codes, rng):
    """A sample's beats, with noise in the lanes past its end."""
    lanes, word = core.folding.lanes, core.model.inputs.format
    noise = rng.integers(word.min, word.max + 1, -len(codes) % lanes)
    return np.concatenate([codes, noise]).reshape(-1, lanes).tolist()


def run(core, samples, *, stall=0.0, blocked=0, image=None, seed=0):
    """No result is taken in the first `blocked` clocks."""
    rng, trace = np.random.default_rng(seed), Trace()
    pending = [
        {"codes": beat, "last": n == len(beats) - 1}
        for beats in (beats_of(core, sample, rng) for sample in samples)
        for n, beat in enumerate(beats)
    ]
    patience = 20 * (len(pending) + len(samples) * core.cycles_per_sample + core.latency)

    async def bench(ctx):
        for n, byte in enumerate(image or core.image()):
            ctx.set(core.load.valid, 1)
            ctx.set(core.load.first, n == 0)
            ctx.set(core.load.data, byte)
            assert not ctx.get(core.i.ready)
            await ctx.tick()
            ctx.set(core.load.valid, 0)
        offered, scores = False, []
        for clock in range(patience):
            offered = offered or (bool(pending) and rng.random() >= stall)
            ctx.set(core.i.valid, offered)
            if offered:
                ctx.set(core.i.p, pending[0])
            ctx.set(core.o.ready, rng.random() >= stall and clock >= blocked)
            if offered and ctx.get(core.i.ready):
                offered = False
                if pending.pop(0)["last"]:
                    trace.last_beat_clocks.append(clock)
            if ctx.get(core.scores.valid):
                scores += [ctx.get(score) for score in core.scores.data]
                if ctx.get(core.scores.last):
                    trace.scores.append(scores[: core.model.n_scores])
                    scores = []
            if ctx.get(core.o.valid & core.o.ready):
                result = ctx.get(core.o.p)
                trace.results.append((result.index, result.saturated, result.framing_error))
                trace.result_clocks.append(clock)
            if len(trace.results) == len(samples):
                return
            await ctx.tick()
        raise AssertionError("the core hung")

    simulator = Simulator(core)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return trace


def assert_golden(trace, model, codes):
    golden = model.evaluate(codes)
    assert trace.scores == golden.scores.tolist()
    assert trace.results == [(c, s, 0) for c, s in zip(*golden[1:], strict=True)]
