"""The user's background passages."""

from pathlib import Path

import pandas as pd

from undertone.corpora.delimited import read_sheet
from undertone.corpora.files import CorpusError, read_text
from undertone.errors import InputError
from undertone.stance.items import apart_from

MAX_BYTES = 50 * 2**20


def read_passages(path: Path, items: pd.DataFrame) -> pd.DataFrame:
    """A .txt file's lines or a table's column `text`, without blanks and items under test."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB. Keep the passages that matter.")
    try:
        texts = _texts(path)
    except CorpusError as error:
        raise InputError(
            f"{error.fault}. Save the passages as CSV in UTF-8, one to a row, under a header "
            "`text`, or as a .txt file with one to a line."
        ) from None
    ids = [f"passage-{number}" for number in range(1, len(texts) + 1)]
    passages = apart_from(items, pd.DataFrame({"source_id": ids, "text": texts}))
    if passages.empty:
        raise InputError(f"{path} has no passage that is not an item under test. Give others.")
    return passages


def _texts(path: Path) -> list[str]:
    content = read_text(path)
    if path.suffix.casefold() == ".txt":
        cells = content.splitlines()
    else:
        cells = read_sheet(content, path, ["text"]).cells.text.to_list()
    return [cell.strip() for cell in cells if cell.strip()]
