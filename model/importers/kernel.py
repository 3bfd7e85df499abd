"""From a kernel machine on raw features to a fixed-point SVM.

Every scale here is a power of two and every centre lies on the inputs' grid, so integer features
stay exact and a score of exactly zero stays zero.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..data.table import Rows
from ..decision import Decision
from ..errors import require
from ..examples import class_indices
from ..inputs import Scaler
from ..limits import MAX_CLASSES, MAX_DEGREE, MAX_FEATURES, MAX_PARAMETERS, require_within
from ..progress import task
from ..schema import Schema
from ..svm.compaction import compact, compact_exactly
from ..svm.integer import SVMModel
from ..svm.precision import Precision
from ..svm.real import FloatSVM
from ..svm.widths import choose_precision
from .affine import Affine
from .foreign import CALIBRATION_ROWS, Foreign, Options

REACH = (-1.0, 0.875)
"""The range of scaled inputs: a signed word that is all fraction bits."""
HEADROOM, BLIND_HEADROOM = 1.4, 3.0
"""How much wider codes reach than the known range, with real rows and without."""
BLIND_MARGINS = 256
"""With no range known, a feature reaches as far as moves a linear score by this many margins."""
SAME_SCORES = 1e-4
"""As a share of their range. It allows for steps that were fitted in single precision."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Machine:
    """`coefficients @ (gamma · ⟨steps(x), vectors⟩ + coef0)^degree + intercepts`."""

    steps: Affine
    vectors: Floats
    coefficients: Floats
    intercepts: Floats
    decision: Decision
    degree: int = 1
    gamma: float = 1.0
    coef0: float = 0.0
    vectors_are_rows: bool = True
    """Support vectors are training rows; a linear model's weights are not."""

    def __post_init__(self) -> None:
        require_within("the kernel's degree", self.degree, 1, MAX_DEGREE)
        arrays = (self.vectors, self.coefficients, self.intercepts, [self.gamma, self.coef0])
        require(all(np.isfinite(a).all() for a in arrays), "the model holds NaN or infinity")

    @property
    def weights(self) -> Floats:
        """Vectors × raw features."""
        return self.gamma * (self.steps.matrix @ self.vectors.T).T


def require_size(n_features: int, n_classes: int, n_vectors: int) -> None:
    """Refuse a model that is too large before any of it is made dense."""
    require_within("the number of features", n_features, 1, MAX_FEATURES)
    require_within("the number of classes", n_classes, 2, MAX_CLASSES)
    size = n_vectors * (n_features + Decision.VOTE.n_scores(n_classes))
    require_within("the number of parameters", size, 1, MAX_PARAMETERS)


