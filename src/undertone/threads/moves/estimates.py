"""Estimates each move's effect and prevalence, and checks the labeller against people."""

import math

import numpy as np
import pandas as pd

from undertone.annotation.controls import MIN_PER_GROUP
from undertone.report.verdict import control_result
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.weighted import weighted_auc_within
from undertone.threads.causal.effects import ALL
from undertone.threads.causal.observational import EffectEstimator
from undertone.threads.moves.correction import corrected_rows, prevalence_columns
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.reading import HumanLabels
from undertone.threads.moves.tables import (
    CORRECTED,
    EXCESS,
    HUMAN_ONLY,
    LABEL_CHECKS,
    MOVE_EFFECTS,
)

DRAWS = 200  # of the plain difference, as each takes memory for every thread


def move_effects(
    measured: Measurements, human: HumanLabels | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Estimate every move's effect, by each estimator.

    Args:
        measured: The posts, their moves and their outcome.
        human: People's labels for a sample of the posts, if there are any.
        rng: Draws the folds and the resamples.

    Returns:
        The rows of `MOVE_EFFECTS`.
    """
    design = measured.design
    table = EffectEstimator(design, Bootstrap(rng, DRAWS)).table(measured.moves)
    has_events = design.units.event.nunique() > 1
    rows = table[(table.subgroup == ALL) | has_events].to_dict("records")
    excess = EffectEstimator(measured.excess_design, Bootstrap(rng, DRAWS))
    found = excess.table(measured.moves, ["aipw"]).assign(estimator=EXCESS)
    rows += found[found.subgroup == ALL].to_dict("records")
    for row in rows:
        if (row["estimator"], row["subgroup"]) == ("aipw", ALL):
            values = measured.values[row["tag"]]
            used = values.notna() & design.units.later.notna()
            share = _plain_share(values, design.units.thread, rng)
            row |= {"threads": design.units.thread[used].nunique()} | prevalence_columns(share)
    if human is not None:
        rows += [
            row for move in measured.moves for row in corrected_rows(measured, human, move, rng)
        ]
    counts = dict.fromkeys(["threads", "trimmed", "trimmed_tagged"], "Int64")
    return pd.DataFrame(rows, columns=list(MOVE_EFFECTS.columns)).astype(counts)


def label_checks(
    measured: Measurements, human: HumanLabels | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Compare the model's labels with people's.

    Args:
        measured: The posts, with the model's labels.
        human: People's labels for a sample of them, if there are any.
        rng: Resamples the threads.

    Returns:
        The rows of `LABEL_CHECKS`. A post counts for as many as it was drawn from.
    """
    if human is None:
        return pd.DataFrame(columns=list(LABEL_CHECKS.columns))
    rows, chance = [], human.probability
    for name, true in human.values.items():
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
    shown = effects.estimator.isin(["aipw", "aipw_adjusted", CORRECTED, HUMAN_ONLY]) & (
        effects.subgroup == ALL
    )
    return effects[shown].sort_values("tag", kind="stable")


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


def _plain_share(values: pd.Series, threads: pd.Series, rng: np.random.Generator) -> Estimate:
    known = values.notna()
    return Bootstrap(rng, DRAWS).mean(values[known], threads[known])
