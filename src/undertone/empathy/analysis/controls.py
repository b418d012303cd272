"""Positive controls: can an instrument see a difference that is known to be there?"""

from itertools import product

import pandas as pd

from undertone.annotation.controls import control_auc, paired_auc
from undertone.report.verdict import Control, ControlResults, control_result
from undertone.stats.bootstrap import Bootstrap

GROUP = ["model", "instrument", "facet"]
PAIRED_CONTROLS = ("fine", "matched")


def coarse_control(
    scores: pd.DataFrame, generations: pd.DataFrame, prompts: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Test whether scores tell unsteered replies to emotional prompts from those to neutral ones.

    Args:
        scores: The rows of `SCORES`.
        generations: The rows of `GENERATIONS`.
        prompts: The rows of `PROMPTS`. A user's prompts are of neither kind, and are skipped.
        bootstrap: Draws the resamples.

    Returns:
        A row of `CONTROLS` for each model, instrument and facet.
    """
    unsteered = generations[generations.intervention == "none"]
    known = prompts.dropna(subset="emotional").astype({"emotional": bool})
    replies = scores.merge(unsteered, on="generation_id").merge(known, on="prompt_id")
    rows = []
    for group, scored in replies.groupby(GROUP, sort=False):
        read = scored.dropna(subset="score")
        auc = control_auc(read.score, read.emotional, bootstrap)
        gap = read.score[read.emotional].mean() - read.score[~read.emotional].mean()
        rows.append((*group, "coarse", len(read), *auc, gap, control_result(auc)))
    return _table(rows)


def fine_controls(pair_scores: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Test whether the high reply of each control pair outscores the low one.

    These rest on no steered model. A user's concept has its coarse control among the pairs too.

    Args:
        pair_scores: The rows of `PAIR_SCORES`.
        bootstrap: Resamples the pairs.

    Returns:
        A row of `CONTROLS` for each instrument, facet and kind of pair.
    """
    rows, kinds = [], dict.fromkeys([*pair_scores.control, *PAIRED_CONTROLS])
    for key in product(pair_scores.instrument.unique(), pair_scores.facet.unique(), kinds):
        scored = pair_scores[pair_scores[["instrument", "facet", "control"]].eq([*key]).all(axis=1)]
        high, low = (scored[scored.high == side].set_index("pair").score for side in (True, False))
        gaps = (high - low).dropna()
        auc = paired_auc(gaps, bootstrap)
        rows.append((None, *key, len(gaps), *auc, gaps.mean(), control_result(auc)))
    return _table(rows)


def control_results(
    controls: pd.DataFrame, model: str, instrument: str, facet: str
) -> ControlResults:
    """Look up which controls an instrument passed.

    Args:
        controls: The rows of `CONTROLS`.
        model: The steered model's name.
        instrument: The instrument's name.
        facet: The facet that it scores.

    Returns:
        The coarse and the fine result. The fine one is the written pairs', and also fails if the
        matched pairs' does.
    """
    results = _by_control(controls, model, instrument, facet).result.map(Control)
    fine = Control.FAILED if results["matched"] == Control.FAILED else results["fine"]
    return ControlResults(results["coarse"], fine)


def natural_gap(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> float:
    """Look up the natural gap, which is the yardstick for an effect of steering.

    Args:
        controls: The rows of `CONTROLS`.
        model: The steered model's name.
        instrument: The instrument's name.
        facet: The facet that it scores.

    Returns:
        The mean score of the model's replies to emotional prompts, minus that to neutral ones.
    """
    return float(_by_control(controls, model, instrument, facet).gap["coarse"])


def _by_control(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> pd.DataFrame:
    rows = controls[(controls.instrument == instrument) & (controls.facet == facet)]
    return rows[rows.model.isna() | (rows.model == model)].set_index("control")


def _table(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    columns = [*GROUP, "control", "n", "value", "ci_low", "ci_high", "gap", "result"]
    return pd.DataFrame(rows, columns=columns)
