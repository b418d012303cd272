"""Estimates each move's effect, controls and prevalence, with people's labels and without."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from undertone.progress import progress
from undertone.questions.moves.comparison import (
    ASINH,
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    CORRECTED_EXCESS,
    EXCESS,
    HUMAN_ONLY,
    Comparison,
)
from undertone.questions.moves.estimators import (
    ALL,
    EFFECT_COLUMNS,
    EFFECT_KEY,
    NEGATIVE_CONTROL,
    estimate_effects,
)
from undertone.questions.moves.measurements import HumanLabels, later_counts
from undertone.schema import INTEGER, NUMBER, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.clustered import clustered_slope
from undertone.stats.confounders import Confounders
from undertone.stats.correction import Sample
from undertone.stats.estimate import UNKNOWN, Estimate

EFFECT = ["ate", "ci_low", "ci_high"]
PREVALENCE = ["prevalence", "prevalence_low", "prevalence_high"]
MOVE_EFFECTS = Table(
    "Each move's effect on the outcome. `aipw` compares posts that are alike in what precedes "
    "them, their author, time and topic. `aipw_adjusted` takes their own other labels and length "
    "in place of the topic. `negative_control` is the effect on earlier posts, which should be 0. "
    "`excess` is the effect on the outcome less that of earlier posts, and `plain` is unadjusted. "
    "With people's labels, those that start with `corrected` repair the model's errors, and "
    "`human_only` uses theirs alone. "
    "One that ends in `_asinh` damps the extreme values of a heavy tail, as the controls do "
    "if it decides. `baseline` is the mean outcome without the move, and `prevalence` the share of "
    "posts with it.",
    key=EFFECT_KEY,
    columns={
        **EFFECT_COLUMNS,
        "threads": Nullable(INTEGER),
        **dict.fromkeys([*PREVALENCE, "baseline"], Nullable(NUMBER)),
    },
)
MOVE_SUMMARY = Table(
    "For each move and estimator: the share of all posts that make the move, and its effect over n "
    "posts, each with a 95% interval. `trimmed` posts had none to compare with. A hidden cause "
    "would have to explain the share `robustness` of both move and outcome, to bring the effect to "
    "0.",
    key=("tag", "estimator"),
    columns={
        name: MOVE_EFFECTS.columns[name]
        for name in ("tag", "estimator", *PREVALENCE, *EFFECT, "n", "trimmed", "robustness")
    },
)


def move_effects(compared: Sequence[Comparison], rng: np.random.Generator) -> pd.DataFrame:
    """Estimate every move's effect by each estimator, as the rows of `MOVE_EFFECTS`.

    `compared` has a comparison for each scale, and a move's controls are on that which decides.
    """

    def estimated(comparison: Comparison, move: str, controls: bool) -> list[dict[str, Any]]:
        rows = *_rows(comparison, move, rng, controls), *corrected_rows(comparison, move, controls)
        return [row | {"estimator": comparison.name_of(row["estimator"])} for row in rows]

    rows = []
    for move in progress(compared[0].measured.moves, "estimating effects", "move"):
        effects = [row for comparison in compared for row in estimated(comparison, move, False)]
        rows += effects + estimated(compared[rests_on_damped(pd.DataFrame(effects))], move, True)
    counts = dict.fromkeys(["threads", "trimmed", "trimmed_tagged"], "Int64")
    return pd.DataFrame(rows, columns=list(MOVE_EFFECTS.columns)).astype(counts)


def summary(effects: pd.DataFrame) -> pd.DataFrame:
    """Pick the rows of `MOVE_SUMMARY`, which set the naive effect beside the corrected one."""
    names = effects.estimator.str.removesuffix(ASINH)
    shown = names.isin(["aipw", "aipw_adjusted", CORRECTED, HUMAN_ONLY]) & (effects.subgroup == ALL)
    return effects[shown].sort_values("tag", kind="stable")


def rests_on_damped(rows: pd.DataFrame) -> bool:
    """Tell from one move's rows whether its answer rests on the damped outcome.

    It does wherever there is one, unless the plain mean shows an effect, and shows it more clearly.
    """
    overall = rows[rows.subgroup == ALL].set_index("estimator")
    main = CORRECTED if CORRECTED in overall.index else "aipw"
    clarity = 2 * overall.ate.abs() / (overall.ci_high - overall.ci_low)
    return main + ASINH in clarity and not clarity[main] > max(1, clarity[main + ASINH])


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
        yield _effect_row(move, "plain", design.k, plain, rows.sum())
    for name, (used, estimator) in wanted.items():
        table = estimate_effects(used, Bootstrap(rng, 0), [move], [estimator])
        overall, *by_event = table.assign(estimator=name).to_dict("records")
        if name == "aipw":
            share = clustered_slope(
                np.ones(known.sum()), labels[known], comparison.groupings(known)
            )
            overall |= _prevalence(share) | {
                "threads": design.units.thread[rows].nunique(),
                "baseline": pd.Series(outcome - overall["ate"] * treated).mean(),
            }
        yield from [overall, *by_event * (len(by_event) > 1)]


class _Variable(NamedTuple):
    """Each post's true value where that is known, what predicts it, and the chance that it is."""

    true: np.ndarray
    cues: np.ndarray
    chance: np.ndarray


def corrected_rows(comparison: Comparison, move: str, controls: bool) -> Iterator[dict[str, Any]]:
    """Estimate with people's labels a move's effect and prevalence, or else its `controls`.

    There are no rows if people labelled neither the move nor the outcome. The negative control is
    corrected only in the move, as nobody labelled the earlier posts.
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
        return rows, Sample.of(known[rows], chance[rows], threads, authors)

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
        found = _effect_row(move, name, design.k, effect, sample.known.sum())
        return found | {"threads": sample.known_clusters, "baseline": level}

    later, further = _later(comparison, human), design.further[move]
    if not controls:
        rows, sample = sample_of(made)
        for name, cues in {CORRECTED: made.cues[rows], HUMAN_ONLY: None}.items():
            share = sample.mean(made.true[rows], cues) if move in human.values else UNKNOWN
            yield row(name, later, design.before, further) | _prevalence(share)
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


def _effect_row(move: str, estimator: str, k: int, effect: Estimate, n: int) -> dict[str, Any]:
    row = {"tag": move, "estimator": estimator, "k": k, "split": ALL, "subgroup": ALL, "n": n}
    return row | dict(zip(EFFECT, effect, strict=True))


def _prevalence(estimate: Estimate) -> dict[str, float]:
    return dict(zip(PREVALENCE, np.clip(estimate, 0, 1), strict=True))
