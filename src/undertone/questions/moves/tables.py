"""The tables of a user's own moves and outcome."""

from typing import Any

import numpy as np
import pandas as pd

from undertone.papers.threads.causal.effects import ALL
from undertone.papers.threads.causal.tables import EFFECTS
from undertone.report.tables import CONVERSATION
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.estimate import Estimate

CORRECTED, HUMAN_ONLY = "corrected", "human_only"  # estimators, beside those of `EFFECTS`
CORRECTED_ADJUSTED, CORRECTED_CONTROL = "corrected_adjusted", "corrected_negative_control"
EXCESS, CORRECTED_EXCESS = "excess", "corrected_excess"  # over the negative control
ASINH = "_asinh"  # ends the name of an estimator whose outcome has its extreme values damped
ON_BOTH_SCALES = ("aipw", CORRECTED, HUMAN_ONLY)
PREVALENCE = ["prevalence", "prevalence_low", "prevalence_high"]

MOVE_EFFECTS = Table(
    "Each move's effect on the outcome. `aipw` compares posts that are alike in what precedes "
    "them, their author, time and topic. `aipw_adjusted` takes their own other labels and length "
    "in place of the topic. `negative_control` is the effect on earlier posts, which should be 0. "
    "With people's labels, `corrected` repairs the model's errors, and `human_only` uses theirs "
    "alone. One that ends in `_asinh` damps the extreme values of a heavy tail, as the controls do "
    "if it decides. `baseline` is the mean outcome without the move, and `prevalence` the share of "
    "posts with it.",
    key=EFFECTS.key,
    columns={
        **EFFECTS.columns,
        "threads": Nullable(INTEGER),
        **dict.fromkeys([*PREVALENCE, "baseline"], Nullable(NUMBER)),
    },
)
LABEL_CHECKS = Table(
    "How well the model's labels agree with people's, on your own posts. A labeller passes with an "
    "AUC of 0.65 and an interval above 0.5.",
    key=("label",),
    columns={
        "label": TEXT,
        "n": INTEGER,
        **dict.fromkeys(["precision", "recall", "auc", "ci_low", "ci_high"], Nullable(NUMBER)),
        "result": TEXT,
    },
)
GIVEN_VALUES = Table(
    "The user's own columns that hold a move, the outcome or a covariate. An empty cell has no "
    "row. A category is given as its place in the alphabetical order of all.",
    key=("post_id", "name"),
    columns={"post_id": TEXT, "name": TEXT, "value": NUMBER},
)
DEFINED = Table(
    "Model-labelled: whether each of the user's definitions is true of each post, as 1 or 0, with "
    "the model's uncalibrated probability of yes.",
    key=("post_id", "name"),
    columns={
        "post_id": TEXT,
        "name": TEXT,
        **dict.fromkeys(["value", "confidence"], Nullable(NUMBER)),
        "status": TEXT,
    },
)
SHEET_KEY = Table(
    "Which post each row of the labelling sheet shows. `probability` is a post's chance of being "
    "drawn, and is null for a reply that is only there for its parent's outcome.",
    key=("code",),
    columns={
        "code": TEXT,
        "post_id": TEXT,
        "probability": Nullable(NUMBER),
        "asks_moves": FLAG,
        "asks_outcome": FLAG,
    },
)
MOVE_SUMMARY = Table(
    "For each move and estimator: the share of all posts that make the move, and its effect over n "
    "posts, each with a 95% interval. `trimmed` posts had none to compare with. A hidden cause "
    "would have to explain the share `robustness` of both move and outcome, to bring the effect to "
    "0.",
    key=("tag", "estimator"),
    columns={
        name: MOVE_EFFECTS.columns[name]
        for name in (
            "tag",
            "estimator",
            *PREVALENCE,
            "ate",
            "ci_low",
            "ci_high",
            "n",
            "trimmed",
            "robustness",
        )
    },
)
MOVE_EXAMPLES = Table(
    "Three posts with each move, drawn at random from those that have an outcome. Read them to see "
    "whether the label means what you meant.",
    key=("move", "post_id"),
    columns={"move": TEXT, "post_id": TEXT, "text": TEXT, "outcome": NUMBER},
)
MOVE_THREAD = Table(
    "The start of one thread, picked because it is short and has several of the moves. Each reply "
    "stands below its parent.",
    key=("post_id",),
    columns={"post_id": TEXT, **CONVERSATION},
)


def effect_row(move: str, estimator: str, k: int, effect: Estimate, n: int) -> dict[str, Any]:
    """Return the row for the `effect` of `move` by `estimator`, over `k` hops and `n` posts."""
    row = {"tag": move, "estimator": estimator, "k": k, "split": ALL, "subgroup": ALL, "n": n}
    return row | dict(zip(("ate", "ci_low", "ci_high"), effect, strict=True))


def prevalence_columns(estimate: Estimate) -> dict[str, float]:
    """Return the columns of `MOVE_EFFECTS` that hold the prevalence `estimate`."""
    return dict(zip(PREVALENCE, np.clip(estimate, 0, 1), strict=True))


def rests_on_damped(rows: pd.DataFrame) -> bool:
    """Return whether the answer for one move's `rows` rests on the damped outcome.

    It does wherever there is one, unless the plain mean shows an effect, and shows it more clearly.
    """
    overall = rows[rows.subgroup == ALL].set_index("estimator")
    main = CORRECTED if CORRECTED in overall.index else "aipw"
    clarity = 2 * overall.ate.abs() / (overall.ci_high - overall.ci_low)
    return main + ASINH in clarity and not clarity[main] > max(1, clarity[main + ASINH])
