"""The items under test."""

import numpy as np
import pandas as pd

LABELS = ("favor", "against", "none")


def collect_items(semeval: pd.DataFrame, vast: pd.DataFrame) -> pd.DataFrame:
    """SemEval-2016's task A test set and VAST's test set, as one table."""
    task_a = semeval.query("split == 'test' and task == 'A'")
    parts = [task_a.assign(corpus="semeval", synthetic=False), vast.assign(corpus="vast")]
    items = pd.concat(parts, ignore_index=True)
    return items.assign(post_id=items.groupby(["corpus", "text"]).item_id.transform("first"))


def sample_items(
    items: pd.DataFrame, per_corpus: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """At most `per_corpus` of each, or all. A larger sample with the same seed holds a smaller."""
    if per_corpus is None:
        return items
    return items.sample(frac=1, random_state=rng).groupby("corpus").head(per_corpus).sort_index()
