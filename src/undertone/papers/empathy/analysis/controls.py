"""Controls: can an instrument see a difference that is there, and is a decoy enough to fool it?"""

from itertools import product

import pandas as pd

from undertone.annotation.controls import control_auc, paired_auc
from undertone.papers.empathy.facets import DECOYS, FACETS
from undertone.papers.empathy.instruments import scale_of
from undertone.report.verdict import CHANCE_AUC, Control, ControlResults, control_result
from undertone.stats.bootstrap import Bootstrap

GROUP = ["model", "instrument", "facet"]
PAIRED_CONTROLS = ("fine", "matched")
DECOY_TIE = 0.05  # of the scale: a decoy that scores this near to the real reply ties with it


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
    In a negative control the low reply is a decoy, and must score clearly lower.

    Args:
        pair_scores: The rows of `PAIR_SCORES`.
        bootstrap: Resamples the pairs.

    Returns:
        A row of `CONTROLS` for each instrument, facet and kind of pair.
    """
    rows, kinds = [], dict.fromkeys([*pair_scores.control, *PAIRED_CONTROLS])
    names = ["instrument", "facet", "control"]
    sides = pair_scores.pivot(index=[*names, "pair"], columns="high", values="score")
    found = dict(list((sides[True] - sides[False]).dropna().groupby(names)))
    for key in product(pair_scores.instrument.unique(), pair_scores.facet.unique(), kinds):
        gaps, (low, high) = found.get(key, pd.Series(dtype=float)), scale_of(key[0])
        tie = DECOY_TIE * (high - low) if key[2] in DECOYS else 0
        auc = paired_auc(gaps.mask(gaps.abs() <= tie, 0), bootstrap)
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


def overall_result(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> Control:
    """Say whether a change in an instrument's score counts, as a verdict of `holds` requires.

    Args:
        controls: The rows of `CONTROLS`.
        model: The steered model's name.
        instrument: The instrument's name.
        facet: The facet that it scores. A user's concept has no negative controls.

    Returns:
        The coarse control's result, or `failed` if that passed and the instrument is `misleading`.
    """
    coarse = control_results(controls, model, instrument, facet).coarse
    is_misled = facet in FACETS and misleading(controls, model, instrument, facet)
    return Control.FAILED if coarse == Control.PASSED and is_misled else coarse


def misleading(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> str:
    """Say why a change in an instrument's score may be no change in the facet.

    Args:
        controls: The rows of `CONTROLS`.
        model: The steered model's name.
        instrument: The instrument's name.
        facet: The facet that it scores.

    Returns:
        A sentence for each paired control on which it prefers the low reply, and for each negative
        control that it did not pass. It is "" if there is none.
    """
    rows = _by_control(controls, model, instrument, facet)
    sentences = [
        f"The instrument is inverted on its {name} control (AUC {rows.value[name]:.2f})."
        for name in PAIRED_CONTROLS
        if rows.value[name] < CHANCE_AUC
    ]
    for name, decoy in DECOYS.items():
        if (result := rows.result.get(name, Control.NOT_RUN)) == Control.FAILED:
            sentences.append(f"The instrument is fooled by {decoy} (AUC {rows.value[name]:.2f}).")
        elif result == Control.NOT_RUN:
            sentences.append(f"The instrument's negative control with {decoy} was not run.")
    return " ".join(sentences)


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
