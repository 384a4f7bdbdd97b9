import numpy as np
import pytest


@pytest.fixture
def noise():
    """600 rows of random floats, with 60 positives that have nothing to do with them."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(600, 6)), rng.permutation(np.arange(600) < 60).astype(int)
