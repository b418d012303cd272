"""Chooses the training items and passages that a method may show beside an item."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.stance.settings import RetrievalSettings
from undertone.schema import FLAG, INTEGER, TEXT, Nullable, Table

Embed = Callable[[Sequence[str]], np.ndarray]
SOURCE = ["source_id", "target", "text", "label"]
EXEMPLARS = Table(
    "What the methods may show beside each item. cross_corpus marks those of another corpus.",
    key=("item_id", "slot", "position"),
    columns={
        "item_id": TEXT,
        "slot": TEXT,
        "position": INTEGER,
        "source_id": TEXT,
        "target": Nullable(TEXT),
        "text": TEXT,
        "label": Nullable(TEXT),
        "cross_corpus": FLAG,
    },
)


def choose_exemplars(
    items: pd.DataFrame,
    training: pd.DataFrame,
    passages: pd.DataFrame | None,
    embed: Embed,
    settings: RetrievalSettings,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Choose each item's few-shot examples, nearest examples and background passages.

    They come from the item's own corpus where that has training items, and otherwise from
    SemEval's, which `cross_corpus` records. The few-shot examples are the same for all items of a
    corpus. Without the user's `passages`, the training texts serve, without their labels. The dot
    product of two of `embed`'s vectors must be their similarity.
    """
    pool = items.corpus.where(items.corpus.isin(training.corpus), "semeval")
    tables = []
    for corpus, served in items.groupby(pool):
        sources = training[training.corpus == corpus].rename(columns={"item_id": "source_id"})
        for chosen in _from_pool(served, sources, passages, embed, settings, rng):
            borrowed = chosen.item_id.isin(served.item_id[served.corpus != corpus])
            tables.append(chosen.assign(cross_corpus=borrowed))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(
        text=[" ".join(text.split()[: settings.max_words]) for text in table.text],
        position=table.groupby(["item_id", "slot"]).cumcount(),
        cross_corpus=table.cross_corpus & ((table.slot != "passages") | (passages is None)),
    )


def _from_pool(
    items: pd.DataFrame,
    sources: pd.DataFrame,
    passages: pd.DataFrame | None,
    embed: Embed,
    settings: RetrievalSettings,
    rng: np.random.Generator,
) -> Iterator[pd.DataFrame]:
    shuffled = sources[SOURCE].sample(frac=1, random_state=rng)
    fixed = shuffled.groupby("label").head(settings.examples_per_label)
    if fixed.label.nunique() < 2:
        raise InputError(
            "The training items that are no test item have fewer than two labels. Add others."
        )
    yield items[["item_id"]].merge(fixed, "cross").assign(slot="examples")

    queries = embed(_with_target(items))
    nearest = _nearest(items, sources, queries @ embed(_with_target(sources)).T, settings.nearest)
    yield nearest[["item_id", *SOURCE]].assign(slot="nearest")

    texts = (sources if passages is None else passages).drop_duplicates("text")
    found = _nearest(items, texts, queries @ embed(texts.text.tolist()).T, settings.passages)
    yield found[["item_id", "source_id", "text"]].assign(slot="passages")


def _nearest(
    items: pd.DataFrame, sources: pd.DataFrame, similarity: np.ndarray, count: int
) -> pd.DataFrame:
    best = _largest(similarity, count)
    return sources.iloc[best.ravel()].assign(item_id=items.item_id.repeat(best.shape[1]).array)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Find the columns of each row's `count` largest values, as a stable sort would, but sooner."""
    left, rows = values.astype(float), np.arange(len(values))
    best = np.empty((len(values), min(count, values.shape[1])), dtype=int)
    for column in best.T:
        column[:] = left.argmax(axis=1)
        left[rows, column] = -np.inf
    return best


def _with_target(rows: pd.DataFrame) -> list[str]:
    return list(rows.target + ". " + rows.text)
