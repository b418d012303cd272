"""Stance items and predictions with planted truths."""

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.outcomes import join_outcomes
from undertone.papers.stance.prediction import BASELINE


def items(labels, prefix="i", **columns):
    ids = [f"{prefix}{n}" for n in range(len(labels))]
    table = {"item_id": ids, "post_id": ids, "text": [f"<{i}>" for i in ids], "label": labels}
    usual = {"turn": range(len(ids)), "corpus": "semeval", "target": "cats", "synthetic": False}
    return pd.DataFrame(table).assign(**usual | columns)


def outcomes(shown, predicted, sici, model="m", method=BASELINE, **columns):
    predictions = shown[["item_id"]].assign(
        label=pd.array(predicted, "str"), model=model, method=method, family="f", cross_corpus=False
    )
    return join_outcomes(shown, shown[["item_id"]].assign(sici=sici), predictions).assign(**columns)


def three_regimes(rng, n=3000, bends=(0.35, 0.65)):
    """The paper's story: against when it is easy, a fall, and none when it is hard."""
    sici, corpus = rng.random(n), rng.choice(["semeval", "vast"], n)
    gold = rng.choice(["favor", "against"], n, p=[0.75, 0.25]).astype(object)
    gold[(corpus == "vast") & (rng.random(n) < 0.15)] = "none"
    right = rng.random(n) < np.interp(sici, [0, *bends, 1], [0.85, 0.85, 0.2, 0.2])
    mistake = np.where(sici < 0.5, "against", "none")
    predicted = np.where(right, gold, np.where(mistake == gold, "favor", mistake))
    return items(gold, corpus=corpus), predicted, sici
