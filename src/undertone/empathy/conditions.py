"""The state of the text under each condition, and so the α at which an arm is evaluated."""

import pandas as pd

from undertone.empathy.facets import CONCEPT
from undertone.steering.degeneration import evaluation_alpha, summarise_degeneration

CONDITION = ["model", "intervention", "arm", "kind", "direction", "alpha"]


def by_condition(generations: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `CONDITIONS`: each one's length and degeneration in `generations`."""
    return summarise_degeneration(generations, CONDITION)


def non_degenerate_alphas(generations: pd.DataFrame) -> dict[str, list[float]]:
    """Return each arm's non-degenerate nonzero α in one model's `generations`, ascending."""
    table = by_condition(generations)
    own = table[(table.intervention == "steer") & (table.kind == CONCEPT)]
    return {
        arm: sorted(rows.alpha[~rows.degenerate]) for arm, rows in own.groupby("arm", sort=False)
    }


def at_evaluation_alpha(generations: pd.DataFrame) -> pd.DataFrame:
    """Return those of one model's `generations`, random ones too, at their arm's evaluation α."""
    usable = non_degenerate_alphas(generations)
    alphas = {arm: evaluation_alpha(strengths) for arm, strengths in usable.items()}
    return generations[generations.alpha == generations.arm.map(alphas)]
