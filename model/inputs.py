"""The maps from raw features to the integer codes that a core takes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, freeze
from .errors import require
from .fixed import Format
from .limits import MAX_LEVELS, require_within


@dataclass(frozen=True, eq=False)
class Scaler:
    """`clip((x − offset) · scale, low, high)` for each feature; a limit may be infinite."""

    offset: Floats
    scale: Floats
    low: Floats
    high: Floats

    def __post_init__(self) -> None:
        freeze(self)
        shapes = {array.shape for array in (self.offset, self.scale, self.low, self.high)}
        require(len(shapes) == 1 and self.offset.ndim == 1, "a scaler needs one entry a feature")
        require(np.isfinite(self.offset).all(), "a scaler's offsets must be finite")
        require(np.all((self.scale > 0) & (self.scale < np.inf)), "scales must be positive")
        require(np.all(self.low <= self.high), "a scaler's limits must be in order")

    @classmethod
    def unclipped(cls, offset: Floats, scale: Floats) -> Self:
        infinite = np.full(len(offset), np.inf)
        return cls(offset, scale, -infinite, infinite)

    def apply(self, x: NDArray[Any]) -> Floats:
        scaled = (x.astype(np.float64, copy=False) - self.offset) * self.scale
        return np.clip(scaled, self.low, self.high, out=scaled)


@dataclass(frozen=True, eq=False)
class AffineMap:
    """Scales each feature, then rounds it to the nearest code of `format`, saturating."""

    scaler: Scaler
    format: Format

    def __post_init__(self) -> None:
        require_within("the width of an input", self.format.width, 1, 52)

    @property
    def n_features(self) -> int:
        return len(self.scaler.offset)

    @property
    def span(self) -> tuple[Floats, Floats]:
        """The raw values, for each feature, beyond which its code no longer changes."""
        scaler, word = self.scaler, self.format
        low = np.maximum(scaler.low, (word.min - 0.5) * word.step)
        high = np.minimum(scaler.high, (word.max + 0.5) * word.step)
        return low / scaler.scale + scaler.offset, high / scaler.scale + scaler.offset

    def encode(self, x: NDArray[Any]) -> Ints:
        return self.format.quantize(self.scaler.apply(x))


@dataclass(frozen=True, eq=False)
class LevelMap:
    """Codes a feature as the number of its `edges` (features × levels − 1) that it reaches."""

    edges: Floats

    def __post_init__(self) -> None:
        freeze(self)
        require(self.edges.ndim == 2, "level edges need one row a feature")
        require_within("levels", self.levels, 2, MAX_LEVELS)
        require(np.all(self.edges[:, :-1] <= self.edges[:, 1:]), "level edges must be in order")

    @property
    def n_features(self) -> int:
        return len(self.edges)

    @property
    def levels(self) -> int:
        return self.edges.shape[1] + 1

    @property
    def format(self) -> Format:
        return Format.holding(0, self.levels - 1)

    @property
    def span(self) -> tuple[Floats, Floats]:
        """The raw values, for each feature, beyond which its code no longer changes."""
        return self.edges[:, 0], self.edges[:, -1]

    def encode(self, x: NDArray[Any]) -> Ints:
        x = x.astype(np.float64, copy=False)
        codes = np.zeros(x.shape, np.min_scalar_type(self.levels - 1))
        for edge in np.ascontiguousarray(self.edges.T):
            codes += (x >= edge).view(np.uint8)
        return codes.astype(np.int16)


InputMap = AffineMap | LevelMap
