"""The texts that a method's prompts may name."""

import numpy as np
import pandas as pd

from undertone.resources import load_prompts
from undertone.stance.index import DIMENSIONS
from undertone.stance.prediction import answer_words, plain_prompts

SHOWN = ("examples", "nearest", "passages")  # made of other texts than the item's
SLOTS = ("target", "text", "baseline", *SHOWN, "hardest")
HARDEST = 2


def fill_slots(items: pd.DataFrame, exemplars: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Indexed by item_id. `hardest` is null for an item that has no SICI."""
    wording = load_prompts("stance/prompts/slots.yaml")
    shown = exemplars.assign(answer=exemplars.label.map(answer_words()))
    shown["line"] = [wording[row["slot"]].format_map(row) for row in shown.to_dict("records")]
    lines = shown.sort_values("position").groupby(["slot", "item_id"]).line.agg("\n\n".join)
    scores = ratings.set_index("item_id").loc[items.item_id, list(DIMENSIONS)].to_numpy(float)
    hints = np.array([wording["hardest"][name] for name in DIMENSIONS])
    return items.set_index("item_id")[["target", "text"]].assign(
        baseline=[prompt.user for prompt in plain_prompts(items)],
        **{slot: lines[slot].loc[items.item_id].to_numpy() for slot in SHOWN},
        hardest=[
            None if np.isnan(d).any() else " ".join(hints[np.argsort(-d, kind="stable")[:HARDEST]])
            for d in scores
        ],
    )
