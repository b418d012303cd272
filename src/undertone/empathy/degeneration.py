"""Where steering breaks the text, and so at which strength an arm can be read."""

import math

import pandas as pd

from undertone.empathy.facets import CONCEPT
from undertone.status import Status

MIN_UNIQUE_RATIO = 0.5
CONDITION = ["model", "intervention", "arm", "kind", "direction", "alpha"]


def unique_ratio(tokens: list[int]) -> float:
    return len(set(tokens)) / len(tokens) if tokens else math.nan


def by_condition(generations: pd.DataFrame) -> pd.DataFrame:
    """A condition is degenerate when most of its replies are. An empty or null reply is."""
    replies = generations.assign(
        at_cap=generations.status == Status.TRUNCATED,
        broken=~(generations.unique_ratio >= MIN_UNIQUE_RATIO),
    )
    table = replies.groupby(CONDITION, dropna=False, sort=False, as_index=False).agg(
        n=("prompt_id", "size"),
        tokens=("tokens", "mean"),
        share_at_cap=("at_cap", "mean"),
        unique_ratio=("unique_ratio", "median"),
        share_degenerate=("broken", "mean"),
    )
    return table.assign(degenerate=table.share_degenerate > 0.5)


def sound_alphas(generations: pd.DataFrame) -> dict[str, list[float]]:
    """For each arm of one model, the strengths other than 0 that do not degenerate, ascending."""
    table = by_condition(generations)
    own = table[(table.intervention == "steer") & (table.kind == CONCEPT)]
    return {
        arm: sorted(rows.alpha[~rows.degenerate]) for arm, rows in own.groupby("arm", sort=False)
    }


def reading_alpha(sound: list[float]) -> float:
    """The largest sound strength above 0. With none it is NaN, which no reply has."""
    return max((alpha for alpha in sound if alpha > 0), default=math.nan)


def at_reading_alpha(generations: pd.DataFrame) -> pd.DataFrame:
    """One model's steered replies, random ones too, at the strength that their arm is read at."""
    alphas = {arm: reading_alpha(sound) for arm, sound in sound_alphas(generations).items()}
    return generations[generations.alpha == generations.arm.map(alphas)]
