"""The items under test, and the training items that may be shown as examples."""

import numpy as np
import pandas as pd

from undertone.papers.stance.reference import reference_scores

LABELS = ("favor", "against", "none")


def collect_items(semeval: pd.DataFrame, vast: pd.DataFrame) -> pd.DataFrame:
    """Return the test items of `semeval`'s task A and of `vast`, as one table with post ids."""
    task_a = semeval.query("split == 'test' and task == 'A'")
    return _joined([task_a.assign(corpus="semeval", synthetic=False), vast.assign(corpus="vast")])


def training_items(
    semeval: pd.DataFrame, vast_train: pd.DataFrame | None, items: pd.DataFrame
) -> pd.DataFrame:
    """Collect the labelled items that the methods may show as examples.

    Args:
        semeval: The whole SemEval-2016 corpus, of which the training split is taken.
        vast_train: VAST's training items, if the user has supplied them.
        items: The items under test.

    Returns:
        The training items whose text is no test item's.
    """
    parts = [semeval.query("split == 'train'").assign(corpus="semeval", synthetic=False)]
    if vast_train is not None:
        parts.append(vast_train.assign(corpus="vast"))
    return without_test_texts(items, _joined(parts))


def without_test_texts(items: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `others` whose text is not in `items`, by letters and digits alone."""
    return others[~others.text.map(_letters).isin(items.text.map(_letters))]


def sample_items(
    items: pd.DataFrame, per_corpus: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw a sample of each corpus that is stratified by gold label.

    The items up to any turn are themselves a stratified sample, so smaller samples nest in larger
    ones. The reference set, which is such a sample too, has the first turns.

    Args:
        items: The items to draw from.
        per_corpus: The most items of each corpus, or None for all.
        rng: The random stream.

    Returns:
        The sampled items in their given order, each with its `turn`: its place, from 0, in the
        order in which its corpus was drawn.
    """
    shuffled = items.sample(frac=1, random_state=rng)
    shuffled["later"] = ~shuffled.item_id.isin(reference_scores(items).item_id)
    shuffled["unlabelled"] = shuffled.label.isna()
    strata = shuffled.groupby(["corpus", "later", "label", "synthetic"], dropna=False)
    shuffled["quantile"] = (strata.cumcount() + 0.5) / strata.item_id.transform("size")
    ordered = shuffled.sort_values(["unlabelled", "later", "quantile"], kind="stable")
    turns = ordered.groupby("corpus").cumcount()
    return first_items(items.assign(turn=turns), per_corpus)


def first_items(sample: pd.DataFrame, per_corpus: int | None) -> pd.DataFrame:
    """Return the `per_corpus` items of each corpus that `sample` drew first, or all for None."""
    return sample if per_corpus is None else sample[sample.turn < per_corpus]


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    items = pd.concat(parts, ignore_index=True)
    return items.assign(post_id=items.groupby(["corpus", "text"]).item_id.transform("first"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
