"""The questions about a concept and its vector, each with its evidence in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from undertone.report.answers import Question
from undertone.report.findings import estimate, number
from undertone.report.verdict import Control, Evidence
from undertone.stats.estimate import UNKNOWN, Estimate, least, signed
from undertone.steering.tuning.comparisons import PROBABILITY
from undertone.steering.tuning.inputs import FEWEST_PER_CLASS, Kind
from undertone.steering.tuning.tables import COARSE, FINE, GIVEN, Condition
from undertone.wording import listed

D_MARGIN = 0.5  # a medium effect
MARGIN = 0.05  # of a score or a probability, which run from 0 to 1
FEWEST_PROMPTS = 10
SIGNED = "+.2f"
UNSTEERED, VECTOR, RANDOM = Condition.UNSTEERED, Condition.VECTOR, Condition.RANDOM
PROMPT, BOTH = Condition.PROMPT, Condition.BOTH


@dataclass(frozen=True)
class Findings:
    """All that was measured of one concept in one model.

    Attributes:
        concept: The concept's name.
        model: The model's name.
        kind: What the concept was given as.
        encoding: The rows of `ENCODING`.
        search: The rows of `SEARCH`.
        comparisons: The rows of `COMPARISONS`.
        controls: The test's rows of `CONTROLS`.
    """

    concept: str
    model: str
    kind: str
    encoding: pd.DataFrame
    search: pd.DataFrame
    comparisons: pd.DataFrame
    controls: pd.DataFrame

    def questions(self) -> Iterator[Question]:
        """Yield every question that applies, in the order of the report."""
        yield self._is_encoded()
        yield self._works("steering_works", f"Does steering add {self.concept}?", "concept")
        if self.kind == Kind.CHOICES:
            text = "Does steering make the matching answer to an A/B question likelier?"
            yield self._works("steering_moves_answers", text, PROBABILITY)
        yield self._beats_prompting()
        yield self._adds_to_prompting()
        yield self._costs("fluency", "Does steering cost fluency, and how much?")
        yield self._costs("relevance", "Does steering lead replies away from their prompts?")

    def _is_encoded(self) -> Question:
        text, name = f"Does the model encode {self.concept}?", "concept_encoded"
        if self.encoding.empty:
            why = (
                "A description gives no texts to probe. Give labelled texts or pairs to find out."
                if self.kind == Kind.DESCRIPTION
                else f"A probe needs {FEWEST_PER_CLASS} training texts of each class. Give more."
            )
            evidence = Evidence(name, self.model, *UNKNOWN, 0, D_MARGIN, invalid_reason=why)
            return Question(text, evidence, 0, "texts")
        (row,) = self.encoding.itertuples()
        finding = (
            f"A probe separates held-out high and low texts by a Cohen's d of {estimate(row)}, "
            f"after allowing for their length. With shuffled labels it reaches {number(row.null)}."
        )
        evidence = Evidence(name, self.model, *Estimate.of(row), 0, D_MARGIN)
        return Question(text, evidence, row.n, "texts", finding)

    def _works(self, name: str, text: str, score: str) -> Question:
        plain, random = self._row(score, VECTOR, UNSTEERED), self._row(score, VECTOR, RANDOM)
        what = "the matching answer's probability" if score == PROBABILITY else self._score_name
        finding = (
            f"The vector changes {what} by {estimate(plain, SIGNED)}, and by "
            f"{estimate(random, SIGNED)} compared with random directions that disturb the model as "
            f"much. It moves {number(plain.share_lower, '.0%')} of the {_units(score)} the wrong "
            "way."
        )
        found = least(Estimate.of(plain), Estimate.of(random))
        return self._question(name, text, score, found, plain.n, finding)

    def _beats_prompting(self) -> Question:
        score = self._main_score
        row, alone = self._row(score, VECTOR, PROMPT), self._row(score, PROMPT, UNSTEERED)
        finding = (
            f"A system prompt that asks for {self.concept} changes {self._main_name} by "
            f"{estimate(alone, SIGNED)}. The vector's lead over it is {estimate(row, SIGNED)}."
        )
        return self._beyond("beats_prompting", "Does steering beat prompting?", row, finding)

    def _adds_to_prompting(self) -> Question:
        row = self._row(self._main_score, BOTH, PROMPT)
        finding = (
            f"With that system prompt in place, the vector changes {self._main_name} by "
            f"{estimate(row, SIGNED)}."
        )
        return self._beyond("adds_to_prompting", "Does steering add to prompting?", row, finding)

    def _beyond(self, name: str, text: str, row: Any, finding: str) -> Question:
        """A lead over a prompt that harms, or one that any disturbance would give, is no yes."""
        score = self._main_score
        works = [Estimate.of(self._row(score, VECTOR, other)) for other in (UNSTEERED, RANDOM)]
        found = least(Estimate.of(row), *works)
        if row.ci_low > 0 and not found.ci_low > 0:
            finding += " A yes also needs steering to work by itself."
        return self._question(name, text, score, found, row.n, finding)

    def _costs(self, score: str, text: str) -> Question:
        row, prompted = self._row(score, VECTOR, UNSTEERED), self._row(score, PROMPT, UNSTEERED)
        finding = (
            f"The vector changes {score}, which runs from 0 to 1, by {estimate(row, SIGNED)}. The "
            f"system prompt changes it by {estimate(prompted, SIGNED)}."
        )
        loss = signed(Estimate.of(row), -1)
        return self._question(f"costs_{score}", text, score, loss, row.n, finding)

    def _question(
        self, name: str, text: str, score: str, found: Estimate, n: int, finding: str
    ) -> Question:
        (choice,) = self.search[self.search.recommended].itertuples()
        invalid = note = ""
        is_cost, is_given = name.startswith("costs"), choice.method == GIVEN
        if n < FEWEST_PROMPTS:
            invalid = f"An answer needs {FEWEST_PROMPTS} {_units(score)} with a score, and {n} "
            invalid += "have one. Give more."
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
        seen = (self._row(score, each, UNSTEERED).ci_low > 0 for each in (VECTOR, PROMPT, BOTH))
        return coarse, Control.PASSED if score == "concept" and any(seen) else fine

    def _remedies(self, score: str) -> tuple[str, str]:
        if score == PROBABILITY:
            return "", ""
        row = self._control(score, COARSE)
        what = self.concept if score == "concept" else score
        failed = (
            f"The measure of {what} ({row.instrument}) did not show that it can tell apart "
            f"{row.compares}: its AUC is {estimate(row)}, where chance is 0.5."
        )
        unproven = f"That is no gain, but {row.instrument} has not shown that it sees a small one."
        if score != "concept":
            return f"{failed} Try longer replies.", unproven.replace("gain", "loss")
        advice = (
            "The model may not follow those prompts. Give a few texts or pairs, or a larger model."
            if self.kind == Kind.DESCRIPTION
            else "Check the labels, describe the concept more clearly, or name a larger judge."
        )
        more = "Give pairs that are alike in all else, or name a larger judge."
        return f"{failed} {advice}", f"{unproven} {more}"

    @property
    def _score_name(self) -> str:
        return f"the judge's score of {self.concept}, which runs from 0 to 1,"

    @property
    def _main_score(self) -> str:
        return PROBABILITY if self.kind == Kind.CHOICES else "concept"

    @property
    def _main_name(self) -> str:
        return (
            "the matching answer's probability"
            if self.kind == Kind.CHOICES
            else "the judge's score"
        )

    def _row(self, score: str, condition: Condition, baseline: Condition) -> Any:
        by_key = self.comparisons.set_index(["score", "condition", "baseline"])
        return next(by_key.loc[[(score, condition, baseline)]].itertuples())

    def _control(self, score: str, control: str) -> Any:
        return next(
            self.controls.set_index(["score", "control"]).loc[[(score, control)]].itertuples()
        )


def choice_in_words(choice: Any) -> str:
    """Return a sentence on the `choice`, which is the recommended row of `SEARCH`."""
    vector = "your vector"
    if choice.method != GIVEN:
        vector = (
            f"a vector at layer {choice.layer:g}, fitted by {choice.method.replace('_', ' ')} to "
            f"the texts, each read as a {choice.read_as}"
        )
    harm = "" if choice.sound else " All that it tried damaged the replies, and this did least."
    return f"The search chose the strength α = {choice.alpha:g} and {vector}.{harm}"


def trust_in_words(controls: pd.DataFrame) -> str:
    """Return sentences on who judged the test, and on how its `controls` came out."""
    judges = listed(controls.instrument[controls.score == "concept"])
    passed, lacking = ((controls.result == one).sum() for one in (Control.PASSED, Control.NOT_RUN))
    unrun = f", and {lacking} could not be run" if lacking else ""
    return (
        f"The judge is a model, {judges}, and no person read the replies. The scores passed "
        f"{passed} of their {len(controls)} controls{unrun}."
    )


def _units(score: str) -> str:
    return "test questions" if score == PROBABILITY else "test prompts"
