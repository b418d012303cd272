"""A trained model's predictions, as a table."""

import numpy as np
import pandas as pd
import torch

from undertone.threads.forest import NO_LABEL, Forest
from undertone.threads.networks.base import TreeModel
from undertone.threads.scheme import SENTIMENTS, SHIFTS
from undertone.threads.trees import NO_POST

THREADS_PER_BATCH = 64


@torch.no_grad()
def predict(model: TreeModel, forest: Forest, post_ids: pd.Series) -> pd.DataFrame:
    """`post_ids` names the forest's rows. A root has no shift and no source."""
    model.eval()
    ids = post_ids.to_numpy()
    parts = (
        _predict(model, b, ids[rows.cpu().numpy()]) for rows, b in forest.batches(THREADS_PER_BATCH)
    )
    return pd.concat(parts, ignore_index=True)


def _predict(model: TreeModel, batch: Forest, ids: np.ndarray) -> pd.DataFrame:
    logits = model(batch)
    of_replies = {
        "shift": np.array(SHIFTS)[logits.shift.argmax(dim=1).tolist()],
        "source_id": None,
        "source_rank": None,
    }
    if logits.attribution is not None:
        order = logits.attribution.argsort(dim=1, descending=True, stable=True)
        chosen = batch.ancestors(model.window).gather(1, order[:, :1])[:, 0]
        place = (order == batch.source[:, None]).int().argmax(dim=1)
        rank = torch.where(batch.source == NO_LABEL, torch.nan, place + 1)
        of_replies |= {"source_id": ids[chosen.tolist()], "source_rank": rank.tolist()}
    sentiment = np.array(SENTIMENTS)[logits.sentiment.argmax(dim=1).tolist()]
    replies = pd.DataFrame(of_replies)[(batch.parent != NO_POST).tolist()]
    return pd.DataFrame({"post_id": ids, "sentiment": sentiment}).join(replies)
