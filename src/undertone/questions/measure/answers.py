"""Answers the questions about an estimate and about its labeller, with the evidence in words."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from undertone.questions.measure.estimates import CORRECTED, HUMAN_ONLY, MODEL_LABELS, is_share
from undertone.questions.measure.labeller import FEWEST_CODERS, FEWEST_SHARED
from undertone.questions.measure.model import INTERCEPT, Model
from undertone.questions.measure.people import People
from undertone.questions.measure.terms import outcome_in_words, term_in_words
from undertone.report.answers import Question
from undertone.report.findings import estimate, number
from undertone.report.verdict import Control, Evidence
from undertone.stats.agreement import krippendorff_alpha
from undertone.stats.estimate import UNKNOWN, Estimate, signed, simultaneous
from undertone.wording import counted

MARGIN = (
    0.1  # of the outcome's standard deviation, for a step of one in a term or of its own spread
)
LOG_ODDS_SPREAD = math.pi / math.sqrt(3)
COST_OF_PEOPLE = 0.1  # by how much a model may trail a coder, as Calderon et al. allow for a crowd
FEWEST_CLUSTERS = 10
UNCHECKED = (
    "No person has checked those labels, so this may be far off, even in its sign. Have people "
    "fill in the labelling sheet, and give it as the human labels."
)
UNITS = "labels by people"


def questions(
    model: Model, people: People | None, estimates: pd.DataFrame, coders: pd.DataFrame
) -> Iterator[Question]:
    """Ask about each wanted term, and then whether the model can stand in for a coder."""
    found = {(row.term, row.estimator): row for row in estimates.itertuples()}
    for place in np.flatnonzero(model.wanted):
        outcome, column = divmod(int(place), len(model.columns))
        rows = {name: row for (term, name), row in found.items() if term == model.terms[place]}
        yield _about_term(model, people, outcome, column, rows)
    for name, rows in coders.groupby("label", sort=False):
        yield _stands_in(model, people, name, rows)


def _about_term(
    model: Model, people: People | None, outcome: int, column: int, rows: dict[str, Any]
) -> Question:
    """A mean is never 0, so the question about it is whether the model had it wrong."""
    naive, name = rows[MODEL_LABELS], outcome_in_words(model, outcome)
    is_mean, best = model.columns == [INTERCEPT], rows.get(CORRECTED, naive)
    if is_mean:
        kind = "share" if is_share(model) else "log-odds" if model.logistic else "mean"
        what = f"the {kind} of {name}"
        text = f"Is {what} other than the model's labels say?"
    else:
        text, what = term_in_words(model, outcome, column)
    form = ".2f" if is_mean else _form(*rows.values())
    said = partial(estimate if is_mean else _change, form=form)
    finding = f"By the model's labels, {what} is {said(naive)}."
    level = np.average(model.as_said[outcome].y, weights=model.has_said)
    if people:
        true = model.rows_with(people.sample.labels, people.sample.weights, people.sample.positions)
        level = np.average(true[outcome].y, weights=people.sample.weights)
        start = "" if is_mean else f", where {name} has a mean of {number(level, form)}"
        saved = best.labels_saved
        finding = (
            f"Corrected by {best.n:,} {UNITS}, {what} is {said(best)}{start}. The model's labels "
            f"give {said(naive)}, and people's alone {said(rows[HUMAN_ONLY])}. The model saved "
            f"{counted(saved, 'label') if pd.notna(saved) and saved > 0 else 'no labels'}."
        )
    gap = simultaneous(Estimate.of(best), int(model.wanted.sum()))
    gap = Estimate(*np.subtract(gap, naive.value if is_mean else 0))
    size = signed(gap, gap.value)._replace(ci_high=float(np.abs(gap[1:]).max()))
    evidence = Evidence(
        "model_labels_mislead" if is_mean else "term_differs",
        best.term,
        *size,
        threshold=0,
        margin=_margin(model, outcome, column, level),
        note=" ".join(people.read.notes)
        if people and model.wanted.argmax() == model.terms.index(best.term)
        else "",
        invalid_reason=_obstacle(model, people, best),
    )
    n = len(people.sample.positions) if people else 0
    return Question(
        text, evidence, n, UNITS, finding, shown=Estimate.of(best), most=len(model.has_said)
    )


def _form(*rows: Any) -> str:
    """All numbers of a finding get a third decimal if two would hide the sign of any."""
    is_hidden = any(0 < abs(each) < 0.005 for row in rows for each in Estimate.of(row))
    return ".3f" if is_hidden else ".2f"


def _change(row: Any, form: str) -> str:
    """What still rounds to zero has no sign."""
    return re.sub(r"[+\N{MINUS SIGN}](?=0\.0+\b)", "", estimate(row, f"+{form}"))


def _margin(model: Model, outcome: int, column: int, level: float) -> float:
    x, y, _ = model.as_said[outcome]
    x, y = (each[model.has_said] for each in (x[:, column], y))
    spread = (
        math.sqrt(level * (1 - level)) if np.isin(y, [0, 1]).all() and 0 <= level <= 1 else y.std()
    )
    step = 1 if np.isin(x, [0, 1]).all() else x.std()
    return float(MARGIN * (LOG_ODDS_SPREAD if model.logistic else spread) / (step or 1))


def _obstacle(model: Model, people: People | None, best: Any) -> str:
    if people is None:
        return UNCHECKED
    clusters = model.items.clusters
    if (
        clusters is not None
        and (n := len(set(clusters[people.sample.positions]))) < FEWEST_CLUSTERS
    ):
        return f"An answer needs labels in {FEWEST_CLUSTERS} clusters, and {n} have any. Add more."
    if math.isnan(best.ci_low):
        return (
            "People's labels give no interval, as a group of this term has under three of them, "
            "only one answer, or only one cluster. Have more items labelled, or leave out a term."
        )
    return ""


def _stands_in(model: Model, people: People | None, name: str, rows: pd.DataFrame) -> Question:
    """The model passes if it is shown to be nearly as good as half of the coders, or more."""
    tested, found, invalid = rows.dropna(subset="ci_low"), UNKNOWN, ""
    agreed = (
        f"The {len(rows)} coders agree with a Krippendorff's alpha of {number(rows.alpha.iloc[0])}."
    )
    if len(tested) < FEWEST_CODERS:
        invalid = (
            f"{agreed} The test needs {FEWEST_CODERS} coders who each share {FEWEST_SHARED} items "
            f"with another, and there are {len(tested)}. Have more people label the same items."
        )
    else:
        ends = tested[list(Estimate._fields)].to_numpy()
        found = Estimate(*np.sort(ends, axis=0)[len(tested) // 2])
    form = _form(found)
    finding = (
        "Against the middle coder, its lead in agreeing with the other coders is "
        f"{_change(found, form)} of the items, and may be down to "
        f"{number(-COST_OF_PEOPLE, form)}. {agreed}"
    )
    # Where one answer is rare, a model that never gives it trails no coder by much.
    assert people is not None
    true, said = people.sample.labels[name], model.said[name][people.sample.positions]
    both = pd.DataFrame([true, said]).T
    beyond_chance = krippendorff_alpha(both, model.is_rating(name), people.sample.weights)
    coarse = Control.NOT_NEEDED
    if found.ci_high > -COST_OF_PEOPLE and not beyond_chance > rows.alpha.iloc[0] / 2 > 0:
        coarse = Control.FAILED
    remedy = (
        f"But the model's own alpha with them is {number(beyond_chance)}, and must be half of "
        "theirs, which must be above 0. Make the definition clearer, or try another model."
    )
    evidence = Evidence(
        "model_replaces_coder", name, *found, -COST_OF_PEOPLE, 0, coarse, invalid_reason=invalid
    )
    text = f"Can the model stand in for a coder of {name}?"
    return Question(text, evidence, int(rows.n.median()), "items for each coder", finding, remedy)
