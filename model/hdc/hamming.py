"""Hamming distances between every pair of rows of two packed bit matrices."""

import numkong
import numpy as np

from ..arrays import Bits, Ints


def pack(bits: Bits) -> Ints:
    """Each row at eight bits a byte, in the form that `distances` takes."""
    return np.ascontiguousarray(np.packbits(bits, axis=1))


def distances(rows: Ints, columns: Ints) -> Ints:
    """At [r, c], the number of bits in which `rows[r]` and `columns[c]` differ."""
    counts = numkong.hammings_packed(rows, numkong.hammings_pack(columns, dtype="uint1"))
    return np.asarray(counts).view(np.int32)
