"""The PQ-HDC integer model and its golden model (the paper's Algorithm 2)."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bits, Floats, Ints, batches, bipolar, is_integer
from ..decision import Decision
from ..errors import require
from ..fixed import Format
from ..integer import IntegerModel
from ..limits import MAX_FRACTION_BITS, MAX_PLANES, require_within
from .encoder import Encoder
from .hamming import distances, pack
from .items import StoredItems


@dataclass(frozen=True, eq=False, kw_only=True)
class HDCModel(IntegerModel):
    """Class c scores `Σ_p weights[c, p] · (2 · Hamming(query, planes[c, p]) − D)`; lowest wins.

    As a real number, the score is the pseudo-Hamming distance of equation 9 less D/2.
    """

    family: ClassVar[str] = "hdc"

    encoder: Encoder
    planes: Bits
    """Classes × planes × dimensions."""
    weights: Ints
    """Classes × planes, with `weight_fraction` fraction bits."""
    weight_fraction: int
    class_vectors: Floats
    """The float model: classes × dimensions, before Algorithm 1."""

    def __post_init__(self) -> None:
        super().__post_init__()
        encoder = self.encoder
        require(is_integer(self.weights) and self.weights.ndim == 2, "the weights are not valid")
        require_within("planes", self.n_planes, 1, MAX_PLANES)
        require_within("a weight's fraction bits", self.weight_fraction, 0, MAX_FRACTION_BITS)
        require_within("a weight's width", Format.of(self.weights).width, 1, 40)
        require(
            self.planes.dtype == np.bool_
            and self.planes.shape == (self.n_classes, self.n_planes, self.dim)
            and len(self.weights) == self.n_classes
            and self.class_vectors.shape == (self.n_classes, self.dim),
            "planes, weights and class vectors disagree in shape",
        )
        require(encoder.n_features == len(self.kept), "the items are for other features")
        require(
            isinstance(encoder.items, StoredItems) or len(self.kept) == self.n_features,
            "generated items cover every feature",
        )
        word = self.inputs.format
        require(
            not word.signed and encoder.flip_levels[-1] <= word.max,
            "a flip level lies beyond the input codes",
        )

    @property
    def dim(self) -> int:
        return self.encoder.dim

    @property
    def n_planes(self) -> int:
        return self.weights.shape[1]

    @property
    def decision(self) -> Decision:
        return Decision.ARGMIN

    @property
    def sizes(self) -> dict[str, int]:
        return {"dim": self.dim, "planes": self.n_planes}

    @cached_property
    def formats(self) -> dict[str, Format]:
        reach = self.dim * int(np.abs(self.weights).sum(axis=1).max())
        return {
            "input": self.inputs.format,
            "threshold": Format.of(self.encoder.thresholds),
            "hamming": Format.holding(0, self.dim),
            "weight": Format.of(self.weights, self.weight_fraction),
            "score": Format.holding(-reach, reach, self.weight_fraction + 1),
        }

    @property
    def model_bits(self) -> int:
        items, thresholds = self.encoder.items, self.encoder.thresholds
        return (
            (items.bits.size if isinstance(items, StoredItems) else 0)
            + (self.dim * self.formats["threshold"].width if thresholds.any() else 0)
            + self.planes.size
            + self.weights.size * self.formats["weight"].width
        )

    def queries(self, x: ArrayLike) -> Bits:
        """The query hypervector of each raw row."""
        return self.encoder.encode(self.encode(x)[:, self.kept])

    def float_scores(self, x: ArrayLike) -> Floats:
        norms = np.linalg.norm(self.class_vectors, axis=1, keepdims=True)
        unit = self.class_vectors / np.where(norms > 0, norms, 1)
        rows = self.rows(x)
        parts = [bipolar(self.queries(rows[b])) @ unit.T for b in batches(len(rows), self.dim)]
        return -np.sqrt(self.dim) / 2 * np.concatenate(parts)

    @property
    def _row_elements(self) -> int:
        return (len(self.kept) + self.dim) // 4  # Mostly bytes, where other models hold words.

    def _score(self, codes: Ints) -> tuple[Ints, Bits]:
        queries, planes = self.encoder.encode(codes), self.planes.reshape(-1, self.dim)
        hamming = distances(pack(queries), pack(planes)).astype(np.int64)
        scores = ((2 * hamming - self.dim).reshape(-1, *self.weights.shape) * self.weights).sum(2)
        return scores, np.zeros(len(codes), np.bool_)
