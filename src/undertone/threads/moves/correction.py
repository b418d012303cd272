"""Corrects a move's prevalence, its effect and the effect's controls with people's labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from undertone.stats.correction import Sample
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.threads.causal.effects import ALL
from undertone.threads.causal.outcomes import later_counts
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.reading import HumanLabels
from undertone.threads.moves.tables import (
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    CORRECTED_EXCESS,
    HUMAN_ONLY,
    PREVALENCE,
)

# Each post's true outcome where that is known, what predicts it, and the chance that it is known.
_Outcome = tuple[np.ndarray, np.ndarray, np.ndarray]


def corrected_rows(
    measured: Measurements, human: HumanLabels, move: str, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Estimate a move's effect and prevalence with people's labels.

    Args:
        measured: The posts, with the model's labels.
        human: People's labels for a sample of them.
        move: The move.
        rng: Draws the folds.

    Yields:
        Rows of `MOVE_EFFECTS`. There are none if people labelled neither the move nor the outcome.
        The negative control is corrected only in the move, as nobody labelled the earlier posts.
    """
    if not {move, measured.outcome} & set(human.values):
        return
    design, said = measured.design, measured.values[move]
    treated = human.values.get(move, said).to_numpy(float)
    cues = np.column_stack([said, measured.confidence.get(move, said)])
    chance = np.ones(len(said)) if human.probability is None else human.probability.to_numpy(float)
    threads, before = design.units.thread.to_numpy(), design.before.to_numpy()

    def sample_of(
        features: np.ndarray, true: np.ndarray, drawn: np.ndarray
    ) -> tuple[np.ndarray, Sample]:
        rows = ~np.isnan(features).any(axis=1)
        return rows, Sample.of(~np.isnan(true + drawn)[rows], drawn[rows], threads[rows], rng)

    def row(name: str, outcome: _Outcome, covariates: np.ndarray) -> dict[str, Any]:
        values, outcome_cues, of_outcome = outcome
        # The model's errors may follow the context and the outcome, so both help to predict them.
        features = np.column_stack([cues, outcome_cues, covariates])
        rows, sample = sample_of(features, treated + values, chance * of_outcome)
        given = treated[rows], values[rows], covariates[rows]
        effect = sample.effect(*given, None if name == HUMAN_ONLY else features[rows])
        found = dict(zip(("ate", "ci_low", "ci_high"), effect, strict=True))
        size = {"n": sample.known.sum(), "threads": sample.known_clusters}
        return (
            {"tag": move, "estimator": name, "k": design.k, "split": ALL, "subgroup": ALL}
            | found
            | size
        )

    later = _later(measured, human)
    rows, sample = sample_of(cues, treated, chance)
    for name, features in {CORRECTED: cues[rows], HUMAN_ONLY: None}.items():
        share = sample.mean(treated[rows], features) if move in human.values else UNKNOWN
        yield row(name, later, before) | prevalence_columns(share)
    yield row(CORRECTED_ADJUSTED, later, np.hstack([before, design.own.drop(columns=move)]))
    earlier = design.units.earlier.where(design.units.later.notna()).to_numpy()
    excess = later[0] - earlier, np.column_stack([later[1], earlier]), later[2]
    yield row(CORRECTED_EXCESS, excess, measured.excess_design.before.to_numpy())
    if move in human.values:
        yield row(CORRECTED_CONTROL, (earlier, earlier, np.ones(len(earlier))), before)


def prevalence_columns(estimate: Estimate) -> dict[str, float]:
    """Return the columns of `MOVE_EFFECTS` that hold the prevalence `estimate`."""
    return dict(zip(PREVALENCE, np.clip(estimate, 0, 1), strict=True))


def _later(measured: Measurements, human: HumanLabels) -> _Outcome:
    said = measured.design.units.later.to_numpy()
    confidence = measured.confidence.get(measured.outcome, pd.Series(measured.outcomes))
    cues = np.column_stack([said, measured.measured(confidence.to_numpy(float))])
    if measured.outcome not in human.values:
        return said, cues, np.ones(len(said))
    true, chance = human.values[measured.outcome].to_numpy(float), np.ones(len(said))
    if human.probability is None and measured.reach:
        # In a simple random sample, a post with more replies is likelier to have one labelled.
        replies = later_counts(measured.posts, measured.outcomes, measured.reach)
        chance = np.where(replies, 1 - np.isnan(true).mean() ** replies, np.nan)
    return measured.measured(true), cues, chance
