"""Estimates whether steering changed the text. A null on empathy means little if it did not."""

import pandas as pd

from undertone.empathy.analysis.by_prompt import ByPrompt
from undertone.empathy.conditions import non_degenerate_alphas
from undertone.empathy.facets import KINDS, RANDOM, RANDOM_EQUAL_NORM
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.degeneration import evaluation_alpha

COLUMNS = ["model", "arm", "contrast", "alpha", "n", "value", "ci_low", "ci_high", "unrelated"]


def text_change(
    generations: pd.DataFrame, measured: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Average the embedding distances of each arm and of its random directions.

    Args:
        generations: The rows of `GENERATIONS`.
        measured: The rows of `DISTANCES`.
        bootstrap: Resamples the prompts.

    Returns:
        The rows of `TEXT_CHANGE`.
    """
    rows = []
    merged = generations.merge(measured, "left", "generation_id")
    for model, replies in merged.groupby("model", sort=False):
        distance = ByPrompt(replies, "distance")
        unrelated = distance.unsteered().mean()
        for arm, usable in non_degenerate_alphas(replies).items():
            alpha = evaluation_alpha(usable)
            moved = {kind: distance.steered(arm, alpha, kind) for kind in KINDS}
            leads = {f"over_{k}": moved["concept"] - moved[k] for k in (RANDOM, RANDOM_EQUAL_NORM)}
            for name, values in (moved | leads).items():
                estimate = bootstrap.mean(values.dropna())
                rows.append((model, arm, name, alpha, values.count(), *estimate, unrelated))
    return pd.DataFrame(rows, columns=COLUMNS)
