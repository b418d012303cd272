"""Scores replies for the concept and for their relevance, and checks all three scores."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from undertone.annotation.controls import control_auc, paired_auc
from undertone.annotation.rating import Rating, Rubric, rate
from undertone.models.interface import LanguageModel
from undertone.questions.concept.comparisons import change
from undertone.questions.concept.inputs import Concept, Kind, control_texts
from undertone.questions.concept.tables import COARSE, CONTROLS, DAMAGE, FINE, Condition
from undertone.questions.concept.trimming import trimmed_pairs
from undertone.report.verdict import control_result
from undertone.resources import load_prompts
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate

if TYPE_CHECKING:
    from undertone.models.local.encoders import SentenceEncoder

SCALE = (1, 7)


def rate_concept(model: LanguageModel, concept: Concept, texts: pd.DataFrame) -> list[Rating]:
    """Rate how much of a concept texts show, by a rubric made from its name and description.

    Args:
        model: The judge.
        concept: The concept.
        texts: Rows with `reply`, and the `message` that it answers, which may be empty.

    Returns:
        A rating from 1 to 7 for each.
    """
    wording = load_prompts("questions/concept/prompts/judge.yaml")
    contexts = [text and wording["context"].format(message=text) for text in texts.message]
    shown = texts.assign(name=concept.name, description=concept.description or "", context=contexts)
    rubric = Rubric(*SCALE, wording["scale"], wording["yes_no"])
    return rate(model, rubric, shown.to_dict("records"))


@dataclass(frozen=True)
class Judge:
    """Scores replies. It sees a prompt and a reply, and never how the reply was made.

    Attributes:
        model: The language model that rates the concept.
        concept: The concept.
        encoder: If given, relevance is the cosine of the prompt's and the reply's embeddings. That
            is for a small model, whose yes follows a reply's tone. Else the model rates it.
    """

    model: LanguageModel
    concept: Concept
    encoder: "SentenceEncoder | None" = None

    def score(self, replies: pd.DataFrame) -> pd.DataFrame:
        """Score replies for the concept and for relevance.

        Args:
            replies: The rows of `REPLIES`.

        Returns:
            The rows of `SCORED`. An empty reply has the relevance 0, and no score for the concept.
        """
        texts, generated = _as_shown(replies)
        concept = pd.Series(self._concept(generated), generated.index, float)
        relevance = pd.Series(self._relevance(texts), texts.index, float).reindex(replies.index)
        return replies.assign(concept=concept, relevance=relevance.mask(replies.text == "", 0))

    def trimmed(self, scored: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of `TRIMMED` for the test's rows `scored` of `SCORED`."""
        rated = scored.dropna(subset="concept")
        known = dict(zip(zip(rated.prompt, rated.text, strict=True), rated.concept, strict=True))

        def score(prompts: Sequence[str], replies: Sequence[str]) -> np.ndarray:
            asked = list(zip(prompts, replies, strict=True))
            new = [key for key in dict.fromkeys(asked) if key[1] and key not in known]
            found = self._concept(pd.DataFrame(new, columns=["message", "reply"], dtype="str"))
            known.update(zip(new, found, strict=True))
            return np.array([known.get(key, math.nan) for key in asked])

        return trimmed_pairs(scored, self.concept.name, score)

    def controls(
        self, texts: pd.DataFrame, scored: pd.DataFrame, bootstrap: Bootstrap
    ) -> pd.DataFrame:
        """Check that each score can tell apart texts that are known to differ.

        Args:
            texts: The rows of `TEXTS`.
            scored: One round's rows of `SCORED`, with its damaged replies.
            bootstrap: Draws the intervals.

        Returns:
            The rows of `CONTROLS`.
        """
        rows = [
            (score, control, instrument, compares, *auc, n, control_result(auc).value)
            for score, control, instrument, compares, auc, n in (
                *self._concept_controls(control_texts(texts), bootstrap),
                *self._damage_controls(scored, bootstrap),
            )
        ]
        return pd.DataFrame(rows, columns=list(CONTROLS.columns))

    def ask(self, checked: pd.DataFrame, replies: pd.DataFrame) -> None:
        """Make the model's calls for the control texts `checked` and for `replies`, and no more."""
        texts, generated = _as_shown(replies)
        self._concept(pd.DataFrame({"message": checked.context, "reply": checked.text}))
        self._concept(generated)
        if self.model.spec.rates_by == "scale":
            self._relevance(texts)

    def _concept_controls(
        self, texts: pd.DataFrame, bootstrap: Bootstrap
    ) -> Iterator[tuple[str, str, str, str, Estimate, int]]:
        shown = pd.DataFrame({"message": texts.context, "reply": texts.text})
        rated = texts.assign(score=np.array(self._concept(shown), float)).dropna(subset="score")
        is_described = texts.kind.iloc[0] == Kind.DESCRIPTION
        sides = "replies under opposite system prompts" if is_described else "high and low texts"
        for use, compares in {COARSE: sides, FINE: "pairs, cut to equal length"}.items():
            rows = rated[rated.use == use]
            if rows.pair.isna().all():
                auc, n = control_auc(rows.score, rows.high, bootstrap), len(rows)
            else:
                signed = rows.score.where(rows.high, -rows.score)
                gaps = signed.groupby(rows.pair).sum(min_count=2).dropna()
                auc, n = paired_auc(gaps.to_numpy(), bootstrap), len(gaps)
            yield "concept", use, self.model.spec.name, compares, auc, n

    def _damage_controls(
        self, scored: pd.DataFrame, bootstrap: Bootstrap
    ) -> Iterator[tuple[str, str, str, str, Estimate, int]]:
        names = {
            "fluency": "the unsteered model",
            "relevance": (self.encoder or self.model).spec.name,
        }
        for (score, control), damage in DAMAGE.items():
            gaps = change(scored, score, Condition.UNSTEERED, damage).dropna().to_numpy()
            compares = f"a reply, and {'it with ' * (score == 'fluency')}{damage}"
            yield score, control, names[score], compares, paired_auc(gaps, bootstrap), len(gaps)

    def _concept(self, texts: pd.DataFrame) -> list[float]:
        return _from_0_to_1(rate_concept(self.model, self.concept, texts))

    def _relevance(self, texts: pd.DataFrame) -> Sequence[float]:
        if self.encoder is None:
            question = load_prompts("questions/concept/prompts/judge.yaml")["relevance"]
            rubric = Rubric(*SCALE, question, question)
            return _from_0_to_1(rate(self.model, rubric, texts.to_dict("records")))
        if texts.empty:
            return []
        places, distinct = pd.factorize(pd.concat([texts.message, texts.reply]))
        messages, replies = np.split(self.encoder.embed(distinct)[places], 2)
        return list((messages * replies).sum(axis=1).clip(0, 1))


def _as_shown(replies: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the replies that have a text, and those of them that were not damaged on purpose."""
    said = replies[replies.text.fillna("") != ""]
    texts = pd.DataFrame({"message": said.prompt, "reply": said.text})
    return texts, texts[~said.condition.isin(DAMAGE.values())]


def _from_0_to_1(ratings: Sequence[Rating]) -> list[float]:
    low, high = SCALE
    return [math.nan if r.score is None else (r.score - low) / (high - low) for r in ratings]
