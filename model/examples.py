"""Labelled rows, and the stratified samples, folds and blends that training draws from them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints

VALIDATION_SHARE = 0.2
MAX_VALIDATION_ROWS = 5_000


class Examples(NamedTuple):
    """Raw rows, in the type that they came in, and the class index of each."""

    x: NDArray[Any]
    classes: Ints
    n_classes: int

    def take(self, rows: Ints | slice) -> "Examples":
        return Examples(self.x[rows], self.classes[rows], self.n_classes)

    def shuffled(self, rng: np.random.Generator) -> Ints:
        """An order of the rows that starts with one of each class and is stratified throughout."""
        order = rng.permutation(len(self.classes))
        order = order[np.argsort(self.classes[order], kind="stable")]
        counts = np.bincount(self.classes)
        rank = np.arange(len(order)) - np.repeat(counts.cumsum() - counts, counts)
        place = np.where(rank, rank + rng.random(len(order)), 0) / np.repeat(counts, counts)
        return order[np.argsort(place, kind="stable")]

    def sample(self, most: int, rng: np.random.Generator) -> "Examples":
        """A stratified sample of at most `most` rows."""
        return self if len(self.x) <= most else self.take(np.sort(self.shuffled(rng)[:most]))

    def split(self, rng: np.random.Generator) -> "Fold":
        """Stratified training and validation rows."""
        return self.folds(1, rng)[0]

    def folds(self, wanted: int, rng: np.random.Generator) -> list["Fold"]:
        """As many disjoint splits as it takes to validate on `wanted` rows, or on nearly all.

        Every class keeps a training row. Where none can be spared, the training rows validate too.
        """
        order, rows = self.shuffled(rng), len(self.x)
        held = min(round(VALIDATION_SHARE * rows), MAX_VALIDATION_ROWS, rows - self.n_classes)
        if held <= 0:
            return [Fold(self, self)]
        spare = order[self.n_classes :]
        parts = np.array_split(spare, max(1, round(len(spare) / held)))[: -(-wanted // held)]
        return [Fold(self.take(np.setdiff1d(order, p)), self.take(np.sort(p))) for p in parts]

    def blends(self, count: int, rng: np.random.Generator) -> Floats:
        """Rows that lie between two of these.

        A model keeps its own training rows clear of its boundaries. New rows come closer, and so
        do these.
        """
        first, second = self.x[rng.integers(len(self.x), size=(2, count))].astype(np.float64)
        return first + rng.uniform(0, 0.5, (count, 1)) * (second - first)


class Fold(NamedTuple):
    training: Examples
    validation: Examples


def class_indices(labels: NDArray[Any], y: NDArray[Any]) -> Ints:
    """Each row's place among `labels`, or −1 for a label that is not one of them."""
    index = {label: number for number, label in enumerate(labels.tolist())}
    return np.array([index.get(label, -1) for label in y.tolist()])
