"""A recommended steering vector, with its answers and all the evidence for them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.questions.concept.answers import Findings
from undertone.questions.concept.candidates import WHOLE, draws_of
from undertone.questions.concept.comparisons import FIRST_OPTION, compare
from undertone.questions.concept.findings import (
    choice_in_words,
    side_effects_in_words,
    trust_in_words,
)
from undertone.questions.concept.settings import Concept, Condition, file_stem
from undertone.report.answers import answers_in_words, answers_table
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.direction import Direction
from undertone.steering.export import export, with_evidence

STUDY = "empathy"  # the workflow's study that takes a concept, whose name the answers carry
EVIDENCE = ["question_id", "question", "answer", "value", "ci_low", "ci_high", "n", "reason"]


@dataclass(frozen=True)
class SteeringResult:
    """What `tune_steering` found. Print it to read the answers.

    Attributes:
        name: The concept's name, with "less" before it if it was suppressed.
        direction: The recommended vector. Its `alpha` is the recommended strength, which
            `direction.applied(model)` uses, and its `evidence` holds the answers.
        answers: A row for each question, with the columns of `answers.parquet`.
        search: Each candidate's gain and losses at each strength, on the validation prompts.
        comparisons: The mean change of each score between the vector and each baseline, on the
            test prompts.
        controls: Whether each score could tell apart texts that are known to differ.
        side_effects: What else the vector changes, such as accuracy, perplexity and length, with
            the columns `measure`, `change`, `ci_low` and `ci_high`.
        replies: Every reply to a test prompt, with its `concept`, `fluency` and `relevance`.

    Example:
        >>> texts = pd.read_csv("examples/politeness.csv")
        >>> quick = {"judge": "flan-t5-small", "methods": ["mean_difference"], "layers": [15]}
        >>> quick |= {"max_prompts": 5, "max_new_tokens": 6, "shuffles": 5, "read_as": ["reply"]}
        >>> result = ut.tune_steering("smollm2-135m", texts, name="politeness", **quick)
        >>> [path.name for path in result.export("vectors")]
        ['politeness.safetensors', 'politeness.gguf']
    """

    name: str
    direction: Direction
    answers: pd.DataFrame = field(repr=False)
    search: pd.DataFrame = field(repr=False)
    comparisons: pd.DataFrame = field(repr=False)
    controls: pd.DataFrame = field(repr=False)
    replies: pd.DataFrame = field(repr=False)
    side_effects: pd.DataFrame = field(repr=False)

    def __str__(self) -> str:
        (choice,) = self.search[self.search.recommended].itertuples()
        parts = (
            choice_in_words(choice),
            answers_in_words(self.answers),
            side_effects_in_words(self.side_effects),
            trust_in_words(self.controls),
        )
        return "\n\n".join(parts)

    def export(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the vector as safetensors, and as a control vector for llama.cpp.

        Args:
            folder: Where to write. The files have the concept's name.

        Returns:
            The paths.

        Raises:
            InputError: A file cannot be written.
        """
        return export(self.direction, Path(folder).expanduser(), file_stem(self.name))


def recommended(tables: Mapping[str, pd.DataFrame]) -> tuple[Any, Direction]:
    """Look up the recommended row of the search, and its vector."""
    (choice,) = tables["search"][tables["search"].recommended].itertuples()
    return choice, draws_of(tables["directions"], choice.candidate, WHOLE)[WHOLE]


def conclude(
    concept: Concept, tables: Mapping[str, pd.DataFrame], bootstrap: Bootstrap
) -> SteeringResult:
    """Answer the questions from the test's tables, and attach the answers to the chosen vector."""
    model: dict[str, Any] = tables["model"].iloc[0].dropna().to_dict()
    search, scored, controls = tables["search"], tables["scored"], tables["controls"]
    comparisons = compare(scored, tables["trimmed"], tables["choices"], bootstrap)
    about = concept, str(model.pop("model")), tables["texts"].kind.iloc[0]
    words = tables["trimmed"].groupby("condition").word.first().dropna().to_dict()
    spared = next(iter(tables["trimmed"].spared.dropna()), "")
    findings = Findings(*about, tables["encoding"], search, comparisons, controls, words, spared)
    answers = answers_table(STUDY, findings.questions())
    choice, direction = recommended(tables)
    direction = replace(direction, method=choice.method, **model)
    direction = with_evidence(direction, choice.alpha, answers[EVIDENCE])
    found = answers, search, comparisons, controls, scored
    panel = _with_letter_bias(tables["side_effects"], comparisons)
    return SteeringResult(concept.title, direction, *found, panel)


def _with_letter_bias(panel: pd.DataFrame, comparisons: pd.DataFrame) -> pd.DataFrame:
    """The test has measured it, if the concept was given as A/B questions."""
    wanted = [FIRST_OPTION, Condition.VECTOR, Condition.UNSTEERED]
    rows = comparisons[(comparisons[["score", "condition", "baseline"]] == wanted).all(axis=1)]
    rows = rows.rename(columns={"value": "change", "baseline_mean": "unsteered"})
    bias = rows.assign(measure="probability of the first letter")[list(panel)]
    return pd.concat([panel, bias], ignore_index=True)
