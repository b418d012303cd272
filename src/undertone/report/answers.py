"""Answers to a user's own questions. The function that decides a verdict decides them too."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from undertone.report.tables import ANSWERS
from undertone.report.verdict import Control, Evidence, Verdict, decide
from undertone.stats.estimate import Estimate
from undertone.wording import listed

YES, NO, CANNOT_TELL = "yes", "no", "cannot tell"
# An interval that only just clears its bound does so half the time. For 80%, it needs this many
# times the data: ((1.96 + 0.84) / 1.96)².
FOR_POWER = 2.04
_PASSED = (Control.PASSED, Control.NOT_NEEDED)
_BRIEF_TRIAL = "This was a trial."
# The sentences of `_answer` on how much data would settle a question.
_ADVICE_ON_SIZE = re.compile(
    r"This run has [\d,]+ [^.]+\. About [\d,]+ would settle it[^.]*\."
    r"( Your table has only [^.]+\.)?"
)


@dataclass(frozen=True)
class Question:
    """A user's question, with what was measured to answer it.

    Attributes:
        text: The question in words.
        evidence: The statistic and its controls. Its `claim_id` is the question's id.
        n: How many independent units it rests on.
        units: What they are, in the plural, such as "test prompts".
        finding: Sentences that give the measurement, and are true whatever the answer. The first
            has its sign, size, interval and starting level.
        coarse_remedy: Sentences on why, and what to do, if the coarse control did not pass.
        fine_remedy: The same for the fine control, without which the answer cannot be no.
        shown: The estimate that the table gives, if that is not the evidence's, such as an effect
            with its sign where the evidence is of its size.
        also_drawn: What else the interval covers the draw of, such as "training texts". More
            units alone do not narrow that part of it.
        most: How many units there could be, if the user's table limits that.
    """

    text: str
    evidence: Evidence
    n: int
    units: str
    finding: str = ""
    coarse_remedy: str = ""
    fine_remedy: str = ""
    shown: Estimate | None = None
    also_drawn: Sequence[str] = ()
    most: float = math.inf


def answers_table(study: str, questions: Iterable[Question]) -> pd.DataFrame:
    """Answer each question from its evidence, as a row of the table `ANSWERS`."""
    rows = pd.DataFrame(map(_answer, questions), columns=list(ANSWERS.columns))
    return rows.assign(study=study).astype({"n_needed": "Int64"})


def as_trial(answers: pd.DataFrame, trial: str) -> pd.DataFrame:
    """Make every answer "cannot tell" if the run was a trial, and start each reason by saying so.

    `trial` says so with the next step, which only the first row needs. It is empty for any other
    run. The numbers stay. The advice on sample size goes, as no size lets a trial answer.
    """
    if not trial:
        return answers
    reasons = [
        " ".join([_BRIEF_TRIAL if n else trial, *_ADVICE_ON_SIZE.sub("", reason).split()])
        for n, reason in enumerate(answers.reason.fillna(""))
    ]
    return answers.assign(answer=CANNOT_TELL, reason=pd.array(reasons, dtype="str"))


def answers_in_words(answers: pd.DataFrame) -> str:
    """Return the table `answers` as text, with a paragraph for each subject."""
    paragraphs = (
        [
            f"{subject}:",
            *(f"- {r.question} {r.answer.capitalize()}. {r.reason}" for r in rows.itertuples()),
        ]
        for subject, rows in answers.groupby("subject", sort=False)
    )
    return "\n\n".join(map("\n".join, paragraphs))


def n_needed(evidence: Evidence, n: int) -> int:
    """Estimate how many units in all would settle an inconclusive question, with a power of 80%.

    It takes the estimate from `n` units as the truth, and the interval to narrow with the root of
    the data's size. The result is rounded up to two digits.
    """
    value, for_no = evidence.value, evidence.threshold + evidence.margin
    ways = [
        (value - evidence.ci_low, value - evidence.threshold),
        (evidence.ci_high - value, for_no - value),
    ]
    needed = FOR_POWER * n * min(reach / room for reach, room in ways if room > 0) ** 2
    step = 10 ** max(0, math.floor(math.log10(max(needed, 1))) - 1)
    return int(math.ceil(needed / step) * step)


def _answer(question: Question) -> dict[str, object]:
    evidence, needed = question.evidence, None
    verdict, said = decide(evidence)
    if verdict in (Verdict.HOLDS, Verdict.FAILS):
        why = ""
    elif verdict == Verdict.INCONCLUSIVE:
        needed = n_needed(evidence, question.n)
        too = f", with more {listed(question.also_drawn)} too" * bool(question.also_drawn)
        why = (
            f"This run has {question.n:,} {question.units}. About {needed:,} would settle it{too}."
        )
        if needed > question.most:
            why += f" Your table has only {question.most:,} items, so it must grow first."
    elif evidence.invalid_reason:
        why = said
    elif evidence.coarse not in _PASSED:
        why = question.coarse_remedy or said
    elif math.isnan(evidence.ci_low + evidence.ci_high):
        why = "Too few values could be read for an interval."
    else:
        why = question.fine_remedy or said
    is_measured = not math.isnan((question.shown or evidence).ci_low)
    reasons = [question.finding * is_measured, why]
    return {
        **vars(evidence),
        **(question.shown._asdict() if question.shown else {}),
        "question_id": evidence.claim_id,
        "question": question.text,
        "answer": {Verdict.HOLDS: YES, Verdict.FAILS: NO}.get(verdict, CANNOT_TELL),
        "n": question.n,
        "n_needed": needed,
        "reason": " ".join(filter(None, [*reasons, evidence.note])),
    }
