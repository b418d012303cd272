"""The items under test, the training items that may be shown, and the reference set's scores.

For the reference set, one model scored 100 test items of each corpus, 100 training tweets and 48
items of the bundled sample by the rubric. It saw the target and the text, and no gold label or
rater's score.
"""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd

from undertone.annotation.controls import REFERENCE
from undertone.annotation.sici.rating import sici_of_scores
from undertone.inputs.items.reader import ITEMS, OWN_CORPUS
from undertone.inputs.items.stance import DIMENSIONS
from undertone.resources import PACKAGE
from undertone.schema import INTEGER, Table

REFERENCE_FILES = "papers/stance/reference_scores/*.csv"
LABELS = ("favor", "against", "none")
CORPORA = {
    "semeval": "SemEval-2016",
    "vast": "VAST",
    OWN_CORPUS: "your items",
    "both": "both corpora",
}
SAMPLE = Table(
    "The items that are rated and predicted. Smaller samples take each corpus's first turns.",
    key=("item_id",),
    columns={**ITEMS.columns, "turn": INTEGER},
)
TRAINING = replace(ITEMS, description="The training items whose text is no test item's.")


def collect_items(semeval: pd.DataFrame, vast: pd.DataFrame) -> pd.DataFrame:
    """Put the test items of SemEval's task A and of VAST in one table, with post ids."""
    task_a = semeval.query("split == 'test' and task == 'A'")
    return _joined([task_a.assign(corpus="semeval", synthetic=False), vast.assign(corpus="vast")])


def training_items(
    semeval: pd.DataFrame, vast_train: pd.DataFrame | None, items: pd.DataFrame
) -> pd.DataFrame:
    """Collect the labelled items that the methods may show, without any test item's text."""
    parts = [semeval.query("split == 'train'").assign(corpus="semeval", synthetic=False)]
    if vast_train is not None:
        parts.append(vast_train.assign(corpus="vast"))
    return without_test_texts(items, _joined(parts))


def without_test_texts(items: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Drop the `others` whose text is also an item's, by its letters and digits alone."""
    return others[~others.text.map(_letters).isin(items.text.map(_letters))]


def sample_items(
    items: pd.DataFrame, per_corpus: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw `per_corpus` items of each corpus, or all for None, stratified by gold label.

    The items keep their order. Each gets its `turn`: its place, from 0, in the order in which its
    corpus was drawn. The items up to any turn are themselves a stratified sample, so smaller
    samples nest in larger ones. The reference set, which is such a sample too, has the first turns.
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
    """Keep the items of each corpus that were drawn first, or all for None."""
    return sample if per_corpus is None else sample[sample.turn < per_corpus]


def reference_scores(items: pd.DataFrame) -> pd.DataFrame:
    """Look up the seven scores and the SICI of the items in the model-labelled reference set."""
    scores = match_scores(items, pd.concat(map(pd.read_csv, sorted(PACKAGE.glob(REFERENCE_FILES)))))
    return scores.assign(
        rater=REFERENCE, sici=sici_of_scores(scores[list(DIMENSIONS)].to_numpy(float))
    )


def match_scores(items: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Look up scores that are stored by item_id and checksum, without their texts.

    The checksum, of the target and the text, keeps a score from an id whose text has changed.
    """
    checksums = [zlib.crc32(f"{row.target}\n{row.text}".encode()) for row in items.itertuples()]
    return items[["item_id"]].assign(checksum=checksums).merge(stored).drop(columns="checksum")


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    items = pd.concat(parts, ignore_index=True)
    return items.assign(post_id=items.groupby(["corpus", "text"]).item_id.transform("first"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
