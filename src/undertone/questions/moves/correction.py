"""Corrects a move's prevalence, its effect and the effect's controls with people's labels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from undertone.inputs.posts.values import HumanLabels
from undertone.questions.moves.comparison import Comparison
from undertone.questions.moves.outcomes import later_counts
from undertone.questions.moves.tables import (
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    CORRECTED_EXCESS,
    HUMAN_ONLY,
    effect_row,
    prevalence_columns,
)
from undertone.stats.confounders import Confounders
from undertone.stats.correction import Sample
from undertone.stats.estimate import UNKNOWN


class _Variable(NamedTuple):
    """Each post's true value where that is known, what predicts it, and the chance that it is."""

    true: np.ndarray
    cues: np.ndarray
    chance: np.ndarray


def corrected_rows(
    comparison: Comparison, move: str, rng: np.random.Generator, controls: bool
) -> Iterator[dict[str, Any]]:
    """Estimate a move's effect and prevalence with people's labels.

    Args:
        comparison: The posts, with the model's labels and any by people.
        move: The move.
        rng: Draws the folds.
        controls: Whether to estimate the controls, in place of the effect and the prevalence.

    Yields:
        Rows of `MOVE_EFFECTS`. There are none if people labelled neither the move nor the outcome.
        The negative control is corrected only in the move, as nobody labelled the earlier posts.
    """
    measured, design = comparison.measured, comparison.design
    if (human := measured.human) is None or not {move, measured.outcome} & set(human.values):
        return
    said, always = measured.values[move], np.ones(len(design.units))
    made = _Variable(
        human.values.get(move, said).to_numpy(float),
        np.column_stack([said, measured.confidence.get(move, said)]),
        always if human.probability is None else human.probability.to_numpy(float),
    )

    def sample_of(*variables: _Variable) -> tuple[np.ndarray, Sample]:
        rows = ~np.isnan(np.column_stack([each.cues for each in variables])).any(axis=1)
        chance = np.prod([each.chance for each in variables], axis=0)
        known = ~np.isnan(sum(each.true for each in variables) + chance)
        threads, authors = comparison.groupings(rows)
        return rows, Sample.of(known[rows], chance[rows], threads, rng, authors)

    def row(
        name: str, outcome: _Variable, covariates: pd.DataFrame, further: Confounders
    ) -> dict[str, Any]:
        rows, sample = sample_of(made, outcome)
        # The model's errors may follow the context and the outcome, so both help to predict them.
        cues = None if name == HUMAN_ONLY else np.column_stack([made.cues, outcome.cues])[rows]
        treated, values = made.true[rows], outcome.true[rows]
        effect = sample.effect(
            treated, values, covariates.to_numpy()[rows], cues, further.take(rows)
        )
        level = np.nan
        if name in (CORRECTED, HUMAN_ONLY) and not np.isnan(effect.value):
            level = sample.mean(values - effect.value * treated, cues).value
        found = effect_row(move, name, design.k, effect, sample.known.sum())
        return found | {"threads": sample.known_clusters, "baseline": level}

    later, further = _later(comparison, human), design.further[move]
    if not controls:
        rows, sample = sample_of(made)
        for name, cues in {CORRECTED: made.cues[rows], HUMAN_ONLY: None}.items():
            share = sample.mean(made.true[rows], cues) if move in human.values else UNKNOWN
            yield row(name, later, design.before, further) | prevalence_columns(share)
        return
    own = design.before.join(design.own.drop(columns=move))
    yield row(CORRECTED_ADJUSTED, later, own, comparison.adjusted_design.further[move])
    earlier = design.units.earlier.where(design.units.later.notna()).to_numpy()
    excess = _Variable(later.true - earlier, np.c_[later.cues, earlier], later.chance)
    excess_design = comparison.excess_design
    yield row(CORRECTED_EXCESS, excess, excess_design.before, excess_design.further[move])
    if move in human.values:
        control = _Variable(earlier, earlier, always)
        further = comparison.control_design.further[move]
        yield row(CORRECTED_CONTROL, control, design.before, further)


def _later(comparison: Comparison, human: HumanLabels) -> _Variable:
    measured, said = comparison.measured, comparison.design.units.later.to_numpy()
    confidence = measured.confidence.get(measured.outcome, comparison.scaled(measured.outcomes))
    cues, chance = np.c_[said, measured.measured(np.asarray(confidence, float))], np.ones(len(said))
    if measured.outcome not in human.values:
        return _Variable(said, cues, chance)
    true = comparison.scaled(human.values[measured.outcome].to_numpy(float))
    if human.probability is None and measured.reach:
        # In a simple random sample, a post with more replies is likelier to have one labelled.
        replies = later_counts(measured.posts, measured.outcomes, measured.reach)
        chance = np.where(replies, 1 - np.isnan(true).mean() ** replies, np.nan)
    return _Variable(measured.measured(true), cues, chance)
