"""Predicted errors beside those that the simulated RTL makes, width by width."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from ..model.arrays import Ints
from ..model.errors import FewbitsError, require
from ..model.examples import class_indices
from ..model.integer import IntegerModel, Outputs
from ..model.limits import require_within
from ..model.progress import task
from ..model.sweep import SWEEPS, predict_error
from .batch import simulate


@dataclass(frozen=True, kw_only=True)
class Point:
    """One integer model on the rows. Errors are from the float model's scores; rates are 0 to 1."""

    bits: int | None
    """In the sweep's unit; None for the model as it was given."""
    model_bits: int
    predicted_mse: float
    sources: dict[str, float]
    """The mean squared error that each source would cause alone."""
    predicted_flip_rate: float
    predicted_error_rate: float
    bound: float
    """The worst case, of any score."""
    measured_mse: float | None = None
    measured_flip_rate: float | None = None
    measured_error_rate: float | None = None
    largest_error: float | None = None


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """A sweep. Where the rows had no labels, an error is a flip and the float model makes none."""

    unit: str
    rows: int
    labelled: bool
    tolerance: float
    """In points."""
    float_error_rate: float
    given: Point | None
    sweep: list[Point]

    @property
    def allowed_error_rate(self) -> float:
        return self.float_error_rate + self.tolerance / 100

    def fewest_bits(self, *, measured: bool, error_rate: float | None = None) -> int | None:
        """The fewest bits that meet the tolerance, or `error_rate`, as do all wider ones swept.

        A narrow width that passes where a wider one fails is only lucky on these rows.
        """
        allowed, fewest = self.allowed_error_rate if error_rate is None else error_rate, None
        for point in reversed(self.sweep):
            rate = point.measured_error_rate if measured else point.predicted_error_rate
            if rate is None or not _within(rate, allowed, self.rows):
                break
            fewest = point.bits
        return fewest


def analyze(
    model: IntegerModel,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    bits: Iterable[int] | None = None,
    tolerance: float = 0.5,
    rtl: bool = True,
    given: bool = True,
) -> Analysis:
    """Predict the errors of `model` at each count of `bits`, and measure them on its Verilog.

    `x` is raw rows and `y` their labels. By default the sweep is the family's usual one, carried
    on if it takes more bits to lose at most `tolerance` points. `given` adds the model as it is.
    With `rtl` false nothing is simulated. A score beyond its worst-case bound is a `FewbitsError`.
    """
    sweep, rows = SWEEPS[model.family], model.rows(x)
    require(len(rows), "there are no rows to analyze")
    own = model.decision.decide(model.float_scores(rows))
    truth = own if y is None else _truth(model, np.asarray(y), len(rows))
    float_error_rate = float(np.mean(own != truth))
    if bits is None:
        bits = _enough_bits(model, rows, truth, float_error_rate + tolerance / 100)
    counts = sorted(set(bits))
    require(counts, f"there are no {sweep.unit} to sweep")
    for count in counts:
        require_within(sweep.unit, count, 1, sweep.most)

    models = ({None: model} if given else {}) | {n: sweep.at(model, n) for n in counts}

    def point(count: int | None) -> Point:
        variant = models[count]
        outputs = simulate(variant, variant.encode(rows)) if rtl else None
        return _point(count, variant, rows, own, truth, outputs)

    points = _side_by_side(point, list(models))
    return Analysis(
        unit=sweep.unit,
        rows=len(rows),
        labelled=y is not None,
        tolerance=tolerance,
        float_error_rate=float_error_rate,
        given=points[0] if given else None,
        sweep=points[given:],
    )


def _within(rate: float, allowed: float, rows: int) -> bool:
    """A predicted rate never quite reaches the float model's, so a twentieth of a row is let go."""
    return rate <= allowed + 0.05 / rows


def _truth(model: IntegerModel, y: NDArray[Any], rows: int) -> Ints:
    require(y.shape == (rows,), f"expected one label for each of {rows:,} rows, not {y.shape}")
    classes = class_indices(model.labels, y)
    require(classes.max() >= 0, "the rows have none of the model's labels")
    return classes


def _enough_bits(model: IntegerModel, rows: NDArray[Any], truth: Ints, allowed: float) -> range:
    """The usual counts, up to the first that is predicted to be enough, if any is."""
    sweep = SWEEPS[model.family]
    for count in range(sweep.usual[-1], sweep.most + 1):
        rate = predict_error(sweep.at(model, count), rows).misses(truth).mean()
        if _within(rate, allowed, len(rows)):
            return range(sweep.usual[0], count + 1)
    return sweep.usual


def _side_by_side(work: Callable[[int | None], Point], counts: Sequence[int | None]) -> list[Point]:
    """One model a core, since the matrices of each are too small to share out."""
    with task(f"Analyzing {len(counts)} models", len(counts)) as advance:
        # The first runs alone, where its progress shows: it may have to install the simulator.
        points = [work(counts[0])]
        advance(1)
        with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
            for point in pool.map(work, counts[1:]):
                points.append(point)
                advance(1)
    return points


def _point(
    bits: int | None,
    model: IntegerModel,
    rows: NDArray[Any],
    own: Ints,
    truth: Ints,
    outputs: Outputs | None,
) -> Point:
    prediction = predict_error(model, rows)
    point = Point(
        bits=bits,
        model_bits=model.model_bits,
        predicted_mse=prediction.mse,
        sources={name: error.mean_square for name, error in prediction.sources.items()},
        predicted_flip_rate=float(prediction.misses(own).mean()),
        predicted_error_rate=float(prediction.misses(truth).mean()),
        bound=float(prediction.bound.max()),
    )
    if outputs is None:
        return point
    errors = np.abs(model.formats["score"].real(outputs.scores) - prediction.reference)
    if (beyond := np.argwhere(errors > prediction.bound)).size:
        row, score = beyond[0]
        which = "as given" if bits is None else f"with {bits} {SWEEPS[model.family].unit}"
        raise FewbitsError(f"score {score} of row {row} exceeds its worst-case bound, {which}")
    return replace(
        point,
        measured_mse=float(np.mean(errors**2)),
        measured_flip_rate=float(np.mean(outputs.classes != own)),
        measured_error_rate=float(np.mean(outputs.classes != truth)),
        largest_error=float(errors.max()),
    )
