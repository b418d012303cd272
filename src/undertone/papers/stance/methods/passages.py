"""Reads the user's background passages."""

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.reader import MAX_ROWS
from undertone.inputs.settings import OwnFile
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.streams import whole_text
from undertone.papers.stance.items import without_test_texts


def read_passages(file: OwnFile, items: pd.DataFrame | None) -> pd.DataFrame:
    """Read the passages that the method `background_passages` retrieves from.

    Args:
        file: A .txt file with a passage on each line, or a table with the column `text`.
        items: The items under test, whose texts are left out, as are blank passages. None
            while the items are not yet known.

    Returns:
        A table with source_id and text.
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
