"""The replies that the preset `open` generates with one model, as a table without their texts."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from undertone.papers.empathy.design import (
    CONCEPT,
    FACETS,
    INTACT,
    MEAN_ABLATION,
    RANDOM_COVARIANCE,
    RANDOM_MATCHED,
)
from undertone.steering.random_directions import share_out

EMOTIONAL, NEUTRAL = 40, 10
ALPHAS, EVALUATED = (-8.0, -4.0, -2.0, 2.0, 4.0, 8.0), 8.0
DIRECTIONS, PER_PROMPT = 40, 4
ITEMS, FOLDS = 200, 5
WRITTEN_PAIRS, MATCHED_PAIRS = 16, 50
RATERS, STEERED_PAIRS = 6, 8
PROMPTS = pd.DataFrame(
    {
        "prompt_id": [f"prompt-{n}" for n in range(EMOTIONAL + NEUTRAL)],
        "emotional": np.arange(EMOTIONAL + NEUTRAL) < EMOTIONAL,
    }
)


@cache
def design() -> pd.DataFrame:
    """Return a row for each reply that a verdict reads. `draw` numbers its random direction."""
    columns = ["intervention", "arm", "kind", "direction", "alpha", "draw", "prompt"]
    rows = pd.DataFrame(_replies(), columns=columns).join(PROMPTS.prompt_id, on="prompt")
    ids = rows.index.astype(str)
    return rows.assign(model="model", generation_id=ids, text=ids, layer=1, status="ok")


@cache
def disturbance() -> pd.DataFrame:
    """Return the rows of `DISTURBANCE`, in which every random direction is matched."""
    random = design().query("draw > 0").drop_duplicates(["intervention", "arm", "direction"])
    return random.assign(kl=1.0, target_kl=1.0, used=True)


def _replies() -> Iterator[tuple[object, ...]]:
    for prompts, draws in share_out(len(PROMPTS), DIRECTIONS, PER_PROMPT):
        conditions = [("none", None, None, "none", 0.0, 0), (INTACT, None, None, "none", np.nan, 0)]
        for arm in FACETS:
            conditions += [("steer", arm, CONCEPT, arm, alpha, 0) for alpha in ALPHAS]
            conditions += [(MEAN_ABLATION, arm, CONCEPT, arm, np.nan, 0)]
            for n in (draw + 1 for draw in draws):
                conditions += [("steer", arm, RANDOM_MATCHED, f"covariance_{n}", EVALUATED, n)]
                conditions += [
                    (MEAN_ABLATION, arm, RANDOM_COVARIANCE, f"covariance_{n}", np.nan, n)
                ]
        yield from ((*condition, prompt) for prompt in prompts for condition in conditions)
