"""Whether each move changes the outcome, with the evidence in words."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from undertone.report.answers import Question
from undertone.report.findings import estimate, number
from undertone.report.verdict import Control, Evidence, weakest
from undertone.stats.aipw import MIN_PER_ARM
from undertone.stats.correction import MIN_CLUSTERS, MIN_PER_CLASS
from undertone.stats.estimate import Estimate, least, signed, simultaneous
from undertone.threads.causal.effects import ALL
from undertone.threads.causal.observational import NEGATIVE_CONTROL
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.tables import (
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    CORRECTED_EXCESS,
    EXCESS,
)

MARGIN = 0.1  # of the outcome's standard deviation over posts
FEWEST_THREADS = 30
SIGNED = "+.3f"


def move_questions(
    measured: Measurements,
    effects: pd.DataFrame,
    checks: pd.DataFrame,
    checked_elsewhere: Mapping[str, tuple[Control, str]] | None = None,
) -> Iterator[Question]:
    """Ask of each move whether it changes the outcome.

    A yes needs three intervals on one side of zero: the effect's, the effect's after adjusting for
    the post's own other labels, and that of its excess over the negative control. All are widened
    for the number of moves.

    Args:
        measured: The posts, their moves and their outcome.
        effects: The rows of `MOVE_EFFECTS`.
        checks: The rows of `LABEL_CHECKS`.
        checked_elsewhere: For a label that was checked on another corpus, the result in words too.

    Yields:
        A question for each move.
    """
    margin = MARGIN * float(pd.Series(measured.outcomes).std())
    for move in measured.moves:
        own = effects[(effects.tag == move) & (effects.subgroup == ALL)]
        rows = {row.estimator: row for row in own.itertuples()}
        found = {
            name: simultaneous(Estimate(row.ate, row.ci_low, row.ci_high), len(measured.moves))
            for name, row in rows.items()
        }
        main = CORRECTED if CORRECTED in found else "aipw"
        effect, adjusted, control = tested = (
            found[main],
            found.get(CORRECTED_ADJUSTED, found["aipw_adjusted"]),
            found.get(CORRECTED_CONTROL, found[NEGATIVE_CONTROL]),
        )
        links = effect, adjusted, found.get(CORRECTED_EXCESS, found[EXCESS])
        weakest_link = least(*(signed(link, effect.value) for link in links))
        labelled = [name for name in (move, measured.outcome) if name in measured.confidence]
        coarse, fine, note = _labellers(labelled, checks, checked_elsewhere or {})
        evidence = Evidence(
            "move_changes_outcome",
            move,
            weakest_link.value,
            weakest_link.ci_low,
            ci_high=float(np.abs(effect[1:]).max()),  # a no needs the effect small either way
            threshold=0,
            margin=margin,
            coarse=coarse,
            fine=fine,
            note=note,
            invalid_reason=_too_few(rows["aipw"], main, *tested)
            or _objection(weakest_link, *tested),
        )
        yield Question(
            f"Does {move} change {measured.outcome_in_words}?",
            evidence,
            int(rows[main].threads),
            "threads with labels by people" if main == CORRECTED else "threads",
            _finding(rows["aipw"], found, control, measured),
            "The labeller did not tell these posts from others, where it was checked. Name a "
            "larger model, or have people label a sample.",
            "That is no effect that matters, but wrong labels would hide one. Have people label a "
            "sample to find out.",
            shown=effect,
        )


def _labellers(
    names: list[str], checks: pd.DataFrame, elsewhere: Mapping[str, tuple[Control, str]]
) -> tuple[Control, Control, str]:
    """Return the controls of a model's labels that people did not correct, and a note on them."""
    results, notes = [Control.NOT_NEEDED], []
    for name in (name for name in names if name not in set(checks.label)):
        unchecked = Control.NOT_RUN, f"A model labelled {name}, and was not checked."
        result, note = elsewhere.get(name, unchecked)
        results.append(result)
        notes.append(note)
    fine = weakest(results)
    return Control.FAILED if fine == Control.FAILED else Control.NOT_NEEDED, fine, " ".join(notes)


def _too_few(naive: Any, main: str, effect: Estimate, adjusted: Estimate, control: Estimate) -> str:
    """Say what there is too little of for an answer, if anything."""
    if naive.prevalence in (0, 1) and main != CORRECTED:
        return f"{'Every' if naive.prevalence else 'No'} post has this move. Check its labels."
    if naive.threads < FEWEST_THREADS or (main != CORRECTED and math.isnan(effect.ci_low)):
        return (
            f"An answer needs {FEWEST_THREADS} threads, of which {MIN_PER_ARM} have this move in "
            f"comparable posts and {MIN_PER_ARM} lack it, and an outcome that varies. There are "
            f"{naive.threads:,} threads with an outcome. Add threads."
        )
    if main == CORRECTED and math.isnan(effect.ci_low + control.ci_low + adjusted.ci_low):
        return (
            f"A correction needs people's labels in {MIN_CLUSTERS} threads, and {MIN_PER_CLASS} "
            "posts that have the move, an outcome and earlier posts. Have more posts labelled."
        )
    if math.isnan(control.ci_low + adjusted.ci_low):
        return (
            "The controls could not be estimated: too few posts with this move have earlier posts "
            "in their thread, or its other labels give it away. Add longer threads."
        )
    return ""


def _objection(
    weakest_link: Estimate, effect: Estimate, adjusted: Estimate, control: Estimate
) -> str:
    """Say which control speaks against an effect that seems to be there, if one does."""
    sign = effect.value
    if signed(effect, sign).ci_low <= 0 or weakest_link.ci_low > 0:
        return ""
    seeming = f"The outcome differs by {estimate(effect, SIGNED)} with this move, but"
    if signed(control, sign).ci_low > 0:
        return (
            f"{seeming} by {estimate(control, SIGNED)} in earlier posts, which it cannot have "
            "caused. Something else goes with both. If you know what, add it as a covariate."
        )
    if signed(adjusted, sign).ci_high < abs(effect.value) / 2:
        return (
            f"{seeming} by only {estimate(adjusted, SIGNED)} between posts that are alike in their "
            "other labels and their length. One of those may be the cause."
        )
    return ""


def _finding(
    naive: Any, found: Mapping[str, Estimate], control: Estimate, measured: Measurements
) -> str:
    plain = estimate(found["aipw"], SIGNED)
    said = [f"With the move, the outcome differs by {plain} from that of comparable posts."]
    if CORRECTED in found:
        said = [
            f"Corrected with people's labels, the difference from comparable posts is "
            f"{estimate(found[CORRECTED], SIGNED)}. Uncorrected, it is {plain}."
        ]
    earlier = "earlier posts" if measured.has_times else "posts no deeper in the thread"
    said.append(f"For {earlier}, which the move cannot affect, it is {estimate(control, SIGNED)}.")
    if naive.robustness_of_interval > 0:
        said.append(
            f"A hidden cause would have to explain {number(naive.robustness, '.0%')} of what is "
            "unexplained in both the move and the outcome, to account for the "
            f"{'uncorrected ' * (CORRECTED in found)}difference."
        )
    if naive.clipped >= 0.01:
        said.append(
            f"{naive.clipped:.0%} of the posts have none to compare with, and are left out."
        )
    return " ".join(said)
