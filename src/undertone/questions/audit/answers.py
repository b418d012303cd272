"""Turns an audit's measurements into its answers, each with its evidence in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.sici.rating import display_name
from undertone.inputs.items.stance import DIMENSIONS
from undertone.questions.audit.difficulty import FEWEST_ERRORS, Slope, slopes_of_parts
from undertone.questions.audit.scores import ALL, Pair, accuracy_among, label_codes, rare_labels
from undertone.questions.audit.systems import LABELS, NO_LABEL, System
from undertone.report.answers import Question
from undertone.report.findings import change, estimate, number
from undertone.report.verdict import CONTROL_AUC, Control, Evidence, control_result
from undertone.stats.estimate import Estimate, signed
from undertone.wording import counted, listed

MARGIN = 0.05  # of an accuracy, a macro-F1 or a confidence
SLOPE_MARGIN = 0.03  # of the chance of an error, for each standard deviation of difficulty
FEWEST_ITEMS = 30
RATE_SOME = (
    "Have people rate 60 items or more, and give their scores as own.stance_ratings, or as "
    "`ratings` in Python."
)


def system_questions(
    system: System, scores: pd.DataFrame, slopes: Mapping[str, Slope], rater_auc: Estimate
) -> Iterator[Question]:
    """Ask each question about one system that its tables allow.

    There are no `slopes` if the items have no SICI, and `rater_auc` is unknown if nothing has
    checked the rater.
    """
    own = scores[(scores.system == system.name) & (scores.by == ALL)]
    overall = {row.metric: row for row in own.itertuples()}
    questions = [_beats_majority(system, overall), _misses_a_label(system)]
    if "overconfidence" in overall:
        questions.append(_is_overconfident(system, overall))
    if slopes:
        rated = _with_rater(_sici_predicts(system, slopes), rater_auc)
        questions.append(_with_parts(rated, system))
    yield from (replace(each, also_drawn=_drawn(system)) for each in questions)


def pair_questions(pairs: Sequence[Pair], systems: Sequence[System]) -> Iterator[Question]:
    """Ask of each two systems whether one is better."""
    drawn = {system.name: _drawn(system) for system in systems}
    for pair in pairs:
        lead = pair.lead.spread.around(pair.lead.value, len(pairs))
        question = _question(
            "systems_differ",
            f"{pair.first} and {pair.second}",
            "Is one of the two systems better?",
            signed(lead, lead.value),
            pair.n,
            f"The macro-F1 of {pair.first} differs by {change(lead)} from the {number(pair.level)} "
            f"of {pair.second}, on the {pair.n:,} items that both answer.",
        )
        yield replace(question, shown=lead, also_drawn=drawn[pair.first])


def _beats_majority(system: System, overall: Mapping[str, Any]) -> Question:
    lead, accuracy = overall["over_majority"], overall["accuracy"]
    finding = (
        f"Its accuracy differs by {change(lead)} from the "
        f"{number(accuracy.value - lead.value)} of always giving the most frequent gold label. It "
        f"is {estimate(accuracy)}, and its macro-F1 is {estimate(overall['macro_f1'])}."
    )
    if rare := [f"'{LABELS[code]}'" for code in rare_labels(label_codes(system.rows)[0])]:
        finding += f" Macro-F1 leaves out {listed(rare)}, for which there are too few items."
    if unlabelled := (system.rows.predicted == NO_LABEL).sum():
        finding += f" It gave no label for {counted(unlabelled, 'item')}, which counts as wrong."
    if system.left_out:
        finding += (
            f" Every answer leaves out the {system.left_out:,} of "
            f"{system.left_out + lead.n:,} items for which it has no row."
        )
    text = "Does it beat the majority class?"
    return _question("beats_majority", system.name, text, Estimate.of(lead), lead.n, finding)


def _misses_a_label(system: System) -> Question:
    gold, said = label_codes(system.rows)
    codes, missed = np.unique(gold), {}
    for code in codes:
        recall, low, high = accuracy_among(system, gold == code, len(codes))
        missed[code] = Estimate(1 - recall, *((0, 1) if math.isnan(low) else (1 - high, 1 - low)))
    # Any label can make the answer yes, and only all of them can make it no.
    worst = max(codes, key=lambda code: missed[code].ci_low)
    if missed[worst].ci_low <= 0.5:
        worst = max(codes, key=lambda code: missed[code].ci_high)
    finding = (
        f"It gets {estimate(missed[worst], '.0%')} of the {(gold == worst).sum():,} "
        f"'{LABELS[worst]}' items wrong, against {1 - system.right.mean():.0%} of all items."
    )
    if len(mistakes := said[(gold == worst) & ~system.right]):
        finding += f" Its usual mistake for them is '{LABELS[np.bincount(mistakes).argmax()]}'."
    if others := [f"{missed[c].value:.0%} of '{LABELS[c]}'" for c in codes if c != worst]:
        finding += f" It misses {listed(others)}."
    text = "Does it get most items of some gold label wrong?"
    return _question(
        "misses_a_label", system.name, text, missed[worst], len(gold), finding, threshold=0.5
    )


def _is_overconfident(system: System, overall: Mapping[str, Any]) -> Question:
    excess = overall["overconfidence"]
    accuracy = system.right[system.rows.confidence.notna()].mean()
    which = f", on the {excess.n:,} of {len(system.rows):,} items that have a confidence"
    finding = (
        f"Its mean confidence differs by {change(excess)} from its accuracy of "
        f"{number(accuracy)}{which * (excess.n < len(system.rows))}. Its expected calibration "
        f"error is {number(overall['calibration_error'].value)}."
    )
    text = "Is it overconfident?"
    return _question("overconfident", system.name, text, Estimate.of(excess), excess.n, finding)


def _sici_predicts(system: System, slopes: Mapping[str, Slope]) -> Question:
    sici = slopes["sici"]
    found = sici.spread.around(sici.value)
    alike = ["gold label", "target", "length", *(name for name in system.shared if name != "text")]
    alike += ["confidence"] if system.rows.confidence.notna().any() else []
    finding = (
        f"One standard deviation more of SICI changes its chance of an error by {change(found)}, "
        f"from an average of {number(sici.error_rate)}, among items alike in {listed(alike)}."
    )
    if found.ci_high < 0:
        finding += " So it makes fewer errors on the items that SICI calls harder."
    if rated := {name: slopes[name] for name in DIMENSIONS if name in slopes}:
        clear = [n for n, s in rated.items() if s.spread.around(s.value, len(rated)).ci_low > 0]
        names = listed(map(display_name, clear), "none of them")
        finding += f" Of the rater's scores for its dimensions, errors rise with {names}."
    why = ""
    if unrated := len(system.rows) - sici.n:
        finding += f" It leaves out {counted(unrated, 'item')} without a SICI."
    if sici.n < FEWEST_ITEMS <= len(system.rows):
        why = f"Only {sici.n} of {len(system.rows):,} items have a SICI. Name another rater."
    elif sici.n >= FEWEST_ITEMS and math.isnan(found.ci_low):
        why = (
            f"This needs {FEWEST_ERRORS} errors and {FEWEST_ERRORS} right answers, and SICI and "
            f"the errors must both vary among items alike in {listed(alike)}. Add items."
        )
    text = f"Does SICI predict its errors, beyond {listed(alike)}?"
    return _question(
        "sici_predicts_errors", system.name, text, found, sici.n, finding, SLOPE_MARGIN, why=why
    )


def _with_rater(question: Question, auc: Estimate) -> Question:
    """A rater of noise always gives no, so no needs a rater that passed its control.

    Noise gives no yes: there the errors themselves show that the scores measure something. Only a
    rater that clearly fails is stopped, as what it measures is not difficulty.
    """
    result = control_result(auc)
    shown = f"Its AUC between items that are known to be hard and easy is {estimate(auc)}."
    if auc.ci_high < CONTROL_AUC:
        evidence = replace(question.evidence, coarse=Control.FAILED)
        remedy = f"The rater cannot judge these items' difficulty. {shown} Name another rater."
        return replace(question, evidence=evidence, coarse_remedy=remedy)
    notes = {
        Control.PASSED: f"The rater passed its control. {shown}",
        Control.FAILED: f"The rater has not passed its control. {shown}",
        Control.NOT_RUN: "Nothing has checked that the rater's scores measure difficulty.",
    }
    doubt = "A rater that cannot judge difficulty would find as little."
    if question.evidence.ci_high < 0:
        doubt = "The scores may run the wrong way, or measure something else."
    return replace(
        question,
        evidence=replace(question.evidence, fine=result),
        finding=f"{question.finding} {notes[result]}",
        fine_remedy=f"{doubt} {RATE_SOME}",
    )


def _with_parts(question: Question, system: System) -> Question:
    """An average slope that is small is no reason for no, if errors rise in a part of the items."""
    whole = question.evidence
    if not whole.ci_low <= 0:
        return question
    rising = [
        f"by {change(slope)} among {part}"
        for part, slope in slopes_of_parts(system).items()
        if slope.ci_low > 0 and slope.value >= SLOPE_MARGIN
    ]
    if not rising:
        return question
    return replace(
        question,
        evidence=replace(whole, fine=Control.FAILED),
        finding=f"{question.finding} The average hides a rise in errors, {listed(rising)}.",
        fine_remedy="Audit those items by themselves.",
    )


def _drawn(system: System) -> list[str]:
    return [f"{name}s" for name in system.shared if name != "text"]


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
) -> Question:
    if n < FEWEST_ITEMS and not why:
        why = (
            f"An answer needs {FEWEST_ITEMS} items with a gold label, and there are {n}. Add some."
        )
    evidence = Evidence(name, subject, *found, threshold, margin, invalid_reason=why)
    return Question(text, evidence, int(n), "items", finding)
