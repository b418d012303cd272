"""The state of the text under each condition, and so the α at which an arm is evaluated."""

import pandas as pd

from undertone.papers.empathy.design import CONCEPT, Arm, arms_named
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.steering.degeneration import evaluation_alpha, summarise_degeneration

CONDITION = {
    "model": TEXT,
    "intervention": TEXT,
    "arm": Nullable(TEXT),
    "kind": Nullable(TEXT),
    "direction": TEXT,
    "alpha": Nullable(NUMBER),
}

CONDITIONS = Table(
    "Each condition's mean length, the share of its replies that reach the token cap, and their "
    "median ratio of unique tokens. A reply under 0.5 is degenerate, and so is a condition in "
    "which most are.",
    key=tuple(CONDITION),
    columns={
        **CONDITION,
        "n": INTEGER,
        "tokens": Nullable(NUMBER),
        "share_at_cap": NUMBER,
        "unique_ratio": Nullable(NUMBER),
        "share_degenerate": NUMBER,
        "degenerate": FLAG,
    },
)


def by_condition(generations: pd.DataFrame) -> pd.DataFrame:
    """Summarise the length and the degeneration of each condition's replies."""
    return summarise_degeneration(generations, list(CONDITION))


def non_degenerate_alphas(generations: pd.DataFrame) -> dict[str, list[float]]:
    """List each arm's nonzero α that do not degenerate in one model, ascending."""
    own = by_condition(_along_arms(generations))
    return {
        arm: sorted(rows.alpha[~rows.degenerate]) for arm, rows in own.groupby("arm", sort=False)
    }


def at_evaluation_alpha(generations: pd.DataFrame) -> pd.DataFrame:
    """Keep one model's steered replies, random ones too, at their arm's evaluation α."""
    usable = non_degenerate_alphas(generations)
    alphas = {arm: evaluation_alpha(strengths) for arm, strengths in usable.items()}
    steered = generations[generations.intervention == "steer"]
    return steered[steered.alpha == steered.arm.map(alphas)]


def repeated_arms(generations: pd.DataFrame) -> dict[str, str]:
    """Map each raw peak that lies at its facet's residualised peak to the arm that it repeats."""
    layers = _along_arms(generations).groupby("arm").layer.first()
    return {
        name: main
        for name, arm in arms_named(layers.index).items()
        if arm.peak == "raw" and layers[name] == layers[main := Arm(arm.facet).name]
    }


def _along_arms(generations: pd.DataFrame) -> pd.DataFrame:
    return generations[(generations.intervention == "steer") & (generations.kind == CONCEPT)]
