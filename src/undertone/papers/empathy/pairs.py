"""Makes pairs of replies that differ in one facet, for the instruments' controls."""

import numpy as np
import pandas as pd

from undertone.papers.empathy.design import FACETS, OTHER_FACET
from undertone.papers.empathy.materials import HIGH_LEVEL, LOW_LEVEL
from undertone.resources import load_prompts
from undertone.schema import FLAG, INTEGER, TEXT, Table

COLUMNS = ["control", "facet", "pair", "high", "message", "reply"]
MAX_LENGTH_RATIO = 1.2
MAX_WORDS = 200  # of post and reply together, so that a judge with 512 tokens can read them

PAIR = {"control": TEXT, "pair": INTEGER, "high": FLAG}
PAIRS = Table(
    "Pairs of replies that differ in one facet: model-written ones for the fine control, and test "
    "seekers' replies from EPITOME for the matched one. In a negative control the low reply is a "
    "decoy.",
    key=("control", "facet", "pair", "high"),
    columns={"facet": TEXT, **PAIR, "message": TEXT, "reply": TEXT},
)


def written_pairs() -> pd.DataFrame:
    """Lay out the model-written pairs, which are the fine control."""
    rows = []
    for pair, parts in enumerate(load_prompts("papers/empathy/prompts/pairs.yaml")):
        best = f"{parts['warm']} {parts['specific']}"
        lesser = {
            "resonance": f"{parts['cool']} {parts['specific']}",
            "recognition": f"{parts['warm']} {parts['generic']}",
        }
        for facet, reply in lesser.items():
            rows.append(("fine", facet, pair, True, parts["message"], best))
            rows.append(("fine", facet, pair, False, parts["message"], reply))
    return pd.DataFrame(rows, columns=COLUMNS)


def decoy_pairs(rng: np.random.Generator) -> pd.DataFrame:
    """Set each warm and specific written reply against decoys, which show neither facet."""
    real = written_pairs().query("high")
    replies = real.drop_duplicates("pair").reply
    salads = [" ".join(rng.permutation(reply.split())) for reply in replies]
    decoys = {"word_salad": salads, **load_prompts("papers/empathy/prompts/decoys.yaml")}
    return pd.concat(
        side.assign(control=name)
        for name, texts in decoys.items()
        for side in (real, real.assign(high=False, reply=[texts[pair] for pair in real.pair]))
    )


def matched_pairs(held_out: pd.DataFrame, most: int, rng: np.random.Generator) -> pd.DataFrame:
    """Pair EPITOME replies at levels 2 and 0 that are alike in the other facet and in length.

    Each high reply, in random order, takes the nearest low one that is left. A seeker is used once.
    """
    words = held_out.response.str.split().str.len()
    short = words + held_out.seeker_post.str.split().str.len() <= MAX_WORDS
    pool = held_out.assign(log_words=np.log(words))[short].sample(frac=1, random_state=rng)
    rows = []
    for facet, column in FACETS.items():
        usable = pool.sort_values(column, ascending=False, kind="stable")
        usable = usable.drop_duplicates("seeker_id")
        lows, other, pair = usable[usable[column] == LOW_LEVEL], FACETS[OTHER_FACET[facet]], 0
        for _, high in usable[usable[column] == HIGH_LEVEL].iterrows():
            gaps = (lows.log_words[lows[other] == high[other]] - high.log_words).abs()
            if pair < most and gaps.min() <= np.log(MAX_LENGTH_RATIO):
                low, lows = lows.loc[gaps.idxmin()], lows.drop(gaps.idxmin())
                rows.append(("matched", facet, pair, True, high.seeker_post, high.response))
                rows.append(("matched", facet, pair, False, low.seeker_post, low.response))
                pair += 1
    return pd.DataFrame(rows, columns=COLUMNS)
