"""The paired comparisons of the study, each as a difference for every prompt."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from undertone.empathy.analysis.by_prompt import ByPrompt
from undertone.empathy.degeneration import reading_alpha
from undertone.empathy.facets import OTHER_FACET, RANDOM, RANDOM_EQUAL_NORM, counterpart, is_main
from undertone.stats.paired import page_trend_p


@dataclass(frozen=True)
class Contrast:
    """With `lengths`, the differences in tokens, the estimate is what those leave unexplained."""

    arm: str
    name: str
    alpha: float
    differences: pd.Series
    lengths: pd.Series | None = None
    p_trend: float = math.nan


def steering_contrasts(
    replies: pd.DataFrame, facet: str, arm: str, sound: Mapping[str, list[float]]
) -> Iterator[Contrast]:
    """How an arm moves the score of `facet`, at the largest strength that does not degenerate."""
    score, alpha = ByPrompt(replies, facet), reading_alpha(sound[arm])
    change = score.change(arm, alpha)
    yield Contrast(arm, "change", alpha, change)
    for kind in (RANDOM, RANDOM_EQUAL_NORM):
        random = score.change(arm, alpha, kind)
        yield Contrast(arm, kind, alpha, random)
        yield Contrast(arm, f"over_{kind}", alpha, change - random)
    longer = ByPrompt(replies, "tokens").change(arm, alpha)
    yield Contrast(arm, "after_length", alpha, change, lengths=longer)
    yield Contrast(arm, "full_span", alpha, change - score.change(arm, min([0.0, *sound[arm]])))

    curve = score.curve(arm, sound[arm])
    trend = prompt_slopes(curve) * alpha  # the change that it implies, so that the margin applies
    yield Contrast(arm, "trend", alpha, trend, p_trend=page_trend_p(curve.to_numpy()))

    if facet not in OTHER_FACET:
        return
    other_score = ByPrompt(replies, OTHER_FACET[facet]).change(arm, alpha)
    yield Contrast(arm, "over_other_score", alpha, change - other_score)
    rival = counterpart(arm)
    shared = reading_alpha([strength for strength in sound[arm] if strength in sound[rival]])
    lead = score.steered(arm, shared) - score.steered(rival, shared)
    yield Contrast(arm, "over_other_direction", shared, lead)


def ablation_contrasts(replies: pd.DataFrame, facet: str) -> Iterator[Contrast]:
    for arm in filter(is_main, replies.arm.dropna().unique()):
        drop, shorter = ByPrompt(replies, facet).drop(arm), ByPrompt(replies, "tokens").drop(arm)
        yield Contrast(arm, "ablation_drop", math.nan, drop)
        yield Contrast(arm, "ablation_drop_after_length", math.nan, drop, lengths=shorter)


def prompt_slopes(curve: pd.DataFrame) -> pd.Series:
    """Each prompt's least-squares slope of score on α, over the strengths that it has one at."""
    alphas = (curve * 0).add(curve.columns.to_series())
    centred = alphas.sub(alphas.mean(axis=1), axis=0)
    return (centred * curve).sum(axis=1) / (centred**2).sum(axis=1)
