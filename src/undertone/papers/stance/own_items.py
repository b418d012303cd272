"""The user's files that the paper's steps take: items, training items and background passages."""

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.ratings import read_ratings
from undertone.inputs.items.reader import MAX_ROWS, read_every_item
from undertone.inputs.settings import OwnFile, OwnSettings, TableName
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.streams import whole_text
from undertone.papers.stance.items import training_items, without_test_texts

TABLES: tuple[TableName, ...] = ("stance", "stance_training", "stance_ratings", "passages")


def check_files(own: OwnSettings) -> tuple[bool, list[str]]:
    """Read all of these files before a run, so that an error stops it at its start.

    Returns:
        Whether the run's items have any gold label, and sentences on how each file was read.
    """
    files = {name: file for name in TABLES if (file := own.file(name))}
    items = read_every_item(files["stance"], own.stance_target) if own.stance else None
    if own.stance_training:
        read_training(files["stance_training"], own.stance_target)
    if own.stance_ratings and items is not None:
        read_ratings(files["stance_ratings"], items)
    if own.passages:
        read_passages(files["passages"], items)
    has_gold_labels = items is None or bool(items.label.notna().any())
    return has_gold_labels, [note for file in files.values() for note in file.notes]


def read_training(file: OwnFile, target: str | None = None) -> pd.DataFrame:
    """Read the labelled items of a file, which may all have `target`. It needs two labels."""
    items = read_every_item(file, target, needed=["target", "label"])
    items = items.dropna(subset="label").sort_values(["text", "target", "label"])
    if items.label.nunique() < 2:
        raise InputError(
            f"{file.locate()}: the methods' examples need at least two of the labels. Add "
            "labelled items."
        )
    return items.assign(item_id="training-" + items.item_id)


def training_for_own_items(
    items: pd.DataFrame,
    file: OwnFile | None,
    semeval: pd.DataFrame | None,
    target: str | None = None,
) -> pd.DataFrame:
    """Choose the labelled items that the methods may show beside the user's items.

    They are those of the user's `file`, or else SemEval's, without any whose text is a test item's.
    `semeval` is None where no method runs for want of gold labels.
    """
    if file:
        return without_test_texts(items, read_training(file, target))
    return items.head(0) if semeval is None else training_items(semeval, None, items)


def read_passages(file: OwnFile, items: pd.DataFrame | None) -> pd.DataFrame:
    """Read the passages of `background_passages`: a line each of a .txt file, or a column `text`.

    Blank ones are left out, and so are the texts of `items`, which is None until they are known.
    """
    texts = [text.strip() for text in _texts(file) if text.strip()]
    ids = [f"passage-{number}" for number in range(1, len(texts) + 1)]
    passages = pd.DataFrame({"source_id": ids, "text": texts})
    if items is not None:
        passages = without_test_texts(items, passages)
    file.note(f"Passages that are neither blank nor an item under test: {len(passages):,}.")
    if passages.empty:
        raise InputError(f"{file.path} has no passage that is not an item under test. Give others.")
    return passages


def _texts(file: OwnFile) -> list[str]:
    if file.format != ".txt" or file.filter:
        table = read_own(file, {"text": Column("text passage", required=True)}, MAX_ROWS)
        return list(table.text("text", may_be_empty=True))
    return whole_text(file).splitlines()
