"""A trained model's predictions, as tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.forest import NO_LABEL, Forest
from undertone.papers.threads.networks.base import Logits, TreeModel
from undertone.papers.threads.networks.losses import attribution_weights
from undertone.papers.threads.scheme import SENTIMENTS, SHIFTS
from undertone.schema import NUMBER, TEXT, Table
from undertone.status import Status

THREADS_PER_BATCH = 64

ATTRIBUTIONS = Table(
    "C3T's attribution weights above zero, in the threads not trained on.",
    key=("post_id", "ancestor_id"),
    columns={"post_id": TEXT, "ancestor_id": TEXT, "weight": NUMBER},
)


def predict(model: TreeModel, forest: Forest, post_ids: pd.Series) -> pd.DataFrame:
    """Predict each post's sentiment, shift and source, as `PREDICTIONS` without the run's columns.

    `post_ids` names the forest's rows. A root has no shift and no source.
    """
    parts = (_predict(*each, model.window) for each in _run(model, forest, post_ids))
    return pd.concat(parts, ignore_index=True).assign(status=Status.OK)


def attributions(model: TreeModel, forest: Forest, post_ids: pd.Series) -> pd.DataFrame:
    """List each reply's attribution weights above zero, as the rows of `ATTRIBUTIONS`."""
    parts = []
    for logits, batch, ids in _run(model, forest, post_ids):
        assert logits.attribution is not None
        ancestors = batch.ancestors(model.window)
        weights = attribution_weights(logits.attribution, model.settings.attribution)
        kept = (weights > 0) & (ancestors != NO_POST)
        ends = {"post_id": kept.nonzero()[:, 0], "ancestor_id": ancestors[kept]}
        named = {column: ids[rows.tolist()] for column, rows in ends.items()}
        parts.append(pd.DataFrame({**named, "weight": weights[kept].tolist()}))
    return pd.concat(parts, ignore_index=True)


@torch.no_grad()
def _run(
    model: TreeModel, forest: Forest, post_ids: pd.Series
) -> Iterator[tuple[Logits, Forest, np.ndarray]]:
    model.eval()
    ids = post_ids.to_numpy()
    for rows, batch in forest.batches(THREADS_PER_BATCH):
        yield model(model.prepare(batch)), batch, ids[rows.tolist()]


def _predict(logits: Logits, batch: Forest, ids: np.ndarray, window: int) -> pd.DataFrame:
    of_replies = {
        "shift": np.array(SHIFTS)[logits.shift.argmax(dim=1).tolist()],
        **dict.fromkeys(["source_id", "source_hops", "source_rank", "source_status"]),
    }
    if logits.attribution is not None:
        order = logits.attribution.argsort(dim=1, descending=True, stable=True)
        place = (order == batch.source[:, None]).int().argmax(dim=1)
        of_replies |= {
            "source_id": ids[batch.ancestors(window).gather(1, order[:, :1])[:, 0].tolist()],
            "source_hops": (order[:, 0] + 1).tolist(),
            "source_rank": torch.where(batch.source == NO_LABEL, torch.nan, place + 1).tolist(),
            "source_status": Status.OK,
        }
    sentiment = np.array(SENTIMENTS)[logits.sentiment.argmax(dim=1).tolist()]
    replies = pd.DataFrame(of_replies)[(batch.parent != NO_POST).tolist()]
    return pd.DataFrame({"post_id": ids, "sentiment": sentiment}).join(replies)
