"""The state of the text under each condition, and so the α at which an arm is evaluated."""

import pandas as pd

from undertone.papers.empathy.arms import Arm, arms_named
from undertone.papers.empathy.facets import CONCEPT, RANDOM, RANDOM_EQUAL_NORM, RANDOM_MATCHED
from undertone.steering.degeneration import evaluation_alpha, summarise_degeneration

CONDITION = ["model", "intervention", "arm", "kind", "direction", "alpha"]


def by_condition(generations: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `CONDITIONS`: each one's length and degeneration in `generations`."""
    return summarise_degeneration(generations, CONDITION)


def non_degenerate_alphas(generations: pd.DataFrame) -> dict[str, list[float]]:
    """Return each arm's non-degenerate nonzero α in one model's `generations`, ascending."""
    own = by_condition(_along_arms(generations))
    return {
        arm: sorted(rows.alpha[~rows.degenerate]) for arm, rows in own.groupby("arm", sort=False)
    }


def at_evaluation_alpha(generations: pd.DataFrame) -> pd.DataFrame:
    """Return one model's steered `generations`, random ones too, at their arm's evaluation α."""
    usable = non_degenerate_alphas(generations)
    alphas = {arm: evaluation_alpha(strengths) for arm, strengths in usable.items()}
    steered = generations[generations.intervention == "steer"]
    return steered[steered.alpha == steered.arm.map(alphas)]


def repeated_arms(generations: pd.DataFrame) -> dict[str, str]:
    """Find the raw peaks that lie at their facet's residualised peak, and so are the same vector.

    Args:
        generations: One model's rows of `GENERATIONS`.

    Returns:
        The name of each such arm, with that of the main arm which it repeats.
    """
    layers = _along_arms(generations).groupby("arm").layer.first()
    return {
        name: main
        for name, arm in arms_named(layers.index).items()
        if arm.peak == "raw" and layers[name] == layers[main := Arm(arm.facet).name]
    }


def random_kinds(generations: pd.DataFrame) -> list[str]:
    """Return the kinds of random direction that steering in `generations` is compared with."""
    has_uniform = (generations.kind == RANDOM_EQUAL_NORM).any()
    return [RANDOM_MATCHED, *([RANDOM, RANDOM_EQUAL_NORM] if has_uniform else [])]


def _along_arms(generations: pd.DataFrame) -> pd.DataFrame:
    return generations[(generations.intervention == "steer") & (generations.kind == CONCEPT)]
