"""Turns an audit's measurements into its answers, each with its evidence in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from undertone.annotation.sici.rating import display_name
from undertone.inputs.items.stance import DIMENSIONS
from undertone.questions.audit.difficulty import FEWEST_ERRORS, Slope, slopes_of_parts
from undertone.questions.audit.gold import if_relabelled
from undertone.questions.audit.highlights import in_words
from undertone.questions.audit.scores import ALL, Pair, accuracy_among, rare_labels
from undertone.questions.audit.slices import LARGE_SHARE, Slice, Slicer
from undertone.questions.audit.systems import System
from undertone.report.answers import Question
from undertone.report.findings import change, estimate, number
from undertone.report.verdict import CONTROL_AUC, Control, Evidence, control_result
from undertone.stats.estimate import Estimate, signed
from undertone.stats.subgroups import excess
from undertone.wording import counted, listed

MARGIN = 0.05  # of an accuracy, a macro-F1 or a confidence
SLOPE_MARGIN = 0.03  # of the chance of an error, for each standard deviation of difficulty
SLICE_MARGIN = 0.15  # of a slice's error rate, or as much again as the system's if that is less
FEWEST_ITEMS = 30
MOST_NAMED = 5  # labels in a sentence
RATE_SOME = (
    "Have people rate 60 items or more, and give their scores as own.stance_ratings, or as "
    "`ratings` in Python."
)


class _Event(NamedTuple):
    """What SICI is to predict: its question's id, and its words."""

    question_id: str
    whose: str
    one: str
    several: str
    others: str


OF_ERRORS = _Event("sici_predicts_errors", "its", "an error", "errors", "right answers")
OF_DISPUTES = _Event(
    "sici_predicts_disagreement", "their", "a disagreement", "disagreements", "agreements"
)


class Findings(NamedTuple):
    """What was measured of all the systems.

    Attributes:
        scores: The table `SCORES`.
        doubted: The table `SUSPECT_LABELS`.
        slicer: What searched the items.
        slices: What it found for each system, best first.
        rater_auc: The rater's control, which is unknown if nothing has checked it.
    """

    scores: pd.DataFrame
    doubted: pd.DataFrame
    slicer: Slicer
    slices: Sequence[Slice]
    rater_auc: Estimate


def system_questions(
    system: System, found: Findings, slopes: Mapping[str, Slope]
) -> Iterator[Question]:
    """Ask each question about one system that its tables allow. Without SICI it has no `slopes`."""
    own = found.scores[(found.scores.system == system.name) & (found.scores.by == ALL)]
    overall = {row.metric: row for row in own.itertuples()}
    questions = [
        _beats_majority(system, overall, found.doubted),
        _misses_a_label(system),
        _fails_on_a_slice(system, found),
    ]
    if "overconfidence" in overall:
        questions.append(_is_overconfident(system, overall))
    if "disputed" in system.items:
        questions.append(_errs_where_coders_differ(system, found.slicer))
    if slopes:
        rated = _with_rater(_sici_predicts(system, slopes, OF_ERRORS), found.rater_auc)
        questions.append(_with_parts(rated, system, OF_ERRORS))
    yield from (replace(each, also_drawn=_drawn(system)) for each in questions)


def coder_question(coders: System, slopes: Mapping[str, Slope], rater_auc: Estimate) -> Question:
    """Ask whether SICI predicts the coders' disagreement, as it is asked of a system's errors."""
    rated = _with_rater(_sici_predicts(coders, slopes, OF_DISPUTES), rater_auc)
    return replace(_with_parts(rated, coders, OF_DISPUTES), also_drawn=_drawn(coders))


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


def _beats_majority(system: System, overall: Mapping[str, Any], doubted: pd.DataFrame) -> Question:
    lead, accuracy = overall["over_majority"], overall["accuracy"]
    finding = (
        f"Its accuracy of {number(accuracy.value)} differs by {change(lead)} from the "
        f"{number(accuracy.value - lead.value)} of always giving the most frequent gold label. "
        f"With their intervals, the accuracy is {estimate(accuracy)} and the macro-F1 "
        f"{estimate(overall['macro_f1'])}."
    )
    if rare := [f"'{system.labels[code]}'" for code in rare_labels(system.codes[0])]:
        named = listed(rare) if len(rare) <= MOST_NAMED else f"{len(rare)} labels"
        finding += f" Macro-F1 leaves out {named}, for which there are too few items."
    count, relabelled = if_relabelled(system, doubted)
    if count:
        finding += (
            f" If the {counted(count, 'gold label')} most in doubt should prove wrong, its "
            f"accuracy would be {number(relabelled)}."
        )
    if unlabelled := (system.said.predicted == system.labels[-1]).sum():
        finding += f" It gave no label for {counted(unlabelled, 'item')}, which counts as wrong."
    if system.left_out:
        finding += (
            f" Every answer leaves out the {system.left_out:,} of "
            f"{system.left_out + lead.n:,} items for which it has no row."
        )
    text = "Does it beat the majority class?"
    return _question("beats_majority", system.name, text, Estimate.of(lead), lead.n, finding)


def _misses_a_label(system: System) -> Question:
    (gold, said), labels = system.codes, system.labels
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
        f"'{labels[worst]}' items wrong, against {1 - system.right.mean():.0%} of all items."
    )
    if len(mistakes := said[(gold == worst) & ~system.right]):
        finding += f" Its usual mistake for them is '{labels[np.bincount(mistakes).argmax()]}'."
    rest = sorted(set(codes) - {worst}, key=lambda code: (-missed[code].value, code))
    if others := [f"{missed[code].value:.0%} of '{labels[code]}'" for code in rest[:MOST_NAMED]]:
        finding += (
            f" It misses {listed(others)}{', and no more of any other' * (len(rest) > MOST_NAMED)}."
        )
    text = "Does it get most items of some gold label wrong?"
    return _question(
        "misses_a_label", system.name, text, missed[worst], len(gold), finding, threshold=0.5
    )


