"""Whether each move changes the outcome: the rule for a yes and a no, and what blocks either."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.questions.moves.comparison import Comparison
from undertone.questions.moves.covariates import TOPIC
from undertone.questions.moves.sentences import Found, finding
from undertone.report.answers import Question
from undertone.report.verdict import Control, Evidence
from undertone.schema import FLAG, TEXT, Table
from undertone.stats.aipw import MIN_PER_ARM
from undertone.stats.correction import MIN_CLUSTERS, MIN_PER_CLASS
from undertone.stats.estimate import Estimate, least, signed
from undertone.wording import listed

MARGIN = 0.1  # of the outcome's standard deviation among comparable posts
RARE_MARGIN = 0.25  # of an outcome of yes or no, if that is less: a rare one can double unseen
FEWEST_THREADS = 30
HAVE_LABELLED = (
    "Have people label a sample, with the target labelling_sheet or the argument human_labels."
)

SUPPLIED_CHECKS = Table(
    "How the labeller was checked for each label that the user did not name: the result of its "
    "control, and a sentence on it. With `by_user`, the user's own labels replace its own.",
    key=("label",),
    columns={"label": TEXT, "result": TEXT, "sentence": TEXT, "by_user": FLAG},
)


def move_questions(
    compared: list[Comparison],
    effects: pd.DataFrame,
    supplied_checks: pd.DataFrame | None = None,
) -> Iterator[Question]:
    """Ask of each move, from the rows of `MOVE_EFFECTS`, whether it changes the outcome.

    A yes needs three intervals on one side of zero: the effect's, the effect's after adjusting for
    the post's own other labels, and that of its excess over the negative control. A no needs the
    effect's interval within the margin, and no control that objects.
    """
    measured = compared[0].measured
    checks = {} if supplied_checks is None else {r.label: r for r in supplied_checks.itertuples()}
    for move in measured.moves:
        scales = Found.on_each_scale(compared, move, effects)
        found, margin = scales[-1], _margin(scales[-1])
        effect, links = found.effect, (found.effect, found.adjusted, found.excess)
        weakest_link = least(*(signed(link, effect.value) for link in links))
        unchecked = [name for name in (move, measured.outcome) if name in measured.unchecked]
        failed = [n for n in unchecked if n in checks and checks[n].result == Control.FAILED]
        against_any = _against_labels(found, failed)
        against_no = _against_no(scales, margin) or _hidden_by(unchecked)
        notes = [
            checks[n].sentence if n in checks else f"A model labelled {n}, and was not checked."
            for n in dict.fromkeys(unchecked)
        ]
        evidence = Evidence(
            "move_changes_outcome",
            move,
            weakest_link.value,
            weakest_link.ci_low,
            ci_high=float(np.abs(effect[1:]).max()),  # a no needs the effect small either way
            threshold=0,
            margin=margin,
            coarse=Control.NOT_RUN if against_any else Control.NOT_NEEDED,
            fine=Control.FAILED if against_no else Control.NOT_NEEDED,
            note=" ".join([*notes, *(measured.human.notes if measured.human else [])]),
            invalid_reason=_too_few(found) or _against_yes(scales, weakest_link),
        )
        yield Question(
            f"Does {move}{', as a model labelled it,' * (move in unchecked)} change "
            f"{measured.outcome_in_words}?",
            evidence,
            int(found.main.threads),
            "threads with labels by people" if found.is_corrected else "threads",
            finding(scales),
            against_any,
            against_no,
            shown=effect,
        )


def _margin(found: Found) -> float:
    margin = MARGIN * found.comparison.spread(found.move)
    if found.comparison.measured.is_yes_or_no:
        share = found.comparison.design.units.later.mean()
        margin = min(margin, RARE_MARGIN * min(share, 1 - share))
    return margin


def _too_few(found: Found) -> str:
    """Say what there is too little of for an answer, if anything."""
    naive, lacks_control = found.naive, math.isnan(found.control.ci_low + found.adjusted.ci_low)
    if naive.prevalence in (0, 1) and not found.is_corrected:
        return f"{'Every' if naive.prevalence else 'No'} post has this move. Check its labels."
    if naive.threads < FEWEST_THREADS:
        return (
            f"An answer needs {FEWEST_THREADS} threads, and there are {naive.threads:,} with an "
            "outcome. Add threads."
        )
    if found.is_corrected and (lacks_control or math.isnan(found.effect.ci_low)):
        return (
            f"A correction needs people's labels in {MIN_CLUSTERS} threads, and {MIN_PER_CLASS} "
            "posts that have the move, an outcome and earlier posts. Have more posts labelled."
        )
    if math.isnan(found.effect.ci_low):
        return (
            f"An answer needs an outcome that varies, {MIN_PER_ARM} threads with this move and "
            f"{MIN_PER_ARM} without it, in posts that are alike in {found.adjusted_for}. Add "
            "threads."
        )
    if lacks_control or math.isnan(found.excess.ci_low):
        return (
            "The controls could not be estimated: too few posts with this move have earlier posts "
            "in their thread, or its other labels give it away. Add longer threads."
        )
    return ""


def _against_labels(found: Found, failed: list[str]) -> str:
    """Say why a model's labels can decide nothing, if so.

    A model reads the replies after the move was made, so the move can cause its errors there.
    """
    measured = found.comparison.measured
    if failed:
        return (
            f"The labeller did not tell {listed(failed)} from other posts, where it was checked. "
            f"{HAVE_LABELLED}"
        )
    if measured.outcome in measured.unchecked:
        return (
            f"A model's errors in {measured.outcome} could make up such a difference, or hide one, "
            f"as when replies repeat a word that misleads it. {HAVE_LABELLED}"
        )
    return ""


def _hidden_by(unchecked: list[str]) -> str:
    said = f"That is no effect that matters, but wrong labels would hide one. {HAVE_LABELLED}"
    return said if unchecked else ""


def _against_yes(scales: list[Found], weakest_link: Estimate) -> str:
    """Say which control speaks against an effect that seems to be there, if one does."""
    found, sign = scales[-1], scales[-1].effect.value
    if signed(found.effect, sign).ci_low <= 0:
        return ""
    if signed(scales[0].effect, sign).ci_high < 0:
        return "Usual and extreme outcomes move in opposite directions. Ask about each apart."
    if weakest_link.ci_low > 0:
        return ""
    if signed(found.control, sign).ci_low > 0:
        return _confounded(found)
    if signed(found.adjusted, sign).ci_high < abs(sign) / 2:
        return (
            f"It is only {found.said(found.adjusted)} between posts that are alike in their other "
            "labels and their length, so one of those may be the cause."
        )
    return ""


def _against_no(scales: list[Found], margin: float) -> str:
    """Say which control speaks against there being no effect, if one does."""
    found = scales[-1]

    def objects(other: Estimate, margin: float = margin) -> bool:
        is_clear = other.ci_low > 0 or other.ci_high < 0
        return abs(other.value) > margin or (is_clear and np.abs(other[1:]).max() > margin)

    if found.control.ci_low > 0 or found.control.ci_high < 0:
        return _confounded(found)
    if found.differs_by_event(margin):
        return "An average near zero would hide that. Ask about each event alone."
    if objects(scales[0].effect, _margin(scales[0])):
        return "That may matter, for the usual outcomes or the extreme ones. Add threads."
    if objects(found.adjusted):
        remedy = "Add those labels as covariates, if they do not follow from the move."
        if TOPIC in found.adjusted_for:
            remedy = "If the topic's words are what makes the move, ask again without the texts."
        return (
            f"It is {found.said(found.adjusted)} between posts that are alike in their other "
            f"labels and their length. {remedy}"
        )
    if objects(found.excess):
        return (
            f"It is {found.said(found.excess)} once the difference in earlier posts is taken off, "
            "which may matter. Add threads to find out."
        )
    return ""


def _confounded(found: Found) -> str:
    return (
        f"The move cannot have caused the difference in earlier posts, so something else goes with "
        f"both it and {found.comparison.measured.outcome}. If you know what, add it as a covariate."
    )
