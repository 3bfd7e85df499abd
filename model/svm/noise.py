"""The mean and the variance of each score's error, in closed form. docs/noise.md derives them.

Inputs and parameters are rounded before the core sees them, so their errors are known and go into
the mean. What the datapath rounds is noise, carried to the scores by Gaussian moments.
"""

from math import comb, factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import BATCH_ELEMENTS, Floats, batches
from ..decision import Decision
from ..duels import class_probabilities, margin_variances, margins
from ..errors import require
from ..fixed import Format
from ..prediction import Moments, Prediction
from .bounds import error_bound
from .integer import SVMModel
from .products import ProductNoise
from .real import FloatSVM
from .roundoff import grid, roundoff, squared_roundoff

SOURCES = ("inputs", "parameters", "inner products", "power", "output sum")
# Batches are small enough to stay in cache, but not so small that matrix products slow down.
CACHED_ELEMENTS = 1 << 15
LEAST_ROWS = 256


def predict_noise(model: SVMModel, x: ArrayLike) -> Prediction:
    """What `model`'s scores and classes are expected to be on raw rows, without running it."""
    u = model.source.scaled(model.rows(x))
    require(len(u), "a prediction needs at least one row")
    datapath = _Datapath(model, u)
    rows = max(LEAST_ROWS, CACHED_ELEMENTS // max(len(model.vectors), model.n_classes**2))
    parts = [datapath.propagate(u[batch]) for batch in batches(len(u), BATCH_ELEMENTS // rows)]
    expected, variances, chances = (np.concatenate(p, axis=-2) for p in zip(*parts, strict=True))
    return Prediction(
        reference=expected[0],
        sources=dict(zip(SOURCES, map(Moments, np.diff(expected, axis=0), variances), strict=True)),
        bound=error_bound(model, x),
        probabilities=chances,
    )


class _Propagated(NamedTuple):
    expected: Floats
    """The float scores, then the expected scores as each source joins in."""
    variances: Floats
    """Sources × rows × scores."""
    probabilities: Floats


class _Roundings(NamedTuple):
    """The errors that are the same for every row. Each follows from the grid of its operand."""

    inner: Moments
    """Of an inner product that is rounded once."""
    powers: list[Moments]
    """Of z², z³, …"""
    output: Moments

    @classmethod
    def of(cls, model: SVMModel, stored: FloatSVM, inputs: Floats) -> "_Roundings":
        precision, rounding = model.precision, model.precision.rounding
        steps = [2.0**-fraction for fraction in precision.power_fractions(model.degree)]
        terms = (grid(stored.vectors) * grid(inputs).min(axis=0)).min(axis=1)
        inner = roundoff(steps[0], terms, rounding, stored.offsets)
        spacing = inner_spacing = np.maximum(np.minimum(terms, grid(stored.offsets)), steps[0])
        powers: list[Moments] = []
        for step in steps[1:]:
            if powers:
                powers.append(roundoff(step, spacing * inner_spacing, rounding))
            else:
                powers.append(squared_roundoff(step, spacing, rounding))
            spacing = np.maximum(spacing * inner_spacing, step)

        step, products = model.formats["score"].step, grid(stored.coefficients) * spacing
        if precision.score_sum(model.degree).product_drop:
            output = Moments(*np.sum(roundoff(step, products, rounding), axis=2))
        else:
            output = roundoff(step, products.min(axis=1), rounding, stored.intercepts)
        return cls(inner, powers, output)


class _Datapath:
    """Carries each source's error to the scores, and to the margins between them."""

    def __init__(self, model: SVMModel, u: Floats) -> None:
        inputs = model.inputs.format.real(model.inputs.format.quantize(u))
        self._model, self._stored = model, model.stored
        self._roundings = _Roundings.of(model, self._stored, inputs)
        rounds_products = model.precision.inner_sum().product_drop
        self._products = ProductNoise(model, inputs) if rounds_products else None
        # Scores share the powers' noise, so a margin between two is propagated as one more output.
        self._weights, output = _merged_weights(self._stored), self._roundings.output.variance[None]
        self._ranks = model.decision in (Decision.ARGMAX, Decision.ARGMIN)
        self._pairs = slice(model.n_scores if self._ranks else 0, None)
        if self._ranks:
            self._weights = np.hstack([self._weights, margins(model.decision, self._weights)])
            output = np.hstack([output, margin_variances(model.decision, output)])
        self._output_variance = output

    def propagate(self, u: Floats) -> _Propagated:
        model, stored = self._model, self._stored
        source, degree = model.source, model.degree
        inputs = model.inputs.format.real(model.inputs.format.quantize(u))
        inner = stored.inner(inputs)
        expected = [source.outputs(source.inner(rows)) for rows in (u, inputs)]
        expected.append(stored.outputs(inner))

        error = self._products.on(inputs) if self._products else self._roundings.inner
        inner, passes = self._saturated(inner + error.mean)
        spread = np.broadcast_to(error.variance * passes, inner.shape)
        moments = _gaussian_moments(inner, spread, degree)
        expected.append(moments[degree] @ stored.coefficients.T + stored.intercepts)
        variances = np.zeros((len(SOURCES), len(u), self._weights.shape[1]))
        variances[2] = self._linear_variance(degree * moments[degree - 1] * np.sqrt(spread))
        for k in range(2, degree + 1):
            terms = spread**k * moments[degree - k] ** 2 @ self._weights**2
            variances[2] += comb(degree, k) ** 2 * factorial(k) * terms

        # The rounding of z^j is multiplied by z a further degree − j times.
        expected.append(expected[-1].copy())
        for j, error in enumerate(self._roundings.powers, start=2):
            expected[-1] += moments[degree - j] @ (error.mean * stored.coefficients).T
            variances[3] += moments[degree - j] ** 2 @ (error.variance[:, None] * self._weights**2)

        expected.append(expected[-1] + self._roundings.output.mean)
        variances[4] = self._output_variance
        of_margins, step = variances[..., self._pairs].sum(axis=0), model.formats["score"].step
        chances = class_probabilities(model.decision, expected[-1], of_margins, step)
        return _Propagated(np.stack(expected), variances[..., : model.n_scores].copy(), chances)

    def _saturated(self, inner: Floats) -> tuple[Floats, Floats | float]:
        """The inner products held to their word, and 1 where noise still passes, else 0."""
        width = self._model.precision.inner_width
        if width is None:
            return inner, 1.0
        word = Format(width, self._model.formats["inner"].fraction)
        held = np.clip(inner, word.min * word.step, word.max * word.step)
        return held, (held == inner).astype(np.float64)

    def _linear_variance(self, deviations: Floats) -> Floats:
        """Each output's variance from errors in the powers that correlate as inner products' do."""
        if self._products is None or self._products.correlation is None:
            return deviations**2 @ self._weights**2
        carry = _through_ranked_scores if self._ranks else _through_lone_scores
        weights = self._weights.T[: self._model.n_scores]
        return np.maximum(carry(deviations, self._products.correlation, weights), 0)


def _through_lone_scores(deviations: Floats, correlation: Floats, weights: Floats) -> Floats:
    """Rows × scores: each score's variance."""
    variances = np.empty((len(deviations), len(weights)))
    for score, row in enumerate(weights):
        used = slice(None) if row.all() else row != 0  # A vote's are mostly zero.
        parts = deviations[:, used] * row[used]
        variances[:, score] = np.vecdot(parts @ correlation[used][:, used], parts)
    return variances


def _through_ranked_scores(deviations: Floats, correlation: Floats, weights: Floats) -> Floats:
    """Each score's variance, and then each margin's, which follows from the scores' covariance."""
    (first, second), variances = np.triu_indices(len(weights), 1), []
    for batch in batches(len(deviations), weights.size):
        parts = deviations[batch, None] * weights
        covariance = np.tensordot(parts, correlation, 1) @ parts.mT
        own = np.linalg.diagonal(covariance)
        of_margins = own[:, first] + own[:, second] - 2 * covariance[:, first, second]
        variances.append(np.hstack([own, of_margins]))
    return np.vstack(variances)


def _merged_weights(stored: FloatSVM) -> Floats:
    """Vectors × scores. Vectors that rounding has made identical make one error, on the first."""
    rows = np.column_stack([stored.vectors, stored.offsets])
    _, first, twins = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    weights = np.zeros(stored.coefficients.T.shape)
    np.add.at(weights, first[twins.ravel()], stored.coefficients.T)
    return weights


def _gaussian_moments(mean: Floats, variance: Floats, degree: int) -> list[Floats]:
    """E[z⁰], E[z¹], … E[z^degree] for a Gaussian z."""
    moments = [np.ones(mean.shape[1]), mean]
    for k in range(1, degree):
        moments.append(mean * moments[k] + k * moments[k - 1] * variance)
    return moments
