import pickle

import numpy as np
import pytest

from fewbits.model.hdc.encoder import Encoder, even_flip_levels
from fewbits.model.hdc.items import RandomItems, StoredItems


@pytest.mark.parametrize("features", [1, 63, 64, 513, 2048])
def test_a_bundle_that_just_reaches_its_threshold_counts(features):
    rng, dim = np.random.default_rng(features), 41
    items = rng.random((features, dim)) < rng.choice([0, 0.5, 1], dim)
    codes = np.vstack([np.full((2, features), [[0], [2]]), rng.integers(0, 3, (6, features))])
    levels = even_flip_levels(dim, 3)
    bundles = np.where((codes[:, :, None] >= levels) == items, 1, -1).sum(axis=1)
    for row, step in [(1, 0), (1, 1), (2, 0), (2, 1), (0, 0), (0, 1 << 40), (0, -1 << 40)]:
        thresholds = bundles[row] + step
        encoder = Encoder(
            items=StoredItems(items), n_features=features, flip_levels=levels, thresholds=thresholds
        )
        assert np.array_equal(encoder.encode(codes), bundles >= thresholds)


def test_an_encoder_that_has_been_used_can_be_pickled():
    levels, codes = even_flip_levels(32, 4), np.arange(40).reshape(4, 10) % 4
    encoder = Encoder(
        items=RandomItems(0), n_features=10, flip_levels=levels, thresholds=np.zeros(32, int)
    )
    queries = encoder.encode(codes)
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).encode(codes), queries)
