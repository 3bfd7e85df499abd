"""Record encoding (PQ-HDC equation 1) with no level memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bits, Ints, batches, freeze, is_integer
from ..errors import require
from ..limits import MAX_DIM, MAX_PARAMETERS, require_within
from .hamming import distances, pack
from .items import HadamardItems, Items, StoredItems


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoder:
    """Query bit d is `Σ_i item[i, d] · s(code_i ≥ flip_levels[d]) ≥ thresholds[d]`, with s = ±1.

    The paper's level vectors change sign once in each dimension, at `flip_levels[d]`; the first
    one's signs are part of the items. Its thresholds are all zero, so that sign(0) = +1.
    Dimensions are ordered by flip level, which lets neighbours share a comparator.
    """

    items: Items
    n_features: int
    flip_levels: Ints
    thresholds: Ints

    def __post_init__(self) -> None:
        freeze(self)
        require_within("dim", self.dim, 1, MAX_DIM)
        require_within("features × dim", self.n_features * self.dim, 1, MAX_PARAMETERS)
        for vector in (self.flip_levels, self.thresholds):
            require(is_integer(vector) and vector.shape == (self.dim,), "the encoder is not valid")
        require(np.all(np.diff(self.flip_levels, prepend=0) >= 0), "flip levels must ascend")
        if isinstance(self.items, HadamardItems):
            block = self.items.block
            require(self.dim % block == 0, f"Hadamard items need dim to be a multiple of {block}")
            require(
                np.array_equal(self.flip_levels, self.flip_levels[::block].repeat(block)),
                "the dimensions of a Hadamard block must flip at one level",
            )
        elif isinstance(self.items, StoredItems):
            self.items.matrix(self.n_features, self.dim)

    @property
    def dim(self) -> int:
        return len(self.flip_levels)

    @cached_property
    def _by_level(self) -> list[tuple[int, slice, Ints, Ints]]:
        """Each flip level, its dimensions, their packed items, and the mismatches they allow."""
        items = pack(self.items.matrix(self.n_features, self.dim).T)
        # With h mismatches among n features, the sum is n − 2h.
        n = self.n_features
        allowed = (n - self.thresholds.astype(np.int64).clip(-n, n + 1).astype(np.int32)) // 2
        levels, starts = np.unique(self.flip_levels, return_index=True)
        spans = map(slice, starts, [*starts[1:], self.dim])
        return [
            (int(level), span, items[span], allowed[span])
            for level, span in zip(levels, spans, strict=True)
        ]

    def encode(self, codes: Ints) -> Bits:
        """The query hypervector of each row of level codes: one XOR-popcount product a level."""
        codes = np.ascontiguousarray(codes)  # Selected columns come transposed, and pack slowly.
        queries = np.empty((len(codes), self.dim), np.bool_)
        for level, span, items, allowed in self._by_level:
            for batch in batches(len(codes), 4 * max(self.n_features, len(items))):
                mismatches = distances(pack(codes[batch] >= level), items)
                np.less_equal(mismatches, allowed, out=queries[batch, span])
        return queries


def even_flip_levels(dim: int, levels: int, block: int = 1) -> Ints:
    """The paper's level vectors: each level flips an equal share of the dimensions, in blocks."""
    blocks = dim // block
    return (1 + np.arange(blocks) * (levels - 1) // max(blocks, 1)).repeat(block)
