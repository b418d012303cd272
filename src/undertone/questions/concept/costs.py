"""Puts what steering costs on one scale, and sets aside a cost that is the concept itself."""

import math
from typing import NamedTuple

import pandas as pd

from undertone.questions.concept.comparisons import change
from undertone.questions.concept.metric_names import REFUSAL
from undertone.questions.concept.scores import COSTS, HIGH_TEXT, LOW_TEXT, RELEVANCE, Score
from undertone.questions.concept.settings import Condition
from undertone.questions.concept.texts import COARSE
from undertone.report.verdict import Control

SHOWN_PER_CLASS, SHOWN_WORDS = 24, 40
INHERENT = 0.5  # the loss, from the low texts to the high ones, that makes a cost the concept's own


class Scale(NamedTuple):
    """How to read one cost. A loss is a share of the way from unsteered replies to damaged ones.

    Attributes:
        level: The unsteered replies' mean score.
        range: How much lower that of the damaged ones is. It is NaN if the score failed that
            control, and its losses then rule nothing out.
        inherent: The loss that comes with the concept at its fullest. It is mostly 0.
    """

    level: float
    range: float
    inherent: float = 0.0

    def loss(self, scores: pd.Series) -> pd.Series:
        """Give each reply's loss."""
        return (self.level - scores) / self.range


def own_texts(texts: pd.DataFrame) -> pd.DataFrame:
    """Lay the start of some training texts out as replies, so that their costs are scored too."""
    rows = texts.groupby("high").head(SHOWN_PER_CLASS)
    shown = {
        "prompt_id": rows.text_id,
        "prompt": rows.context,
        "condition": rows.high.map({True: HIGH_TEXT, False: LOW_TEXT}),
        "text": rows.text.str.split().str[:SHOWN_WORDS].str.join(" "),
    }
    return pd.DataFrame(shown).assign(status="ok", degenerate=False)


def scales(scored: pd.DataFrame, controls: pd.DataFrame) -> dict[Score, Scale]:
    """Find each cost's scale, from a round's unsteered replies, damaged ones and `own_texts`."""
    passed = set(controls.score[(controls.control == COARSE) & (controls.result == Control.PASSED)])
    found = {}
    for score in COSTS:
        gaps = change(scored, score.name, Condition.UNSTEERED, score.controls[COARSE].name)
        level = scored[score.name][scored.condition == Condition.UNSTEERED].mean()
        scale = Scale(level, gaps.mean() if score.name in passed else math.nan)
        found[score] = scale._replace(inherent=_inherent(scored, score, scale))
    return found


def _inherent(scored: pd.DataFrame, score: Score, scale: Scale) -> float:
    texts = scored[scored.condition.isin([HIGH_TEXT, LOW_TEXT])]
    losses = scale.loss(texts[score.name])
    if score is RELEVANCE:  # of a text without a prompt, all that is known is whether it refuses
        refuses = texts.text.map(REFUSAL.search).notna()
        losses = losses.where(texts.prompt != "", refuses.astype(float))
    gap = losses[texts.condition == HIGH_TEXT].mean() - losses[texts.condition == LOW_TEXT].mean()
    return min(1.0, float(gap)) if gap > INHERENT else 0.0
