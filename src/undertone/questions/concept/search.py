"""Ranks the candidates and strengths of a round by what they do to replies."""

import math

import pandas as pd

from undertone.questions.concept.candidates import CANDIDATE, WHOLE
from undertone.questions.concept.comparisons import PROBABILITY, by_question, change, credited
from undertone.questions.concept.scores import COSTS
from undertone.questions.concept.settings import Condition, Round
from undertone.questions.concept.texts import COARSE
from undertone.report.verdict import Control
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap

LOSSES = [*(score.loss for score in COSTS), "degenerate_rise"]

SEARCH = Table(
    "What each candidate did to the replies to the validation prompts. `value` is the gain in the "
    "concept, and a loss is a share of the way from unsteered replies to damaged ones.",
    key=("stage", "candidate", "alpha"),
    columns={
        "stage": TEXT,
        **CANDIDATE,
        "layer": INTEGER,
        "alpha": NUMBER,
        "n": INTEGER,
        **ESTIMATE,
        **{score.loss: Nullable(NUMBER) for score in COSTS},
        "degenerate_rise": NUMBER,
        "sound": FLAG,
        "recommended": FLAG,
    },
)


def summarise(
    stage: Round,
    directions: pd.DataFrame,
    scored: pd.DataFrame,
    choices: pd.DataFrame,
    controls: pd.DataFrame,
    max_loss: float,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Measure each candidate's gain in the concept, and its losses, at each strength.

    A loss is a share of the way from the unsteered replies to the damaged ones of the score's
    control, so that it means the same for every instrument. If that control did not pass, the loss
    is null and rules nothing out. For A/B questions the gain is in the matching answer's
    probability. After validation, the best row is `recommended`.
    """
    scored = credited(scored).astype({"degenerate": float})
    passed = set(controls.score[(controls.control == COARSE) & (controls.result == Control.PASSED)])
    ranges = {
        score.name: change(
            scored, score.name, score.controls[COARSE].name, Condition.UNSTEERED
        ).mean()
        if score.name in passed
        else math.nan
        for score in COSTS
    }
    gains, gain = (by_question(choices), PROBABILITY) if len(choices) else (scored, "concept")
    rows = []
    for name, alpha in scored[["candidate", "alpha"]].dropna().drop_duplicates().to_numpy():
        gained = _from_unsteered(gains, gain, name, alpha).dropna()
        losses = [
            _from_unsteered(scored, score, name, alpha).mean() / whole
            for score, whole in ranges.items()
        ]
        losses.append(_from_unsteered(scored, "degenerate", name, alpha).mean())
        own = directions[(directions.candidate == name) & (directions.draw == WHOLE)]
        what = own.sort_values("layer").iloc[len(own) // 2][["read_as", "method", "layer"]]
        is_sound = not any(loss > max_loss for loss in losses)
        found = *bootstrap.mean(gained), *losses, is_sound, False
        rows.append((stage.value, name, *what, alpha, len(gained), *found))
    table = pd.DataFrame(rows, columns=list(SEARCH.columns))
    table.loc[ranked(table).index[0], "recommended"] = stage == Round.VALIDATION
    return table


def ranked(search: pd.DataFrame) -> pd.DataFrame:
    """Order the search's rows: the sound ones by their gain, and then the rest by their loss."""
    merit = search.value.where(search.sound, -search[LOSSES].max(axis=1))
    order = search.assign(merit=merit).sort_values(["sound", "merit"], ascending=False)
    return search.loc[order.index]


def _from_unsteered(rows: pd.DataFrame, score: str, candidate: str, alpha: float) -> pd.Series:
    own = (rows.candidate == candidate) & (rows.alpha == alpha)
    both = rows[own | (rows.condition == Condition.UNSTEERED)]
    return change(both, score, Condition.VECTOR, Condition.UNSTEERED)
