"""Can an instrument see a difference, does a decoy fool it, and do the instruments agree?

An instrument that reads the client's message could pass the coarse control from that alone, so the
fine control holds the message fixed.
"""

from itertools import combinations, product

import numpy as np
import pandas as pd

from undertone.annotation.controls import control_auc, paired_auc
from undertone.papers.empathy.design import DECOYS
from undertone.papers.empathy.instruments import scale_of
from undertone.report.verdict import CHANCE_AUC, Control, ControlResults, control_result
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.association import interval_alpha, spearman_rho
from undertone.stats.bootstrap import Bootstrap

GROUP = ["model", "instrument", "facet"]
PAIRED_CONTROLS = ("fine", "matched")
DECOY_TIE = 0.05  # of the scale: a decoy that scores this near to the real reply ties with it

CONTROLS = Table(
    "Each instrument's positive and negative controls. The value is an AUC, and the gap the "
    "difference of the mean scores; the coarse control's is the natural gap. Only that control has "
    "a model.",
    key=("model", "instrument", "facet", "control"),
    columns={
        "model": Nullable(TEXT),
        "instrument": TEXT,
        "facet": TEXT,
        "control": TEXT,
        "n": INTEGER,
        **ESTIMATE,
        "gap": Nullable(NUMBER),
        "result": TEXT,
    },
)
AGREEMENT = Table(
    "Krippendorff's interval α between two instruments, with a 95% interval over prompts. It is 0 "
    "at chance, and falls when one instrument scores higher throughout; Spearman's rho compares "
    "only their order.",
    key=("model", "facet", "first", "second"),
    columns={
        **dict.fromkeys(["model", "facet", "first", "second"], TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "spearman": Nullable(NUMBER),
    },
)


def coarse_control(
    scores: pd.DataFrame, generations: pd.DataFrame, prompts: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Test whether scores tell the replies to emotional prompts from those to neutral ones."""
    unsteered = generations[generations.intervention == "none"]
    replies = scores.merge(unsteered, on="generation_id").merge(prompts, on="prompt_id")
    rows = []
    for group, scored in replies.groupby(GROUP, sort=False):
        read = scored.dropna(subset="score")
        auc = control_auc(read.score, read.emotional, bootstrap)
        gap = read.score[read.emotional].mean() - read.score[~read.emotional].mean()
        rows.append((*group, "coarse", len(read), *auc, gap, control_result(auc)))
    return pd.DataFrame(rows, columns=list(CONTROLS.columns))


def fine_controls(pair_scores: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Test whether the high reply of each control pair outscores the low one.

    These rest on no steered model. In a negative control the low reply is a decoy, and must score
    clearly lower.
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
    return pd.DataFrame(rows, columns=list(CONTROLS.columns))


def control_results(
    controls: pd.DataFrame, model: str, instrument: str, facet: str
) -> ControlResults:
    """Look up an instrument's coarse and fine result. The latter fails with the matched pairs'."""
    results = _by_control(controls, model, instrument, facet).result.map(Control)
    fine = Control.FAILED if results["matched"] == Control.FAILED else results["fine"]
    return ControlResults(results["coarse"], fine)


def overall_result(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> Control:
    """Give the coarse control's result, or `failed` if the instrument is `misleading`."""
    coarse = control_results(controls, model, instrument, facet).coarse
    is_misled = misleading(controls, model, instrument, facet)
    return Control.FAILED if coarse == Control.PASSED and is_misled else coarse


def misleading(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> str:
    """Say why a change in an instrument's score may be no change in the facet, or else ""."""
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
    """Look up how much higher replies to emotional prompts score than those to neutral ones.

    That is the yardstick for an effect of steering.
    """
    return float(_by_control(controls, model, instrument, facet).gap["coarse"])


def _by_control(controls: pd.DataFrame, model: str, instrument: str, facet: str) -> pd.DataFrame:
    rows = controls[(controls.instrument == instrument) & (controls.facet == facet)]
    return rows[rows.model.isna() | (rows.model == model)].set_index("control")


def agreement(
    scores: pd.DataFrame, generations: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Compare each two instruments on the distinct replies that both scored, from 0 to 1."""
    rows = []
    replies = scores.merge(generations, on="generation_id")
    for (model, facet), scored in replies.groupby(["model", "facet"], sort=False):
        by_text = scored.pivot_table("score", ["prompt_id", "text"], "instrument", "first")
        for pair in combinations(scores.instrument.unique(), 2):
            both = by_text.reindex(columns=pair).dropna()
            low, high = np.transpose([scale_of(instrument) for instrument in pair])
            shares = (both.to_numpy(float) - low) / (high - low)
            prompts = both.index.get_level_values("prompt_id")
            alpha = bootstrap.statistic(interval_alpha, shares, clusters=prompts)
            rows.append((model, facet, *pair, len(both), *alpha, spearman_rho(*shares.T)))
    return pd.DataFrame(rows, columns=list(AGREEMENT.columns))
