from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import scop

INPUTS = Path(__file__).parent / "Inputs"
N = 19


@pytest.fixture
def random():
    generator = np.random.default_rng(0)
    return lambda *shape: generator.random(shape)


@pytest.fixture
def product():
    return scop.load(INPUTS / "product.mlir").regions[0]


@pytest.fixture
def sweeps():
    return scop.load(INPUTS / "sweeps.mlir").regions[0]


@pytest.fixture
def same_bits(random):
    """Runs one of the two regions above against its original."""
    arguments = {
        "product": (N, random(N, N), random(N, N), random(N, N)),
        "sweeps": (N, random(N, N), random(N), random(N)),
    }
    return lambda region: region.module.check(*arguments[region.function])


@pytest.fixture
def refused():
    """Expects a step to raise and to change nothing."""

    @contextmanager
    def expect(region, message):
        before = str(region.module)
        with pytest.raises(scop.IllegalTransform, match=message):
            yield
        assert str(region.module) == before

    return expect
