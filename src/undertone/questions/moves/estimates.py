"""Estimates each move's effect and prevalence, and checks the labeller against people."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.controls import MIN_PER_GROUP
from undertone.papers.threads.causal.effects import ALL
from undertone.questions.moves.comparison import Comparison
from undertone.questions.moves.correction import corrected_rows
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.observational import NEGATIVE_CONTROL, EffectEstimator
from undertone.questions.moves.tables import (
    ASINH,
    CORRECTED,
    EXCESS,
    HUMAN_ONLY,
    LABEL_CHECKS,
    MOVE_EFFECTS,
    effect_row,
    prevalence_columns,
    rests_on_damped,
)
from undertone.report.verdict import control_result
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.clustered import clustered_slope
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.weighted import weighted_auc_within


def move_effects(compared: Sequence[Comparison], rng: np.random.Generator) -> pd.DataFrame:
    """Estimate every move's effect, by each estimator.

    Args:
        compared: The comparison on each scale. A move's controls are on that which decides.
        rng: Draws the folds.

    Returns:
        The rows of `MOVE_EFFECTS`.
    """

    def estimated(comparison: Comparison, move: str, controls: bool) -> list[dict[str, Any]]:
        return [
            row | {"estimator": comparison.name_of(row["estimator"])}
            for estimates in (_rows, corrected_rows)
            for row in estimates(comparison, move, rng, controls)
        ]

    rows = []
    for move in compared[0].measured.moves:
        effects = [row for comparison in compared for row in estimated(comparison, move, False)]
        rows += effects + estimated(compared[rests_on_damped(pd.DataFrame(effects))], move, True)
    counts = dict.fromkeys(["threads", "trimmed", "trimmed_tagged"], "Int64")
    return pd.DataFrame(rows, columns=list(MOVE_EFFECTS.columns)).astype(counts)


def label_checks(measured: Measurements, rng: np.random.Generator) -> pd.DataFrame:
    """Compare the model's labels with people's.

    Args:
        measured: The posts, with the model's labels and any by people.
        rng: Resamples the threads.

    Returns:
        The rows of `LABEL_CHECKS`. A post counts for as many as it was drawn from.
    """
    if measured.human is None:
        return pd.DataFrame(columns=list(LABEL_CHECKS.columns))
    rows, chance = [], measured.human.probability
    for name, true in measured.human.values.items():
        said = measured.values[name]
        known = true.notna() & said.notna()
        weights = pd.Series(1.0, true.index) if chance is None else (1 / chance).fillna(1)
        score = measured.confidence.get(name, said)
        w, is_true, is_said = (c[known].to_numpy(float) for c in (weights, true, said))
        shares = [w @ (is_true * is_said) / (w @ flags or math.nan) for flags in (is_said, is_true)]
        auc = _auc(
            score[known].to_numpy(float), is_true == 1, w, measured.posts.thread_id[known], rng
        )
        rows.append((name, known.sum(), *shares, *auc, control_result(auc).value))
    return pd.DataFrame(rows, columns=list(LABEL_CHECKS.columns))


def summary(effects: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `MOVE_SUMMARY`, from those of `effects`: naive beside corrected."""
    names = effects.estimator.str.removesuffix(ASINH)
    shown = names.isin(["aipw", "aipw_adjusted", CORRECTED, HUMAN_ONLY]) & (effects.subgroup == ALL)
    return effects[shown].sort_values("tag", kind="stable")


def _rows(
    comparison: Comparison, move: str, rng: np.random.Generator, controls: bool
) -> Iterator[dict[str, Any]]:
    design, rows = comparison.design, comparison.compared(move)
    labels, later = design.tags[move].to_numpy(), design.units.later.to_numpy()
    treated, outcome = labels[rows], later[rows]
    known, wanted = ~np.isnan(labels), {"aipw": (design, "aipw")}
    if controls:
        wanted = {
            "aipw_adjusted": (comparison.adjusted_design, "aipw_adjusted"),
            NEGATIVE_CONTROL: (comparison.control_design, NEGATIVE_CONTROL),
            EXCESS: (comparison.excess_design, "aipw"),
        }
    elif not comparison.damping:
        x, y = (each - pd.Series(each).mean() for each in (treated, outcome))
        plain = clustered_slope(x, y, comparison.groupings(rows))
        yield effect_row(move, "plain", design.k, plain, rows.sum())
    for name, (used, estimator) in wanted.items():
        table = EffectEstimator(used, Bootstrap(rng, 0)).table([move], [estimator])
        overall, *by_event = table.assign(estimator=name).to_dict("records")
        if name == "aipw":
            share = clustered_slope(
                np.ones(known.sum()), labels[known], comparison.groupings(known)
            )
            overall |= prevalence_columns(share) | {
                "threads": design.units.thread[rows].nunique(),
                "baseline": pd.Series(outcome - overall["ate"] * treated).mean(),
            }
        yield from [overall, *by_event * (len(by_event) > 1)]


def _auc(
    scores: np.ndarray,
    high: np.ndarray,
    weights: np.ndarray,
    threads: pd.Series,
    rng: np.random.Generator,
) -> Estimate:
    if min(high.sum(), (~high).sum()) < MIN_PER_GROUP:
        return UNKNOWN
    one = np.zeros(len(high))
    return Bootstrap(rng, 1000).weighted(
        lambda counts: [weighted_auc_within(scores, high, one, counts * weights)], threads
    )[0]
