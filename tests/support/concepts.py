"""Fixtures of a tiny model and a toy concept, for the tests of steering and of its search."""

import pandas as pd
import pytest

from undertone.models.load import load_model


@pytest.fixture(scope="session")
def model(tiny):
    return load_model(tiny("llama").id, cache_dir=None)


@pytest.fixture
def pairs():
    """The last character decides the class, and the number makes each text distinct."""
    return pd.DataFrame(
        [(f"{n} please!!!", f"{n} now???") for n in range(12)], None, ["high", "low"]
    )


@pytest.fixture
def texts(pairs):
    """Sorted by label, as users' frames are."""
    return pairs.melt(var_name="label", value_name="text")
