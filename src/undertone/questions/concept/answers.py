"""Answers the questions about a concept's vector from its test, with the evidence in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from undertone.questions.concept.candidates import GIVEN
from undertone.questions.concept.comparisons import CONTROLLED, FIRST_OPTION, PROBABILITY
from undertone.questions.concept.encoding import is_encoded
from undertone.questions.concept.scores import COSTS, RELEVANCE
from undertone.questions.concept.search import LOSSES
from undertone.questions.concept.settings import Concept, Condition
from undertone.questions.concept.texts import COARSE, FINE, Kind
from undertone.report.answers import Question
from undertone.report.findings import change, estimate, number
from undertone.report.verdict import CHANCE_AUC, CONTROL_AUC, Control, Evidence
from undertone.stats.estimate import Estimate, least, signed
from undertone.wording import listed

MARGIN = 0.05  # of a score or a probability, which run from 0 to 1
KEPT = 0.25  # the share of a gain that its controlled form must keep, unless it reaches the margin
FEWEST_PROMPTS = 10
CEILING = 1 - 2 * MARGIN  # from a higher start, a gain that matters has little room to show
UNSTEERED, VECTOR, RANDOM = Condition.UNSTEERED, Condition.VECTOR, Condition.RANDOM
PROMPT, BOTH = Condition.PROMPT, Condition.BOTH
Contrast = tuple[Condition, Condition]  # a condition and its baseline
WORKS = [(VECTOR, UNSTEERED), (VECTOR, RANDOM)]


@dataclass(frozen=True)
class Findings:
    """All that was measured of one concept in one model.

    Attributes:
        concept: The concept.
        model: The model's name.
        kind: What the concept was given as.
        encoding: The rows of `ENCODING`.
        search: The rows of `SEARCH`.
        comparisons: The rows of `COMPARISONS`.
        controls: The test's rows of `CONTROLS`.
        words: For each condition, the word that trimming took out beside the concept's name.
        spared: The words that it left in, as the user's own score consists of them.
    """

    concept: Concept
    model: str
    kind: str
    encoding: pd.DataFrame
    search: pd.DataFrame
    comparisons: pd.DataFrame
    controls: pd.DataFrame
    words: Mapping[str, str]
    spared: str = ""

    def questions(self) -> Iterator[Question]:
        """Answer every question that applies, in the order of the report."""
        name = self.concept.name
        classes_differ = self._control("concept", COARSE).result == Control.PASSED
        yield is_encoded(name, self.model, self.kind, self.encoding, classes_differ)
        verb = "suppress" if self.concept.suppress else "add"
        yield self._works("steering_works", f"Does steering {verb} {name}?", "concept")
        if self.kind == Kind.CHOICES:
            text = f"Does steering make the {self._answer} answer to an A/B question likelier?"
            yield self._works("steering_moves_answers", text, PROBABILITY)
        yield self._beats_prompting()
        yield self._adds_to_prompting()
        for score in COSTS:
            yield self._costs(score.name, score.question)

    def _works(self, name: str, text: str, score: str) -> Question:
        plain, random = (self._row(score, *contrast) for contrast in WORKS)
        finding = (
            f"The vector changes {self._name_of(score)} by {change(plain)}, from "
            f"{number(plain.baseline_mean)} on a scale of 0 to 1, and by "
            f"{change(random)} compared with random directions. "
            f"{self._controlled(score, *WORKS[0])} It moves {number(plain.share_lower, '.0%')} of "
            f"the {_units(score)} the wrong way."
        )
        # An answer must show the interval that kept it from a yes.
        for row in self._rows([CONTROLLED[score]], WORKS[1:]):
            if random.ci_low > 0 >= row.ci_low:
                finding += f" After that trimming, it leads random directions by {change(row)}."
        if score == PROBABILITY:
            first = self._row(FIRST_OPTION, VECTOR, UNSTEERED)
            finding += (
                " It takes the probability of the alphabetically first option from "
                f"{number(first.baseline_mean)} to {number(first.baseline_mean + first.value)}."
            )
        return self._gain(name, text, score, WORKS, finding)

    def _beats_prompting(self) -> Question:
        score = self._main_score
        row, alone = self._row(score, VECTOR, PROMPT), self._row(score, PROMPT, UNSTEERED)
        finding = (
            f"The vector's lead over a system prompt is {change(row)} in "
            f"{self._name_of(score)}, which is {number(row.baseline_mean)} under that prompt. The "
            f"prompt, which asks for {self.concept.aim}, changes it by {change(alone)}."
        )
        return self._beyond("beats_prompting", "Does steering beat prompting?", VECTOR, finding)

    def _adds_to_prompting(self) -> Question:
        row = self._row(self._main_score, BOTH, PROMPT)
        finding = (
            f"Beside the system prompt, the vector changes {self._name_of(self._main_score)} "
            f"by {change(row)}, from {number(row.baseline_mean)}."
        )
        return self._beyond("adds_to_prompting", "Does steering add to prompting?", BOTH, finding)

    def _beyond(self, name: str, text: str, condition: Condition, finding: str) -> Question:
        """A lead over a prompt that harms, or one that any disturbance would give, is no yes."""
        score, lead = self._main_score, [(condition, PROMPT)]
        if self._least([score], lead).ci_low > 0:
            finding = f"{finding} {self._controlled(score, *lead[0])}".strip()
            if not self._least([score, CONTROLLED[score]], WORKS).ci_low > 0:
                finding += " A yes also needs steering to work by itself."
        return self._gain(name, text, score, [*lead, *WORKS], finding)

    def _costs(self, score: str, text: str) -> Question:
        row, prompted = self._row(score, VECTOR, UNSTEERED), self._row(score, PROMPT, UNSTEERED)
        finding = (
            f"The vector changes {score} by {change(row)}, from "
            f"{number(row.baseline_mean)} on a scale of 0 to 1. The system prompt changes it by "
            f"{change(prompted)}."
        )
        loss = signed(Estimate.of(row), -1)
        return self._question(f"costs_{score}", text, score, loss, row.n, finding)

    def _gain(
        self, name: str, text: str, score: str, contrasts: Sequence[Contrast], finding: str
    ) -> Question:
        """A yes needs every contrast, in the score and in its controlled form."""
        found = self._least([score, CONTROLLED[score]], contrasts)
        n = self._row(score, *contrasts[0]).n
        question = self._question(name, text, score, found, n, finding)
        # A sliver that trimming leaves of a large gain, such as the rest of a phrase, is no yes.
        floor = min(MARGIN, KEPT * self._least([score], contrasts).value)
        doubt = self._doubt_of_no(score, contrasts)
        fine = Control.FAILED if doubt else question.evidence.fine
        evidence = replace(question.evidence, fine=fine, floor=floor)
        return replace(question, evidence=evidence, fine_remedy=doubt or question.fine_remedy)

    def _doubt_of_no(self, score: str, contrasts: Sequence[Contrast]) -> str:
        """Say why a small statistic would not show that steering fails, if it would not."""
        if not self._least([score], contrasts).ci_high < MARGIN:
            if score == PROBABILITY:
                return "Try other `layers`, or a larger model."
            return (
                f"Read the replies, to see whether they show what you mean by {self.concept.aim}."
            )
        if not self._least([score], WORKS).ci_high < MARGIN:
            return ""  # it is the prompt that the vector does not beat
        if self._row(score, VECTOR, UNSTEERED).baseline_mean > CEILING:
            return f"That start leaves little room to gain. Give {_units(score)} that start lower."
        tried = self.search[~self.search.sound & (self.search.ci_low > MARGIN)]
        if (tried[RELEVANCE.loss] == tried[LOSSES].max(axis=1)).any():
            return (
                "But the search rejected a setting that did gain, as its replies left their "
                "prompts. If the concept itself does that, give high texts that do, or raise "
                "`max_loss`."
            )
        return ""

    def _controlled(self, score: str, condition: Condition, baseline: Condition) -> str:
        """Describe the contrast in the controlled form of a score, if it has one."""
        if not (rows := self._rows([CONTROLLED[score]], [(condition, baseline)])):
            return ""
        how, cause = "Apart from any pull towards a letter or a guess", "such a pull"
        if score != PROBABILITY:
            gone = ["repetitions", "the concept's name"]
            gone += [f"the word '{self.words[condition]}'"] if condition in self.words else []
            how = f"At equal length, and without {listed(gone)}"
            how += f", but with your score's own words ({self.spared})" * bool(self.spared)
            cause = "length, repetition or one word"
        is_lost = self._row(score, condition, baseline).ci_low > 0 >= rows[0].ci_low
        so = f", so it may come from {cause} alone" if is_lost else ""
        what = "lead over the prompt" if (condition, baseline) == (VECTOR, PROMPT) else "gain"
        return f"{how}, the vector's {what} is {change(rows[0])}{so}."

    def _question(
        self, name: str, text: str, score: str, found: Estimate, n: int, finding: str
    ) -> Question:
        (choice,) = self.search[self.search.recommended].itertuples()
        invalid = note = ""
        is_cost, is_given = name.startswith("costs"), choice.method == GIVEN
        if n < FEWEST_PROMPTS:
            invalid = f"An answer needs {FEWEST_PROMPTS} {_units(score)} with a score, and {n} "
            invalid += "have one. Give more, or a judge or score that can read the replies."
        elif not choice.sound and not is_cost:
            invalid = "Every strength that was tried damaged the replies. Try lower `strengths`."
        elif is_given and name == "steering_works":
            note = "The interval takes your vector as given, and does not cover its training texts."
        coarse, fine = self._controls(score)
        evidence = Evidence(
            name, self.model, *found, 0, MARGIN, coarse, fine, note=note, invalid_reason=invalid
        )
        drawn = ["training texts"] * (not is_given) + ["random directions"] * (not is_cost)
        remedies = self._remedies(score)
        return Question(text, evidence, n, _units(score), finding, *remedies, also_drawn=drawn)

    def _controls(self, score: str) -> tuple[Control, Control]:
        if score == PROBABILITY:
            return Control.NOT_NEEDED, Control.NOT_NEEDED
        coarse, fine = (Control(self._control(score, kind).result) for kind in (COARSE, FINE))
        # A judge that has seen a change in these very replies can see one, whatever pairs show.
        seen = score == "concept" and any(
            self._least([score, CONTROLLED[score]], [(each, UNSTEERED)]).ci_low > 0
            for each in (VECTOR, PROMPT)
        )
        return coarse, Control.PASSED if seen else fine

    def _remedies(self, score: str) -> tuple[str, str]:
        if score == PROBABILITY:
            return "", ""
        row = self._control(score, COARSE)
        what = self.concept.name if score == "concept" else score
        failed = (
            f"The measure of {what} ({row.instrument}) did not show that it can tell apart "
            f"{row.compares}: its AUC is {estimate(row, '.3f')}, and must reach {CONTROL_AUC} with "
            f"its interval above {CHANCE_AUC}, which is chance."
        )
        unproven = f"That is no gain, but {row.instrument} has not shown that it sees a small one."
        if score != "concept":
            return f"{failed} Try longer replies.", unproven.replace("gain", "loss")
        advice = (
            "The model may not follow those prompts. Give a few texts or pairs, or a larger model."
            if self.kind == Kind.DESCRIPTION
            else "Check the labels. Then describe the concept, or give another judge or score."
        )
        more = "Give pairs that are alike in all else, or another judge or score."
        return f"{failed} {advice}", f"{unproven} {more}"

    @property
    def _main_score(self) -> str:
        return PROBABILITY if self.kind == Kind.CHOICES else "concept"

    @property
    def _answer(self) -> str:
        return "non-matching" if self.concept.suppress else "matching"

    def _name_of(self, score: str) -> str:
        if score == PROBABILITY:
            return f"the {self._answer} answer's probability"
        return f"the score for {self.concept.aim}"

    def _least(self, scores: Sequence[str], contrasts: Sequence[Contrast]) -> Estimate:
        return least(*map(Estimate.of, self._rows(scores, contrasts)))

    @cached_property
    def _compared(self) -> list[Any]:
        return list(self.comparisons.itertuples())

    def _rows(self, scores: Sequence[str], contrasts: Sequence[Contrast]) -> list[Any]:
        return [
            row
            for row in self._compared
            if row.score in scores and (row.condition, row.baseline) in contrasts
        ]

    def _row(self, score: str, condition: Condition, baseline: Condition) -> Any:
        return self._rows([score], [(condition, baseline)])[0]

    def _control(self, score: str, control: str) -> Any:
        return next(
            self.controls.set_index(["score", "control"]).loc[[(score, control)]].itertuples()
        )


def _units(score: str) -> str:
    return "test questions" if score == PROBABILITY else "test prompts"
