import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

N = 3000


@pytest.fixture(scope="session")
def world():
    """A table with a model's labels, which favour one group, and the true labels beside it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"item_id": np.arange(N) + 100, "text": [f"text {n}" for n in range(N)]})
    table["group"], table["age"] = rng.random(N) < 0.1, rng.uniform(20, 60, N).round(1)
    table["author"] = rng.integers(200, size=N)
    true = pd.DataFrame({"polite": rng.random(N) < 0.5 - 0.25 * table.group})
    true["tone"], true["anger"] = (
        rng.choice(["cold", "calm", "very warm"], N),
        rng.integers(1, 6, N),
    )
    table["likes"] = (
        2 * true.polite + true.anger + (true.tone == "cold") + rng.normal(size=N)
    ).round(2)
    sure = expit(3 * true.polite - 1 + 2.5 * table.group + rng.normal(size=N)).round(4)
    table["polite"], table["polite_confidence"] = sure > 0.5, sure
    table["tone"] = true.tone.mask(rng.random(N) < 0.3, "calm")
    table["anger"] = (true.anger + rng.integers(3, size=N)).clip(upper=5)
    return table, true.set_axis(table.item_id)


@pytest.fixture(scope="session")
def filled(world):
    """Draws a sheet, and fills it in with the truth."""
    import undertone as ut

    def fill(formula, n=300, **how):
        sheet = ut.labelling_sheet(world[0], formula, n, **how)
        return sheet.assign(
            **{name: sheet.item_id.map(world[1][name]) for name in world[1] if name in sheet}
        )

    return fill
