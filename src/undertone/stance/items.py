"""The items under test, and the training items that may be shown as examples."""

import numpy as np
import pandas as pd

from undertone.stance.reference import reference_scores

LABELS = ("favor", "against", "none")


def collect_items(semeval: pd.DataFrame, vast: pd.DataFrame) -> pd.DataFrame:
    """SemEval-2016's task A test set and VAST's test set, as one table."""
    task_a = semeval.query("split == 'test' and task == 'A'")
    return _joined([task_a.assign(corpus="semeval", synthetic=False), vast.assign(corpus="vast")])


def training_items(
    semeval: pd.DataFrame, vast_train: pd.DataFrame | None, items: pd.DataFrame
) -> pd.DataFrame:
    parts = [semeval.query("split == 'train'").assign(corpus="semeval", synthetic=False)]
    if vast_train is not None:
        parts.append(vast_train.assign(corpus="vast"))
    return apart_from(items, _joined(parts))


def apart_from(items: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The rows of `others` whose text is no item's, whatever its case, spacing or punctuation."""
    return others[~others.text.map(_letters).isin(items.text.map(_letters))]


def sample_items(
    items: pd.DataFrame, per_corpus: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """At most `per_corpus` of each, or all, with each item's `turn` in its corpus.

    The items up to any turn are a sample stratified by gold label, so smaller samples nest in
    larger ones. The reference set, which is such a sample itself, has the first turns.
    """
    shuffled = items.sample(frac=1, random_state=rng)
    shuffled["later"] = ~shuffled.item_id.isin(reference_scores(items).item_id)
    shuffled["unlabelled"] = shuffled.label.isna()
    strata = shuffled.groupby(["corpus", "later", "label", "synthetic"], dropna=False)
    shuffled["place"] = (strata.cumcount() + 0.5) / strata.item_id.transform("size")
    ordered = shuffled.sort_values(["unlabelled", "later", "place"], kind="stable")
    turns = ordered.groupby("corpus").cumcount()
    return first_items(items.assign(turn=turns), per_corpus)


def first_items(sample: pd.DataFrame, per_corpus: int | None) -> pd.DataFrame:
    return sample if per_corpus is None else sample[sample.turn < per_corpus]


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    items = pd.concat(parts, ignore_index=True)
    return items.assign(post_id=items.groupby(["corpus", "text"]).item_id.transform("first"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
