"""Has a judge score replies, and checks every score against texts that are known to differ."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.annotation.controls import control_auc, paired_auc
from undertone.questions.concept.comparisons import change
from undertone.questions.concept.rounds import REPLIES
from undertone.questions.concept.scores import CONCEPT, COSTS, SCORES, Instruments, Score
from undertone.questions.concept.settings import Condition
from undertone.questions.concept.texts import COARSE, FINE, TRAINING, Kind, control_texts
from undertone.questions.concept.trimming import trimmed_pairs
from undertone.report.verdict import control_result
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate

Check = tuple[Score, str, str, Estimate, int]  # a score, its control, what that compares, AUC and n

SCORED = Table(
    "One round's replies with their scores, from 0 to 1. A score that could not be given is null.",
    key=REPLIES.key,
    columns={**REPLIES.columns, **{score.name: Nullable(NUMBER) for score in SCORES}},
)
CONTROLS = Table(
    "Whether each score can tell apart texts that are known to differ. An AUC of 0.5 is chance. "
    "A control passes at 0.65, with an interval above chance. Any answer needs the coarse "
    "control, and a no needs the fine one as well.",
    key=("score", "control"),
    columns={
        "score": TEXT,
        "control": TEXT,
        "instrument": TEXT,
        "compares": TEXT,
        **ESTIMATE,
        "n": INTEGER,
        "result": TEXT,
    },
)


@dataclass(frozen=True)
class Judge:
    """A round's instruments, with the score of the concept and those of what steering may cost.

    `is_users` says that the concept's score is the user's own metric.
    """

    instruments: Instruments
    concept: Score = CONCEPT
    costs: Sequence[Score] = COSTS
    is_users: bool = False

    def score(self, replies: pd.DataFrame) -> pd.DataFrame:
        """Add to the replies each score that a judge gives."""
        scores = [score for score in (self.concept, *self.costs) if score.by_judge]
        return replies.assign(**{each.name: each.of(replies, self.instruments) for each in scores})

    def rate(self, messages: Sequence[str], replies: Sequence[str]) -> np.ndarray:
        """Score the concept in texts that are not empty."""
        texts = pd.DataFrame({"message": list(messages), "reply": list(replies)}, dtype="str")
        return np.array(self.concept.measure(self.instruments, texts), float)

    def trimmed(self, scored: pd.DataFrame, texts: pd.DataFrame) -> pd.DataFrame:
        """Trim the test's replies and score them again. No text is rated twice."""
        rated = scored.dropna(subset="concept")
        known = dict(zip(zip(rated.prompt, rated.text, strict=True), rated.concept, strict=True))

        def score(prompts: Sequence[str], replies: Sequence[str]) -> np.ndarray:
            asked = list(zip(prompts, replies, strict=True))
            if new := [key for key in dict.fromkeys(asked) if key[1] and key not in known]:
                known.update(zip(new, self.rate(*zip(*new, strict=True)), strict=True))
            return np.array([known.get(key, math.nan) for key in asked])

        own = texts[texts.use == TRAINING] if self.is_users else None
        return trimmed_pairs(scored, self.instruments.concept.name, score, own)

    def controls(
        self, texts: pd.DataFrame, scored: pd.DataFrame, bootstrap: Bootstrap
    ) -> pd.DataFrame:
        """Check the concept's score on the user's texts, and the others on damaged replies."""
        checks = (
            *self._on_texts(control_texts(texts), bootstrap),
            *self._on_damage(scored, bootstrap),
        )
        rows = [
            (
                score.name,
                control,
                score.instrument(self.instruments),
                compares,
                *auc,
                n,
                control_result(auc).value,
            )
            for score, control, compares, auc, n in checks
        ]
        return pd.DataFrame(rows, columns=list(CONTROLS.columns))

    def _on_texts(self, texts: pd.DataFrame, bootstrap: Bootstrap) -> Iterator[Check]:
        rated = texts.assign(score=self.rate(texts.context, texts.text)).dropna(subset="score")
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
            yield self.concept, use, compares, auc, n

    def _on_damage(self, scored: pd.DataFrame, bootstrap: Bootstrap) -> Iterator[Check]:
        for score in self.costs:
            for control, damage in score.controls.items():
                gaps = change(scored, score.name, Condition.UNSTEERED, damage.name).dropna()
                auc = paired_auc(gaps.to_numpy(), bootstrap)
                yield score, control, f"a reply, and {damage.compares}", auc, len(gaps)
