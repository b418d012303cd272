"""Estimates every contrast, with its interval, its tests and its size."""

import math
from itertools import chain
from typing import Any

import pandas as pd

from undertone.empathy.analysis.by_prompt import ByPrompt
from undertone.empathy.analysis.contrasts import Contrast, ablation_contrasts, steering_contrasts
from undertone.empathy.analysis.controls import control_results, natural_gap
from undertone.empathy.arms import arms_named, facets_by_arm
from undertone.empathy.conditions import non_degenerate_alphas
from undertone.empathy.instruments import fully_scored, scale_of
from undertone.empathy.settings import CLASSIFIER
from undertone.report.verdict import Control
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.paired import change_at_no_shift, detectable_dz, sign_flip_p, wilcoxon_p

CEILING = 0.05  # of the scale, from its top: fractional scores never quite reach it
PRACTICAL = 1 / 6  # of the scale: one point of a judge's seven


def effects(
    scores: pd.DataFrame, generations: pd.DataFrame, controls: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Estimate every steering and ablation contrast.

    Args:
        scores: The rows of `SCORES`. An instrument that saw only a sample gives no effects.
        generations: The rows of `GENERATIONS`.
        controls: The rows of `CONTROLS`.
        bootstrap: Resamples the prompts, and draws the sign flips.

    Returns:
        The rows of `EFFECTS`.
    """
    rows, first_model = [], generations.model.iloc[0]
    for model, instrument, replies in fully_scored(scores, generations):
        usable = non_degenerate_alphas(replies)
        arms = arms_named(usable).values()
        for facet in scores.facet.unique():
            passed = control_results(controls, model, instrument, facet).coarse == Control.PASSED
            # A gap that failed its control is noise, and a share of it would mean nothing.
            gap = natural_gap(controls, model, instrument, facet) if passed else math.nan
            at_ceiling = share_at_ceiling(ByPrompt(replies, facet).unsteered(), instrument)
            steering = (steering_contrasts(replies, facet, arm, usable) for arm in arms)
            for contrast in chain(*steering, ablation_contrasts(replies, facet)):
                names = {"model": model, "instrument": instrument, "facet": facet}
                tier = _tier(model == first_model, instrument, facet, contrast)
                row = _measure(contrast, bootstrap)
                size = {"gap_share": row["value"] / gap, "at_ceiling": at_ceiling}
                rows.append(names | row | size | {"tier": tier})
    return pd.DataFrame(rows)


def _measure(contrast: Contrast, bootstrap: Bootstrap) -> dict[str, Any]:
    """Estimate a contrast. A length-controlled one is no paired difference, so has no tests."""
    read = contrast.differences.dropna()
    names = {"arm": contrast.arm.name, "contrast": contrast.name}
    row = names | {"alpha": contrast.alpha, "n": len(read)}
    if contrast.lengths is not None:
        lengths = contrast.lengths[read.index]
        return row | bootstrap.statistic(change_at_no_shift, read, lengths)._asdict()
    spread = read.std()
    return row | {
        **bootstrap.mean(read)._asdict(),
        "p_permutation": sign_flip_p(read.to_numpy(), bootstrap.rng),
        "p_wilcoxon": wilcoxon_p(read.to_numpy()),
        "p_trend": contrast.p_trend,
        "dz": read.mean() / spread if spread else math.nan,
        "detectable": detectable_dz(len(read)) * spread,
    }


def share_at_ceiling(scores: pd.Series, instrument: str) -> float:
    """Return the share of `scores` in the top twentieth of the scale of `instrument`."""
    low, high = scale_of(instrument)
    return float((scores.dropna() >= high - CEILING * (high - low)).mean())


def steering_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `STEERING`: each arm's effect on its own facet in the effects `table`."""
    own = table[table.facet == table.arm.map(facets_by_arm(table.arm))].set_index(
        ["model", "instrument", "arm"]
    )
    change = own[own.contrast == "change"]
    tests = ["change", "over_random", "over_random_equal_norm", "over_other_score"]
    least = own.ci_low[own.contrast.isin(tests)].groupby(level=own.index.names).min(skipna=False)
    spans = [high - low for low, high in map(scale_of, change.index.get_level_values("instrument"))]
    large = change.value.abs() / spans >= PRACTICAL
    return change.assign(
        after_length=own.value[own.contrast == "after_length"],
        practical=large.astype("boolean").mask(change.value.isna()),
        specific=(least > 0).astype("boolean").mask(least.isna()),
    ).reset_index()


def _tier(first_model: bool, instrument: str, facet: str, contrast: Contrast) -> str:
    if not contrast.arm.is_main:
        return "exploratory"
    steers = "ablation" not in contrast.name
    is_resonance = contrast.arm.facet == facet == "resonance"
    is_primary = first_model and instrument == CLASSIFIER and steers and is_resonance
    return "primary" if is_primary else "secondary"
