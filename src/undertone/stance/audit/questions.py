"""The questions of an audit, each with its evidence in words."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from undertone.report.answers import Question
from undertone.report.findings import estimate, number
from undertone.report.verdict import Evidence
from undertone.stance.audit.difficulty import FEWEST_ERRORS
from undertone.stance.index import DIMENSIONS
from undertone.stance.names import display_name
from undertone.stats.estimate import UNKNOWN, Estimate, signed, simultaneous
from undertone.wording import listed

MARGIN = 0.05  # of an accuracy, a macro-F1 or a confidence
SLOPE_MARGIN = 0.03  # of the chance of an error, for each standard deviation of difficulty
FEWEST_ITEMS = 30
SIGNED = "+.2f"


def audit_questions(tables: Mapping[str, pd.DataFrame]) -> Iterator[Question]:
    """Yield the questions about each system in the audit's `tables`, and about each pair."""
    for system, scores in tables["scores"].groupby("system", sort=False):
        overall = {row.metric: row for row in scores[scores.by == "all"].itertuples()}
        yield _beats_majority(system, overall)
        yield _misses_a_label(system, scores[scores.metric == "recall"], tables["confusion"])
        if "overconfidence" in overall:
            yield _is_overconfident(system, overall)
        difficulty = tables["difficulty"][tables["difficulty"].system == system]
        if len(difficulty):
            yield _sici_predicts(system, difficulty, "overconfidence" in overall)
    for pair in tables["pairs"].itertuples():
        lead = simultaneous(Estimate.of(pair), len(tables["pairs"]))
        size = signed(lead, lead.value)
        ahead, behind = (pair.second, pair.first) if lead.value < 0 else (pair.first, pair.second)
        yield _question(
            "systems_differ",
            f"{pair.first} and {pair.second}",
            "Is one of the two systems better?",
            size,
            pair.n,
            f"In macro-F1, {ahead} leads {behind} by {estimate(size)}.",
            shown=lead,
        )


def _beats_majority(system: str, overall: Mapping[str, Any]) -> Question:
    lead = overall["over_majority"]
    finding = (
        f"Its accuracy is {estimate(overall['accuracy'])}, and its macro-F1 "
        f"{estimate(overall['macro_f1'])}. Beside always giving the most frequent gold label, its "
        f"accuracy differs by {estimate(lead, SIGNED)}."
    )
    text = "Does it beat the majority class?"
    return _question("beats_majority", system, text, Estimate.of(lead), lead.n, finding)


def _misses_a_label(system: str, recalls: pd.DataFrame, confusion: pd.DataFrame) -> Question:
    name, text = "misses_a_label", "Does it get most items of some gold label wrong?"
    if (recalls := recalls.dropna(subset="ci_low")).empty:
        return _question(name, system, text, UNKNOWN, 0, "")
    missed = {
        row.group: simultaneous(
            Estimate(1 - row.value, 1 - row.ci_high, 1 - row.ci_low), len(recalls)
        )
        for row in recalls.itertuples()
    }
    label = max(missed, key=lambda each: missed[each].value)
    wrong = confusion.query("system == @system and gold == @label and predicted != gold and n > 0")
    worst = Estimate(*(min(1.0, max(0.0, end)) for end in missed[label]))
    finding = (
        f"It gets {estimate(worst, '.0%')} of the '{label}' items wrong, and no label more often."
    )
    if len(wrong):
        finding += f" Its usual mistake for them is '{wrong.predicted[wrong.n.idxmax()]}'."
    # Any label can make the answer yes, and only all of them can make it no.
    ends = (max(each[end] for each in missed.values()) for end in (1, 2))
    found = Estimate(worst.value, *ends)
    return _question(
        name, system, text, found, recalls.n.sum(), finding, threshold=0.5, shown=worst
    )


def _is_overconfident(system: str, overall: Mapping[str, Any]) -> Question:
    excess = overall["overconfidence"]
    finding = (
        f"Its mean confidence less its accuracy is {estimate(excess, SIGNED)}. Its expected "
        f"calibration error is {number(overall['calibration_error'].value)}."
    )
    text = "Is it overconfident?"
    return _question("overconfident", system, text, Estimate.of(excess), excess.n, finding)


def _sici_predicts(system: str, difficulty: pd.DataFrame, has_confidence: bool) -> Question:
    rows = {row.measure: row for row in difficulty.itertuples()}
    alike = "gold label, target and confidence" if has_confidence else "gold label and target"
    finding = (
        f"Among items of the same {alike}, one standard deviation of SICI changes the chance of an "
        f"error by {estimate(rows['sici'], SIGNED)}."
    )
    if rated := [name for name in DIMENSIONS if name in rows]:
        clear = [n for n in rated if simultaneous(Estimate.of(rows[n]), len(rated)).ci_low > 0]
        names = listed(map(display_name, clear), "none of them")
        finding += f" Of the rater's scores for its dimensions, errors rise with {names}."
    why = ""
    if math.isnan(rows["sici"].ci_low):
        why = (
            f"This needs {FEWEST_ERRORS} errors and {FEWEST_ERRORS} right answers, which the gold "
            "label alone does not explain, on items whose SICI differs. Add items."
        )
    beyond = "the gold label and its own confidence" if has_confidence else "the gold label"
    text = f"Does SICI predict its errors, beyond {beyond}?"
    found, n = Estimate.of(rows["sici"]), rows["sici"].n
    return _question("sici_predicts_errors", system, text, found, n, finding, SLOPE_MARGIN, why=why)


def _question(
    name: str,
    subject: str,
    text: str,
    found: Estimate,
    n: int,
    finding: str,
    margin: float = MARGIN,
    *,
    threshold: float = 0,
    why: str = "",
    shown: Estimate | None = None,
) -> Question:
    if n < FEWEST_ITEMS:
        why = (
            f"An answer needs {FEWEST_ITEMS} items with a gold label, and there are {n}. Add some."
        )
    evidence = Evidence(name, subject, *found, threshold, margin, invalid_reason=why)
    return Question(text, evidence, int(n), "items", finding, shown=shown)
