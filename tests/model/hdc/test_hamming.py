import numpy as np
import pytest

from fewbits.model.hdc.hamming import distances, pack


@pytest.mark.parametrize("bits", [1, 7, 8, 9, 64, 255, 256, 511, 512, 513, 784, 4097, 70_001])
def test_distances_are_those_of_the_definition_at_any_shape(bits):
    """The kernels work in tiles and vectors, whose edges these sizes fall on and around."""
    rng = np.random.default_rng(bits)
    for rows, columns in [(0, 3), (1, 1), (3, 5), (4, 4), (17, 33)]:
        a, b = (rng.random((n, bits)) < rng.choice([0, 0.5, 1], (n, 1)) for n in (rows, columns))
        expected = np.count_nonzero(a[:, None] != b, axis=2)
        assert np.array_equal(distances(pack(a), pack(np.asfortranarray(b))), expected)
