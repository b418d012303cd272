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
    """Unsteered replies to emotional prompts against those to neutral ones."""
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
    """Within each pair, the high reply against the low one. These rest on no steered model.

    A user's own concept has its coarse control among the pairs too.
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
    """The fine control is the written pairs', and also fails if that of EPITOME's pairs does."""
    results = _by_control(controls, model, instrument, facet).result.map(Control)
    fine = Control.FAILED if results["matched"] == Control.FAILED else results["fine"]
    return ControlResults(results["coarse"], fine)


def natural_gap(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> float:
    """Between the scores of a model's replies to emotional and to neutral prompts."""
    return float(_by_control(controls, model, instrument, facet).gap["coarse"])


def _by_control(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> pd.DataFrame:
    rows = controls[(controls.instrument == instrument) & (controls.facet == facet)]
    return rows[rows.model.isna() | (rows.model == model)].set_index("control")


def _table(rows: list[tuple[object, ...]]) -> pd.DataFrame:
    columns = [*GROUP, "control", "n", "value", "ci_low", "ci_high", "gap", "result"]
    return pd.DataFrame(rows, columns=columns)
