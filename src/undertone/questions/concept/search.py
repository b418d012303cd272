"""Ranks the candidates and strengths of a round by what they do to replies."""

import math

import pandas as pd

from undertone.questions.concept.comparisons import PROBABILITY, by_question, change, credited
from undertone.questions.concept.settings import Stage
from undertone.questions.concept.tables import COARSE, DAMAGE, SEARCH, WHOLE, Condition
from undertone.report.verdict import Control
from undertone.stats.bootstrap import Bootstrap

LOSSES = ["fluency_loss", "relevance_loss", "degenerate_rise"]


def summarise(
    stage: Stage,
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
    probability.

    Args:
        stage: The round, which is one of the search's two.
        directions: The rows of `DIRECTIONS`.
        scored: The round's rows of `SCORED`.
        choices: Its rows of `CHOICES`, of which there may be none.
        controls: Its rows of `CONTROLS`.
        max_loss: The largest loss, and rise in the share of degenerate replies, that is sound.
        bootstrap: Resamples the prompts.

    Returns:
        The round's rows of `SEARCH`. After validation, the best is `recommended`.
    """
    scored = credited(scored).astype({"degenerate": float})
    passed = set(controls.score[(controls.control == COARSE) & (controls.result == Control.PASSED)])
    ranges = {
        score: change(scored, score, damage, Condition.UNSTEERED).mean()
        for (score, control), damage in DAMAGE.items()
        if control == COARSE and score in passed
    }
    gains, gain = (by_question(choices), PROBABILITY) if len(choices) else (scored, "concept")
    rows = []
    for name, alpha in scored[["candidate", "alpha"]].dropna().drop_duplicates().to_numpy():
        gained = _from_unsteered(gains, gain, name, alpha).dropna()
        losses = [
            _from_unsteered(scored, score, name, alpha).mean() / ranges.get(score, math.nan)
            for score in ("fluency", "relevance")
        ]
        losses.append(_from_unsteered(scored, "degenerate", name, alpha).mean())
        own = directions[(directions.candidate == name) & (directions.draw == WHOLE)]
        what = own.sort_values("layer").iloc[len(own) // 2][["read_as", "method", "layer"]]
        is_sound = not any(loss > max_loss for loss in losses)
        found = *bootstrap.mean(gained), *losses, is_sound, False
        rows.append((stage.value, name, *what, alpha, len(gained), *found))
    table = pd.DataFrame(rows, columns=list(SEARCH.columns))
    table.loc[ranked(table).index[0], "recommended"] = stage == Stage.VALIDATION
    return table


def ranked(search: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `search`, the sound ones by their gain and then the rest by their loss."""
    merit = search.value.where(search.sound, -search[LOSSES].max(axis=1))
    order = search.assign(merit=merit).sort_values(["sound", "merit"], ascending=False)
    return search.loc[order.index]


def _from_unsteered(rows: pd.DataFrame, score: str, candidate: str, alpha: float) -> pd.Series:
    own = (rows.candidate == candidate) & (rows.alpha == alpha)
    both = rows[own | (rows.condition == Condition.UNSTEERED)]
    return change(both, score, Condition.VECTOR, Condition.UNSTEERED)
