"""Estimates whether steering changed the text. A null on empathy means little if it did not."""

import pandas as pd

from undertone.papers.empathy.analysis.by_prompt import (
    UNSTEERED,
    ByPrompt,
    average,
    prompts_read,
    steering,
)
from undertone.papers.empathy.analysis.tables import TEXT_CHANGE
from undertone.papers.empathy.conditions import non_degenerate_alphas, random_kinds, repeated_arms
from undertone.papers.empathy.facets import CONCEPT
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.degeneration import evaluation_alpha


def text_change(
    generations: pd.DataFrame, measured: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Average the embedding distances of each arm and of its random directions.

    Args:
        generations: The rows of `GENERATIONS`. Degenerate replies are left out.
        measured: The rows of `DISTANCES`.
        bootstrap: Resamples the prompts.

    Returns:
        The rows of `TEXT_CHANGE`.
    """
    rows = []
    merged = generations.merge(measured, "left", "generation_id")
    for model, replies in merged.groupby("model", sort=False):
        distance, repeats = ByPrompt(replies, "distance"), repeated_arms(replies)
        unrelated, kinds = distance.under(UNSTEERED).mean(), random_kinds(replies)
        for arm, usable in non_degenerate_alphas(replies).items():
            alpha = evaluation_alpha(usable)
            at = {kind: steering(arm, alpha, kind) for kind in (CONCEPT, *kinds)}
            moved = {kind: distance.under(where) for kind, where in at.items()}
            leads = {f"over_{k}": distance.difference(at[CONCEPT], at[k]) for k in kinds}
            for name, values in (moved | leads).items():
                estimate = prompts_read(values), *average(values, bootstrap)
                rows.append((model, arm, name, alpha, *estimate, unrelated, repeats.get(arm)))
    return pd.DataFrame(rows, columns=list(TEXT_CHANGE.columns))
