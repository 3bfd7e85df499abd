import os
from dataclasses import replace

import numpy as np
import pytest
from core_simulation import assert_golden, run
from random_models import random_codes, random_hdc, random_svm

from fewbits.gateware import Core, Fabric, plan, reload_image
from fewbits.gateware.hypervectors import WIDE
from fewbits.model import InputError, Precision, Rounding
from fewbits.model.decision import Decision

SEEDS = range(int(os.environ.get("FEWBITS_SEEDS", 40)))


def any_svm(rng):
    def pick(low, high):
        return int(rng.integers(low, high + 1))

    rounding, classes, features = rng.choice(list(Rounding)), pick(2, 5), pick(1, 9)
    if rng.random() < 0.3:
        precision = Precision.uniform(pick(2, 24), rounding)
    else:
        stages = ("inputs", "vectors", "inner", "power", "coefficients", "score")
        precision = Precision(
            **{stage: pick(0, 6) for stage in stages},
            inner_width=pick(2, 7) if rng.random() < 0.5 else None,
            rounding=rounding,
        )
    return random_svm(
        pick(0, 999),
        features=features,
        vectors=pick(1, 9),
        classes=classes,
        degree=pick(1, 5),
        precision=precision,
        decision=rng.choice([d for d in Decision if classes == 2 or d is not Decision.SIGN]),
        dropped=pick(0, features - 1) * pick(0, 1),
        reach=(-pick(0, 1), 0.8),
    )


def any_hdc(rng):
    def pick(low, high):
        return int(rng.integers(low, high + 1))

    items, features = rng.choice(["random", "stored", "hadamard"]), pick(1, 30)
    block = 1 << pick(1, 3)
    model = random_hdc(
        pick(0, 999),
        features=features,
        dim=block * pick(1, 8) if items == "hadamard" else pick(1, 50),
        classes=pick(2, 6),
        planes=pick(1, 4),
        levels=pick(2, 9),
        items=items,
        dropped=pick(0, features - 1) * pick(0, 1) * (items == "stored"),
        block=block,
    )
    levels = model.encoder.flip_levels - pick(0, 1)  # Level 0 is a dimension that never flips.
    return replace(model, encoder=replace(model.encoder, flip_levels=levels))


def any_core(model, rng):
    lanes = int(rng.choice([1, rng.integers(1, model.n_features + 1), model.n_features]))
    beats = -(-model.n_features // lanes)
    fabric = Fabric(
        read_latency=int(rng.integers(1, 3)),
        adders_select=rng.random() < 0.5,
        dsp_bits=int(rng.choice([8, 18])),
        dsp_price=rng.choice([0, 1e6]),
        flop_price=rng.choice([0, 1]),
    )
    cycles, reloadable = int(beats * rng.choice([1, 1, 2, 3.5, 9, 40])), rng.random() < 0.25
    folding = plan(model, lanes=lanes, cycles=cycles, fabric=fabric, reloadable=reloadable)
    assert folding.cycles <= cycles
    return Core(model, folding, reloadable=reloadable)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("any_model", [any_svm, any_hdc])
def test_any_folding_gives_the_golden_scores_on_time(any_model, seed):
    rng = np.random.default_rng(seed)
    model = any_model(rng)
    core, word = any_core(model, rng), model.inputs.format
    codes = random_codes(model, 8, seed)
    codes[0], codes[1] = word.min, word.max
    stall = 0.4 * (seed % 3 == 0)

    trace = run(core, codes, stall=stall, seed=seed)

    assert_golden(trace, model, codes)
    if not stall:
        assert set(np.diff(trace.result_clocks)) == {core.cycles_per_sample}
        assert set(np.subtract(trace.result_clocks, trace.last_beat_clocks)) == {core.latency}


@pytest.mark.parametrize("model", [random_svm(features=4), random_hdc(features=4)])
@pytest.mark.parametrize("lanes", [1, 4])
def test_a_beat_on_every_clock_for_longer_than_the_pipeline(model, lanes):
    core, codes = Core(model, plan(model, lanes=lanes)), random_codes(model, 80)
    trace = run(core, codes)
    assert_golden(trace, model, codes)
    assert set(np.diff(trace.last_beat_clocks)) == {4 // lanes}


@pytest.mark.parametrize(("lanes", "cycles"), [(4, 1), (4, 2), (2, 2), (2, 3), (1, 4), (4, 9)])
def test_a_blocked_output_fills_the_core_and_loses_nothing(lanes, cycles):
    model = random_svm(features=4)
    core, codes = Core(model, plan(model, lanes=lanes, cycles=cycles)), random_codes(model, 60)
    blocked = 60 * core.cycles_per_sample + core.latency
    trace = run(core, codes, blocked=blocked)
    assert_golden(trace, model, codes)
    assert trace.last_beat_clocks[-1] > blocked


@pytest.mark.parametrize("items", ["stored", "random", "hadamard"])
@pytest.mark.parametrize(("levels", "cycles"), [(3, 8), (4, 16), (8, 8), (32, 16)])
def test_a_wide_tile_whose_levels_change_compares_over_several_clocks(items, levels, cycles):
    model = random_hdc(features=103, dim=32, levels=levels, items=items, block=4)
    folding = plan(model, lanes=52, cycles=cycles)
    assert folding.tiles[0].columns > WIDE and folding.tiles[0].passes > 1
    core, codes = Core(model, folding), random_codes(model, 4)
    trace = run(core, codes)
    assert_golden(trace, model, codes)
    assert set(np.subtract(trace.result_clocks, trace.last_beat_clocks)) == {core.latency}


@pytest.mark.parametrize("stall", [0, 0.5])
def test_a_short_or_long_sample_gives_one_flagged_result(stall):
    model = random_svm(features=6, dropped=2)
    good = random_codes(model, 3)
    samples = [good[0][:2], good[0], np.tile(good[1], 2), good[1], good[2][:4], good[2]]
    trace = run(Core(model, plan(model, lanes=2, cycles=7)), samples, stall=stall)
    assert [flag for *_, flag in trace.results] == [1, 0] * 3
    assert trace.scores[1::2] == model.evaluate(good).scores.tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: random_svm(seed, features=8, dropped=3),
        lambda seed: random_hdc(seed, features=8, items="stored", dropped=3),
    ],
)
def test_a_reloadable_core_takes_a_retrained_model(make):
    built, retrained = make(1), make(2)
    core, codes = Core(built, plan(built, cycles=20), reloadable=True), random_codes(built, 4)
    assert_golden(run(core, codes, image=core.image_for(retrained)), retrained, codes)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (random_hdc(), "family is hdc"),
        (random_svm(vectors=7), "vectors"),
        (random_svm(dropped=1), "kept features"),
        (random_svm(precision=Precision.uniform(5)), "word is"),
    ],
)
def test_a_model_of_another_shape_is_refused_by_name(other, cause):
    with pytest.raises(InputError, match=cause):
        reload_image(random_svm(), plan(random_svm()), other)
