"""The slots: texts about an item that a method's prompts may name in braces."""

from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.rating import field_values
from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.prediction import answer_words, plain_prompts
from undertone.resources import load_prompts

SHOWN = ("examples", "nearest", "passages")  # made of other texts than the item's
SLOTS = ("target", "text", "baseline", *SHOWN, "hardest")
HARDEST = 2  # how many of an item's dimensions the slot `hardest` names
MIN_HARD_SCORE = 1


def fill_slots(items: pd.DataFrame, exemplars: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Write out every slot for each item.

    Args:
        items: The items that the methods answer.
        exemplars: Their examples and passages.
        ratings: One rater's ratings.

    Returns:
        A column for each of `SLOTS`, indexed by item_id. `hardest` is null for an item without
        SICI.
    """
    wording = load_prompts("papers/stance/prompts/slots.yaml")
    shown = exemplars.assign(answer=exemplars.label.map(answer_words()))
    rows = field_values("{slot}" + "".join(wording[slot] for slot in SHOWN), shown)
    shown["line"] = [wording[row["slot"]].format_map(row) for row in rows]
    lines = shown.sort_values("position").groupby(["slot", "item_id"]).line.agg("\n\n".join)
    scores = ratings.set_index("item_id").loc[items.item_id, list(DIMENSIONS)].to_numpy(float)
    return items.set_index("item_id")[["target", "text"]].assign(
        baseline=[prompt.user for prompt in plain_prompts(items)],
        **{slot: lines[slot].loc[items.item_id].to_numpy() for slot in SHOWN},
        hardest=[_hints(d, wording) for d in scores],
    )


def _hints(scores: np.ndarray, wording: dict[str, Any]) -> str | None:
    if np.isnan(scores).any():
        return None
    hard = [n for n in np.argsort(-scores, kind="stable")[:HARDEST] if scores[n] >= MIN_HARD_SCORE]
    return " ".join(wording["hardest"][DIMENSIONS[n]] for n in hard) or str(wording["easy"])
