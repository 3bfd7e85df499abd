"""The integer model: the one contract between training, the golden model and the core."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Bits, Floats, Ints, batches, freeze, is_integer
from .decision import Decision
from .errors import InputError, require
from .fixed import Format
from .inputs import InputMap
from .limits import MAX_CLASSES, MAX_FEATURES, require_within
from .schema import Schema


class Outputs(NamedTuple):
    """What a core puts out, one row a sample."""

    scores: Ints
    classes: Ints
    saturated: Bits


@dataclass(frozen=True, eq=False, kw_only=True)
class IntegerModel(ABC):
    """A frozen classifier on integer codes, with its golden model.

    A sample has a code for every feature, but only the features in `kept` affect the result.
    """

    family: ClassVar[str]

    inputs: InputMap
    kept: Ints
    labels: NDArray[Any]
    schema: Schema = field(default_factory=Schema)

    def __post_init__(self) -> None:
        freeze(self)
        require_within("the number of features", self.n_features, 1, MAX_FEATURES)
        require_within("the number of classes", self.n_classes, 2, MAX_CLASSES)
        require(self.labels.dtype.kind in "biufU", "labels must be all numbers or all text")
        require(len(np.unique(self.labels)) == self.n_classes, "labels must be distinct")
        require(self.schema.describes(self.n_features), "the schema is for other features")
        features = np.arange(self.n_features)
        require(
            is_integer(self.kept)
            and len(self.kept)
            and np.array_equal(self.kept, np.intersect1d(self.kept, features)),
            "kept features must be ascending feature indices",
        )

    @property
    def n_features(self) -> int:
        return self.inputs.n_features

    @property
    def n_classes(self) -> int:
        return len(self.labels)

    @property
    def n_scores(self) -> int:
        return self.decision.n_scores(self.n_classes)

    @property
    @abstractmethod
    def decision(self) -> Decision: ...

    @cached_property
    @abstractmethod
    def formats(self) -> dict[str, Format]:
        """Every word's format by name, in datapath order, from `input` to `score`."""

    @property
    @abstractmethod
    def sizes(self) -> dict[str, int]:
        """The family's own dimensions by name, such as `vectors` or `planes`."""

    @property
    @abstractmethod
    def model_bits(self) -> int:
        """The bits of parameters that a core stores."""

    @abstractmethod
    def float_scores(self, x: ArrayLike) -> Floats:
        """The float model's scores of raw rows, on the scale of `formats["score"].real`."""

    @property
    @abstractmethod
    def _row_elements(self) -> int:
        """About how many array elements `_score` holds for each row."""

    @abstractmethod
    def _score(self, codes: Ints) -> tuple[Ints, Bits]:
        """Scores and saturation flags for one batch of the kept features' codes."""

    def rows(self, x: ArrayLike) -> NDArray[Any]:
        """`x` as a checked matrix of raw features, with medians in place of missing values."""
        if hasattr(x, "columns"):  # A DataFrame, whose columns go by name. pandas is slow to load.
            from .data.datasets import load_rows

            return load_rows(cast(Any, x), self).x
        rows = np.asarray(x)
        if rows.dtype.kind not in "biuf":
            try:
                rows = rows.astype(np.float64)
            except (TypeError, ValueError) as error:
                raise InputError(f"features must be numbers: {error}") from error
        require(rows.ndim == 2, f"expected one row a sample, not an array of shape {rows.shape}")
        require(
            rows.shape[1] == self.n_features,
            f"the model takes {self.n_features} features, but the data has {rows.shape[1]}",
        )
        if self.schema.medians is not None and np.isnan(rows).any():
            rows = np.where(np.isnan(rows), self.schema.medians, rows)
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            raise InputError(f"feature {column} of row {row} is {rows[row, column]}")
        return rows

    def encode(self, x: ArrayLike) -> Ints:
        """The codes that the core takes for raw rows."""
        rows, word = self.rows(x), self.inputs.format
        codes = np.empty(rows.shape, np.min_scalar_type(-1 - word.max))
        for batch in batches(len(rows), 32 * self.n_features):  # Small enough to stay in cache.
            codes[batch] = self.inputs.encode(rows[batch])
        return codes

    def clipped(self, x: ArrayLike) -> Bits:
        """Which rows have a kept feature that lies outside the training range and saturates."""
        low, high = self.inputs.span
        if self.schema.minimum is not None and self.schema.maximum is not None:
            low, high = np.minimum(low, self.schema.minimum), np.maximum(high, self.schema.maximum)
        rows = self.rows(x)
        return np.count_nonzero(((rows < low) | (rows > high))[:, self.kept], axis=1) > 0

    def require_codes(self, codes: Ints) -> None:
        """Refuse what is not rows of this model's input codes."""
        word = self.inputs.format
        require(
            is_integer(codes) and codes.shape[1:] == (self.n_features,),
            f"expected {self.n_features} integer codes a row",
        )
        require(
            word.min <= codes.min(initial=0) and codes.max(initial=0) <= word.max,
            f"codes must be from {word.min} to {word.max}",
        )

    def evaluate(self, codes: Ints) -> Outputs:
        """The golden model: exactly what the core puts out for these codes."""
        self.require_codes(codes)
        parts = []
        for batch in batches(len(codes), self._row_elements):
            scores, saturated = self._score(codes[batch][:, self.kept])
            parts.append((scores, self.decision.decide(scores), saturated))
        return Outputs(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def classify(self, codes: Ints) -> tuple[Ints, Bits]:
        """`evaluate` without the scores, which for a long table would not fit in memory."""
        parts = [self.evaluate(codes[batch])[1:] for batch in batches(len(codes), self.n_scores)]
        classes, saturated = map(np.concatenate, zip(*parts, strict=True))
        return classes, saturated

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        """The golden model's label for each raw row."""
        return self.labels[self.classify(self.encode(x))[0]]

    def float_predict(self, x: ArrayLike) -> NDArray[Any]:
        """The float model's label for each raw row."""
        return self.labels[self.decision.decide(self.float_scores(x))]