def _fails_on_a_slice(system: System, found: Findings) -> Question:
    """Only a confirmed slice makes a yes. A no rules out every large one with one condition."""
    error_rate = 1 - system.right.mean()
    if own := [each for each in found.slices if each.system is system]:
        shown, finding = own[0].excess, in_words(own[0])
        finding += f" The table of slices has {len(own) - 1} more." * (len(own) > 1)
    else:
        shown = found.slicer.ruled_out(system)
        shown = shown._replace(ci_low=float(np.minimum(shown.ci_low, 0)))
        finding = (
            f"No slice was confirmed. Among those with {LARGE_SHARE:.0%} of the items or more, the "
            f"worst has an error rate {change(shown)} above what its gold labels explain, from "
            f"{number(error_rate)} in all."
        )
    text = "Does it fail on some slice of the items, more than their gold labels explain?"
    margin = min(SLICE_MARGIN, max(error_rate, MARGIN))
    return _question(
        "fails_on_a_slice", system.name, text, shown, len(system.said), finding, margin
    )


def _errs_where_coders_differ(system: System, slicer: Slicer) -> Question:
    events, disputed = slicer.errors_of(system), system.items.disputed.to_numpy()
    events = events._replace(counted=events.counted & ~np.isnan(disputed))
    found, finding = excess(events, disputed == 1)[0], ""
    wrong, is_disputed = events.happened[events.counted], disputed[events.counted] == 1
    if wrong.any() and is_disputed.any():
        finding = (
            f"Where the coders differ, its error rate is {change(found)} above what the gold "
            f"labels explain, from {number(wrong.mean())} in all. Those are "
            f"{is_disputed.mean():.0%} of the items with several coders, and have "
            f"{is_disputed[wrong].mean():.0%} of its errors."
        )
    why = "The coders agree on every item, or on none." * (len(set(is_disputed)) == 1)
    text = "Does it err more on the items on which people disagree too?"
    return _question(
        "errs_where_coders_differ", system.name, text, found, len(wrong), finding, why=why
    )


def _is_overconfident(system: System, overall: Mapping[str, Any]) -> Question:
    gap, items = overall["overconfidence"], len(system.said)
    accuracy = system.right[system.said.confidence.notna()].mean()
    which = f", on the {gap.n:,} of {items:,} items that have a confidence"
    finding = (
        f"Its mean confidence differs by {change(gap)} from its accuracy of "
        f"{number(accuracy)}{which * (gap.n < items)}. Its expected calibration "
        f"error is {number(overall['calibration_error'].value)}."
    )
    text = "Is it overconfident?"
    return _question("overconfident", system.name, text, Estimate.of(gap), gap.n, finding)


def _sici_predicts(system: System, slopes: Mapping[str, Slope], event: _Event) -> Question:
    sici, items = slopes["sici"], len(system.said)
    found = sici.spread.around(sici.value)
    alike = ["gold label", "target", "length", *(name for name in system.shared if name != "text")]
    alike += ["confidence"] if system.said.confidence.notna().any() else []
    finding = (
        f"One standard deviation more of SICI changes {event.whose} chance of {event.one} by "
        f"{change(found)}, from an average of {number(sici.error_rate)}, among items alike in "
        f"{listed(alike)}."
    )
    if found.ci_high < 0:
        finding += f" So there are fewer {event.several} on the items that SICI calls harder."
    if rated := {name: slopes[name] for name in DIMENSIONS if name in slopes}:
        clear = [n for n, s in rated.items() if s.spread.around(s.value, len(rated)).ci_low > 0]
        names = listed(map(display_name, clear), "none of them")
        finding += f" Of the rater's scores for its dimensions, {event.several} rise with {names}."
    why = ""
    if unrated := items - sici.n:
        finding += f" It leaves out {counted(unrated, 'item')} without a SICI."
    if sici.n < FEWEST_ITEMS <= items:
        why = f"Only {sici.n} of {items:,} items have a SICI. Name another rater."
    elif sici.n >= FEWEST_ITEMS and math.isnan(found.ci_low):
        why = (
            f"This needs {FEWEST_ERRORS} {event.several} and {FEWEST_ERRORS} {event.others}, and "
            f"SICI and the {event.several} must both vary among items alike in {listed(alike)}. "
            "Add items."
        )
    text = f"Does SICI predict {event.whose} {event.several}, beyond {listed(alike)}?"
    return _question(
        event.question_id, system.name, text, found, sici.n, finding, SLOPE_MARGIN, why=why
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


def _with_parts(question: Question, system: System, event: _Event) -> Question:
    """An average slope that is small is no reason for no, if errors rise in a part of the items."""
    whole = question.evidence
    if not whole.ci_low <= 0:
        return question
    rising = [
        f"by {change(slope)} among {part}"
        for part, slope in slopes_of_parts(system).items()
        if slope.ci_low > 0 and slope.value >= SLOPE_MARGIN
    ]
    if not (parts := listed(rising, "")):
        return question
    return replace(
        question,
        evidence=replace(whole, fine=Control.FAILED),
        finding=f"{question.finding} The average hides a rise in {event.several}, {parts}.",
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
