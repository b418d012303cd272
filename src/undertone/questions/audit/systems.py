"""Each system's predictions beside the gold labels, and which items are not independent."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from undertone.inputs.items.confidence import OF_LABEL
from undertone.inputs.items.predictions import ONE_SYSTEM, OWN_SYSTEM
from undertone.inputs.items.stance import MEASURES
from undertone.stats.dependence import Dependence

NO_LABEL = "no label"
SHARED = ("text", "author", "thread")
NOT_THE_TEXT = re.compile(r"^rt\b|@\w+|https?://\S+|[^\w@]+")  # in which a repost may differ


@dataclass(frozen=True)
class System:
    """One classifier's answers.

    Attributes:
        name: What the tables call it.
        said: A row for each item that it answers, indexed by the item's position. They have
            `predicted`, `confidence`, and any labels' probabilities.
        items: All the items with a gold label, as `described_items` has them.
    """

    name: str
    said: pd.DataFrame
    items: pd.DataFrame

    @property
    def rows(self) -> pd.DataFrame:
        """Its label and confidence beside each item that it answers, which is made anew."""
        return self.said[["predicted", "confidence"]].join(self.items)

    @property
    def positions(self) -> np.ndarray:
        """The positions of the items that it answers."""
        return np.asarray(self.said.index)

    @property
    def labels(self) -> pd.Index:
        """All the gold and the predicted labels, and then that for none."""
        return self.items.gold.cat.categories

    @cached_property
    def codes(self) -> tuple[np.ndarray, np.ndarray]:
        """The gold and the predicted labels, as positions in `labels`."""
        gold = self.items.gold.cat.codes.to_numpy()[self.positions]
        return gold, self.said.predicted.cat.codes.to_numpy()

    @cached_property
    def right(self) -> np.ndarray:
        """Whether each prediction is the gold label."""
        return np.asarray(np.equal(*self.codes))

    @property
    def probabilities(self) -> pd.DataFrame:
        """Its probability of each label, under that label, if it gives them."""
        own = self.said.loc[:, self.said.columns.str.startswith(OF_LABEL)]
        return own.rename(columns=lambda name: name.removeprefix(OF_LABEL))

    @property
    def left_out(self) -> int:
        """How many items with a gold label it has no row for."""
        return len(self.items) - len(self.said)

    @cached_property
    def shared(self) -> tuple[str, ...]:
        """What some items have in common. With one author in all, the answers are about them."""
        counts = self.items[list(SHARED)].iloc[self.positions].nunique()
        return tuple(counts.index[(counts > 1) & (counts < len(self.said))])

    @property
    def dependence(self) -> Dependence:
        """The clusters of its rows."""
        return Dependence([self.items[name].to_numpy()[self.positions] for name in self.shared])


def systems_of(items: pd.DataFrame, predictions: pd.DataFrame) -> list[System]:
    """Split the predictions into the systems that answer any of the items, sorted by name."""
    names = sorted({*items.gold.unique(), *predictions.predicted.dropna().unique()})
    labels = [*names, f"({NO_LABEL})" if NO_LABEL in names else NO_LABEL]
    described, ids, systems = described_items(items, labels), pd.Index(items.item_id), []
    kept = ["confidence", *(name for name in predictions if name.startswith(OF_LABEL))]
    for model, rows in sorted(predictions.groupby("model").indices.items()):
        own = predictions.iloc[rows]
        said = own[kept].assign(predicted=pd.Categorical(own.predicted.fillna(labels[-1]), labels))
        said.index = ids.get_indexer(pd.Index(own.item_id))
        name = model.removeprefix(OWN_SYSTEM) if model != OWN_SYSTEM + ONE_SYSTEM else model
        systems.append(System(name, said[said.index >= 0].sort_index(), described))
    return [system for system in systems if len(system.said)]


def coders_as_a_system(system: System) -> System | None:
    """Make a system that errs where the coders differ, if any item has several."""
    if "disputed" not in system.items or not (rows := system.items.dropna(subset="disputed")).size:
        return None
    said = rows.gold.mask(rows.disputed == 1, system.labels[-1]).to_frame("predicted")
    return replace(system, name="the coders", said=said.assign(confidence=np.nan))


def described_items(items: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """Describe the items without their texts.

    They keep their `gold` label among the `labels`, its `spelling`, `target`, any scores and
    `disputed`, and get their length in `words` and `characters`. `text`, `author` and `thread`
    number the clusters. An item without an author or a thread is a cluster of its own.
    """
    texts = items.text.tolist()
    cores = [NOT_THE_TEXT.sub("", text.casefold()) or text for text in texts]
    named = items.reindex(columns=list(SHARED[1:])).assign(text=cores)
    return items.filter([*MEASURES, "disputed"]).assign(
        gold=pd.Categorical(items.gold, labels),
        spelling=pd.factorize(items.spelling)[0],
        target=items.target.astype("category"),
        words=[len(text.split()) for text in texts],
        characters=items.text.str.len(),
        **{name: _clusters(named[name]) for name in SHARED},
    )


def _clusters(names: pd.Series) -> np.ndarray:
    codes = pd.factorize(names)[0]
    return np.asarray(np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes))
