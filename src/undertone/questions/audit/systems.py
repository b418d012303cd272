"""Each system's predictions beside the gold labels, and which items are not independent."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.inputs.items.predictions import OWN_SYSTEM
from undertone.inputs.items.stance import SPELLINGS
from undertone.stats.dependence import Dependence

NO_LABEL = "no label"
LABELS = (*sorted(SPELLINGS), NO_LABEL)
SHARED = ("text", "author", "thread")
NOT_THE_TEXT = re.compile(r"^rt\b|@\w+|https?://\S+|[^\w@]+")  # in which a repost may differ


@dataclass(frozen=True)
class System:
    """One classifier's answers.

    Attributes:
        name: What the tables call it.
        rows: One for each item that it answers, indexed by the item's position. They have the
            columns of `described_items`, and `predicted` and `confidence`.
        left_out: How many items with a gold label it has no row for.
        shared: What some items have in common, of text, author and thread.
    """

    name: str
    rows: pd.DataFrame
    left_out: int
    shared: tuple[str, ...]

    @property
    def right(self) -> np.ndarray:
        """Whether each prediction is the gold label."""
        return np.asarray(self.rows.gold == self.rows.predicted)

    @property
    def dependence(self) -> Dependence:
        """The clusters of its rows."""
        return Dependence([self.rows[name].to_numpy() for name in self.shared])


def systems_of(items: pd.DataFrame, predictions: pd.DataFrame) -> list[System]:
    """Split the predictions into the systems that answer any of the items, sorted by name."""
    described = described_items(items)
    said = predictions[["model", "confidence"]].assign(
        predicted=pd.Categorical(predictions.predicted.fillna(NO_LABEL), LABELS)
    )
    said.index = pd.Index(items.item_id).get_indexer(pd.Index(predictions.item_id))
    systems = []
    for model, own in said[said.index >= 0].groupby("model"):
        name = model.removeprefix(OWN_SYSTEM) if model != f"{OWN_SYSTEM}system" else model
        rows = own.drop(columns="model").sort_index().join(described)
        # With one author or one thread in all, the answers are about that one.
        shared = tuple(each for each in SHARED if 1 < rows[each].nunique() < len(rows))
        systems.append(System(name, rows, len(items) - len(rows), shared))
    return systems


def described_items(items: pd.DataFrame) -> pd.DataFrame:
    """Describe the items without their texts, which each system would copy.

    They keep their `gold` label, its `spelling`, `target` and any scores, and get their length in
    `words` and `characters`. `text`, `author` and `thread` number the clusters. An item without an
    author or a thread is a cluster of its own.
    """
    texts = items.text.tolist()
    cores = [NOT_THE_TEXT.sub("", text.casefold()) or text for text in texts]
    named = items.reindex(columns=list(SHARED[1:])).assign(text=cores)
    return items.select_dtypes("float").assign(
        gold=pd.Categorical(items.gold, LABELS),
        spelling=pd.factorize(items.spelling)[0],
        target=items.target.astype("category"),
        words=[len(text.split()) for text in texts],
        characters=items.text.str.len(),
        **{name: _clusters(named[name]) for name in SHARED},
    )


def _clusters(names: pd.Series) -> np.ndarray:
    codes = pd.factorize(names)[0]
    return np.asarray(np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes))
