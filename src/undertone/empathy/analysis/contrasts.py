"""The paired comparisons of the study, each as a difference for every prompt."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from undertone.empathy.analysis.by_prompt import ByPrompt
from undertone.empathy.arms import Arm, arms_named
from undertone.empathy.facets import OTHER_FACET, RANDOM, RANDOM_EQUAL_NORM
from undertone.stats.paired import page_trend_p
from undertone.steering.degeneration import evaluation_alpha


@dataclass(frozen=True)
class Contrast:
    """One paired comparison.

    Attributes:
        arm: The arm whose effect it is.
        name: What the `contrast` column calls it.
        alpha: The strength at which it is taken. It is NaN for an ablation, or if all degenerate.
        differences: A difference of scores for each prompt.
        lengths: The same differences in tokens. If given, the estimate is what they leave
            unexplained.
        p_trend: For the trend, the p of Page's test.
    """

    arm: Arm
    name: str
    alpha: float
    differences: pd.Series
    lengths: pd.Series | None = None
    p_trend: float = math.nan


def steering_contrasts(
    replies: pd.DataFrame, facet: str, arm: Arm, usable: Mapping[str, list[float]]
) -> Iterator[Contrast]:
    """Compare how an arm moves a score, at its largest non-degenerate α.

    Args:
        replies: One model's replies, with a column of scores for each facet.
        facet: The facet whose score is compared.
        arm: The arm that steers.
        usable: Each arm's non-degenerate strengths, by its name.

    Yields:
        The change; that of each kind of random direction, and the lead over it; the change after
        the length control and over the full span; the trend; and, with two facets, the leads over
        the other facet's score and direction.
    """
    score, alpha = ByPrompt(replies, facet), evaluation_alpha(usable[arm.name])
    change = score.change(arm.name, alpha)
    yield Contrast(arm, "change", alpha, change)
    for kind in (RANDOM, RANDOM_EQUAL_NORM):
        random = score.change(arm.name, alpha, kind)
        yield Contrast(arm, kind, alpha, random)
        yield Contrast(arm, f"over_{kind}", alpha, change - random)
    longer = ByPrompt(replies, "tokens").change(arm.name, alpha)
    yield Contrast(arm, "after_length", alpha, change, lengths=longer)
    yield Contrast(
        arm, "full_span", alpha, change - score.change(arm.name, min([0.0, *usable[arm.name]]))
    )

    curve = score.curve(arm.name, usable[arm.name])
    trend = prompt_slopes(curve) * alpha  # the change that it implies, so that the margin applies
    yield Contrast(arm, "trend", alpha, trend, p_trend=page_trend_p(curve.to_numpy()))

    if facet not in OTHER_FACET:
        return
    other_score = ByPrompt(replies, OTHER_FACET[facet]).change(arm.name, alpha)
    yield Contrast(arm, "over_other_score", alpha, change - other_score)
    rival = arm.counterpart.name
    shared = evaluation_alpha(
        [strength for strength in usable[arm.name] if strength in usable[rival]]
    )
    lead = score.steered(arm.name, shared) - score.steered(rival, shared)
    yield Contrast(arm, "over_other_direction", shared, lead)


def ablation_contrasts(replies: pd.DataFrame, facet: str) -> Iterator[Contrast]:
    """Yield each main arm's drop in the `facet` score of `replies`, raw and length-controlled."""
    score, length = ByPrompt(replies, facet), ByPrompt(replies, "tokens")
    for arm in (arm for arm in arms_named(replies.arm).values() if arm.is_main):
        drop, shorter = score.drop(arm.name), length.drop(arm.name)
        yield Contrast(arm, "ablation_drop", math.nan, drop)
        yield Contrast(arm, "ablation_drop_after_length", math.nan, drop, lengths=shorter)


def prompt_slopes(curve: pd.DataFrame) -> pd.Series:
    """Return each prompt's least-squares slope of score on α in `curve`, skipping its nulls."""
    alphas = (curve * 0).add(curve.columns.to_series())
    centred = alphas.sub(alphas.mean(axis=1), axis=0)
    return (centred * curve).sum(axis=1) / (centred**2).sum(axis=1)
