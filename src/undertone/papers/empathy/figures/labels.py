"""What the figures call things, and how they draw them."""

from collections.abc import Iterable

import pandas as pd

from undertone.papers.empathy.arms import Arm, arms_named
from undertone.papers.empathy.facets import RANDOM, RANDOM_EQUAL_NORM, RANDOM_MATCHED
from undertone.papers.empathy.instruments import scale_of
from undertone.report.style import BLUE, GREEN, GREY, INK, ORANGE, Look

SCORES = {"resonance": "affective", "recognition": "cognitive"}
RANDOMS = {
    RANDOM_MATCHED: Look("random, matched", INK, "X"),
    RANDOM: Look("uniform, own σ", GREY, "+"),
    RANDOM_EQUAL_NORM: Look("uniform, equal norm", GREY, "x"),
}


def score_name(facet: str) -> str:
    """Return what the score of `facet` is called. A user's concept keeps its own name."""
    return SCORES.get(facet, facet)


def arm_looks(names: Iterable[str]) -> dict[str, Look]:
    """Return the label, colour and marker of each arm in `names`, a table's `arm` column."""
    return {name: _look(arm) for name, arm in arms_named(names).items()}


def points(instrument: str) -> str:
    """Return the unit of the scores of `instrument`, for an axis."""
    return "points on {} to {}".format(*scale_of(instrument))


def arms_with_alphas(rows: pd.DataFrame) -> list[str]:
    """Return a label for each of the `rows`: its `arm`, over the `alpha` used for evaluation."""
    looks = arm_looks(rows.arm)
    return [
        f"{looks[arm].label}\n" + (f"α = {alpha:+g}" if alpha > 0 else "degenerate")
        for arm, alpha in zip(rows.arm, rows.alpha, strict=True)
    ]


def _look(arm: Arm) -> Look:
    name, color = arm.facet.capitalize(), ORANGE if arm.facet == "recognition" else BLUE
    if arm.side == "generation":
        return Look(f"{name}, generation side", GREEN, "D")
    return Look(f"{name}, raw peak", color, "s") if arm.peak == "raw" else Look(name, color)
