"""Ranks the candidates and strengths of a round by what they do to replies."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from undertone.questions.concept.candidates import CANDIDATE, WHOLE
from undertone.questions.concept.comparisons import PROBABILITY, by_question, change, credited
from undertone.questions.concept.costs import Scale
from undertone.questions.concept.scores import COSTS, Score
from undertone.questions.concept.settings import Condition, Round
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.wording import listed

LOSSES = [*(score.loss for score in COSTS), "degenerate_rise"]

SEARCH = Table(
    "What each candidate did to the replies to the validation prompts. `value` is the gain in the "
    "concept, and a loss is a share of the way from unsteered replies to damaged ones. "
    "`excess_loss` is by how much the losses pass their limit together, apart from any that is "
    "`inherent`, as it comes with the concept itself.",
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
        "inherent": Nullable(TEXT),
        "excess_loss": NUMBER,
        "sound": FLAG,
        "recommended": FLAG,
    },
)


def summarise(
    stage: Round,
    directions: pd.DataFrame,
    scored: pd.DataFrame,
    choices: pd.DataFrame,
    scales: Mapping[Score, Scale],
    max_loss: float,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Measure each candidate's gain in the concept, and its losses, at each strength.

    A setting may lose `max_loss` of each cost, and more of an inherent one in proportion to its
    gain. For A/B questions the gain is in the matching answer's probability. After validation, the
    best row is `recommended`.
    """
    scored = credited(scored).astype({"degenerate": float})
    inherent = listed((score.name for score, scale in scales.items() if scale.inherent), "") or None
    gains, gain = (by_question(choices), PROBABILITY) if len(choices) else (scored, "concept")
    rows = []
    for name, alpha in scored[["candidate", "alpha"]].dropna().drop_duplicates().to_numpy():
        gained = _from_unsteered(gains, gain, name, alpha).dropna()
        losses = [
            -_from_unsteered(scored, score.name, name, alpha).mean() / scale.range
            for score, scale in scales.items()
        ]
        losses.append(_from_unsteered(scored, "degenerate", name, alpha).mean())
        allowed = [*(scale.inherent * max(0, gained.mean()) for scale in scales.values()), 0]
        excess = np.nansum((np.subtract(losses, allowed) - max_loss).clip(min=0))
        own = directions[(directions.candidate == name) & (directions.draw == WHOLE)]
        what = own.sort_values("layer").iloc[len(own) // 2][["read_as", "method", "layer"]]
        found = *bootstrap.mean(gained), *losses, inherent, excess, excess == 0, False
        rows.append((stage.value, name, *what, alpha, len(gained), *found))
    table = pd.DataFrame(rows, columns=list(SEARCH.columns))
    table.loc[ranked(table).index[0], "recommended"] = stage == Round.VALIDATION
    return table


def ranked(search: pd.DataFrame) -> pd.DataFrame:
    """Order the search's rows: the sound ones by their gain, and then the rest by their loss.

    Where a cost is inherent, its limit no longer stops a strength that only does more damage. So
    the rows that may gain as much as the best then come first, by their loss.
    """
    best = search.value[search.sound].max()
    tied = search.sound & search.inherent.notna() & (search.ci_high >= best)
    merit = search.value.where(search.sound & ~tied, -search[LOSSES].max(axis=1))
    keys = search.assign(tied=tied, merit=merit)
    return search.loc[keys.sort_values(["sound", "tied", "merit"], ascending=False).index]


def promising(search: pd.DataFrame) -> pd.DataFrame:
    """Order the screening's rows by their gain less their excess loss.

    Soundness is not asked for yet, as a lower strength or training may still bring it.
    """
    rows = search[search.stage == Round.SCREENING]
    merit = rows.value - rows.excess_loss
    return rows.loc[merit.sort_values(ascending=False, kind="stable").index]


def _from_unsteered(rows: pd.DataFrame, score: str, candidate: str, alpha: float) -> pd.Series:
    own = (rows.candidate == candidate) & (rows.alpha == alpha)
    both = rows[own | (rows.condition == Condition.UNSTEERED)]
    return change(both, score, Condition.VECTOR, Condition.UNSTEERED)