class ForeignSVM(Foreign):
    machine: Machine

    @abstractmethod
    def scores(self, x: Floats) -> Floats:
        """The source's own scores of raw rows."""

    def typical_rows(self, rng: np.random.Generator) -> Floats:
        machine = self.machine
        if machine.vectors_are_rows:
            return machine.steps.preimage(machine.vectors)
        low, high = self._range(None)
        # A range is known, but not how much of it is used, so rows come at every scale.
        scales = 2.0 ** -rng.uniform(1, 10, (CALIBRATION_ROWS, 1))
        return (low + high) / 2 + (high - low) * scales * rng.uniform(
            -1, 1, (len(scales), len(low))
        )

    def quantize(self, real: Rows | None, schema: Schema, options: Options) -> SVMModel:
        require(options.planes is None, "--planes is for hypervectors, not for an SVM")
        x = None if real is None else real.x
        rows = self.calibration_rows(x, options.seed)
        source = self._float_model(x)
        self._confirm(source, _sample(rows, 200))
        points = options.points(real_rows=real is not None)
        tuned, input_bits = None, None
        if real is not None and options.approximate:
            tuned = self._tuned(source, real, points, options)
        if tuned is None:
            source = _balanced(_compacted(source, rows), rows)
        else:
            source, points = tuned, points / 2
            input_bits = round(-np.log2(1 - tuned.reach[1]))
        if options.bits is not None:
            return _uniform(source, rows, options.bits, self.labels, schema)
        with task("Choosing widths"):
            precision = choose_precision(source, rows, tolerance=points, inputs=input_bits)
        if real is None:
            # Made-up rows cannot say how large an inner product gets.
            precision = replace(precision, inner_width=None)
        return SVMModel.quantize(source, precision, self.labels, schema)

    def _tuned(
        self, source: FloatSVM, real: Rows, points: float, options: Options
    ) -> FloatSVM | None:
        """Fewer vectors, for inputs on a grid of their own; `None` if the exact form does better.

        They are judged by accuracy if the rows have labels, and otherwise by agreement.
        """
        classes = None if real.y is None else class_indices(self.labels, real.y)
        require(
            classes is None or -1 not in classes, "the data has a label that the model does not"
        )
        result = compact(
            source, real.x, classes, tolerance=points, vectors=options.vectors, seed=options.seed
        )
        return None if result.scaler is source.scaler else result

    def _range(self, x: Floats | None) -> tuple[Floats, Floats]:
        """The lowest and highest raw value that each feature is known to take."""
        machine, steps = self.machine, self.machine.steps
        known = [steps.seen] if x is None else [x.min(axis=0), x.max(axis=0)]
        if machine.vectors_are_rows and (steps.is_featurewise or x is None):
            known.append(steps.preimage(machine.vectors))
        low, high = np.fmin.reduce(np.vstack(known)), np.fmax.reduce(np.vstack(known))
        if np.isnan(low).any():
            pull = np.abs(machine.weights).max(axis=0)
            far = (BLIND_MARGINS + np.abs(machine.intercepts).max()) / np.where(pull, pull, 1)
            low, high = np.where(np.isnan(low), -far, low), np.where(np.isnan(high), far, high)
        return low.clip(steps.low, steps.high), high.clip(steps.low, steps.high)

    def _float_model(self, x: Floats | None) -> FloatSVM:
        machine, steps, weights = self.machine, self.machine.steps, self.machine.weights
        low, high = self._range(x)
        pull = np.abs(weights).max(axis=0)
        half = (high - low) / 2 * (BLIND_HEADROOM if x is None else HEADROOM)
        # A feature that never varied gets the range in which it matters as much as most others.
        usual = np.median((pull * half)[pull * half > 0]) if np.any(pull * half) else 1.0
        unit = _power_of_two(np.where(half > 0, half, usual / np.where(pull, pull, usual)))
        centre = np.rint((low + high) / 2 / unit * 8) * unit / 8
        kept = np.flatnonzero(pull) if pull.any() else np.zeros(1, np.intp)
        middle = centre @ steps.matrix + steps.shift
        return FloatSVM(
            scaler=Scaler(
                centre, 1 / unit, (steps.low - centre) / unit, (steps.high - centre) / unit
            ),
            reach=REACH,
            kept=kept,
            vectors=(weights * unit)[:, kept],
            offsets=machine.gamma * (machine.vectors @ middle) + machine.coef0,
            coefficients=machine.coefficients,
            intercepts=machine.intercepts,
            degree=machine.degree,
            decision=machine.decision,
        )

    def _confirm(self, source: FloatSVM, rows: Floats) -> None:
        error = _score_error(source.scores(rows), self.scores(rows))
        require(
            error <= SAME_SCORES,
            f"{self.description} is inconsistent: its parameters give scores that differ from "
            f"its own by {error:.2g} of their range; fit it again, on scaled features",
        )


def _sample(rows: Floats, about: int) -> Floats:
    return rows[:: max(1, len(rows) // about)]


def _power_of_two(values: Floats) -> Floats:
    """The next power of two up; 1 for zero."""
    return np.ldexp(1.0, np.frexp(values)[1])


def _score_error(ours: Floats, theirs: Floats) -> float:
    return float(np.abs(ours - theirs).max() / (np.abs(theirs).max() or 1.0))


def _compacted(source: FloatSVM, rows: Floats) -> FloatSVM:
    """The exact compaction, unless rounding keeps it from being so."""
    with task("Compacting"):
        compacted = compact_exactly(source)
    if compacted is source:
        return source
    rows = np.concatenate([rows, np.rint(rows)])  # Whole numbers are where exact ties lie.
    before, after = source.scores(rows), compacted.scores(rows)
    same = np.array_equal(source.decision.decide(before), source.decision.decide(after))
    return compacted if same and _score_error(after, before) < 1e-10 else source


def _rescaled(source: FloatSVM, divisors: Floats) -> FloatSVM:
    """The same scores from inner products that are smaller by `divisors`."""
    return replace(
        source,
        vectors=source.vectors / divisors[:, None],
        offsets=source.offsets / divisors,
        coefficients=source.coefficients * divisors**source.degree,
    )


def _balanced(source: FloatSVM, rows: Floats) -> FloatSVM:
    """Every inner product peaks just below 1, so that one format suits them all."""
    inner = source.scaled(_sample(rows, 500)) @ source.vectors.T + source.offsets
    return _rescaled(source, _power_of_two(np.abs(inner).max(axis=0)))


def _uniform(source: FloatSVM, rows: Floats, bits: int, labels: Ints, schema: Schema) -> SVMModel:
    """The paper's datapath, with the scale between its two layers that loses least."""
    rows = _sample(rows, 100)
    exact = source.scores(rows)

    def error(model: SVMModel) -> float:
        scores = model.evaluate(model.encode(rows)).scores
        return float(np.mean((model.formats["score"].real(scores) - exact) ** 2))

    forms = (_rescaled(source, np.full(source.n_vectors, 2.0**-shift)) for shift in range(-2, 6))
    precision = Precision.uniform(bits)
    return min((SVMModel.quantize(form, precision, labels, schema) for form in forms), key=error)
