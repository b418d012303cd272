"""The user's background passages."""

from pathlib import Path

import pandas as pd

from undertone.corpora.delimited import read_sheet
from undertone.corpora.files import CorpusError, read_text
from undertone.errors import InputError
from undertone.stance.items import apart_from

MAX_BYTES = 50 * 2**20


def read_passages(path: Path, items: pd.DataFrame) -> pd.DataFrame:
    """A delimited file's column `text`, without any passage that is an item under test."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB. Keep the passages that matter.")
    try:
        texts = read_sheet(read_text(path), path, ["text"]).text("text")
    except CorpusError as error:
        raise InputError(
            f"{error.fault}. Save the passages as CSV in UTF-8, one to a row, under a header "
            "`text`, with quotation marks around any that holds a comma."
        ) from None
    ids = [f"passage-{number}" for number in range(1, len(texts) + 1)]
    passages = apart_from(items, pd.DataFrame({"source_id": ids, "text": texts}))
    if passages.empty:
        raise InputError(f"Every passage in {path} is an item under test. Give other texts.")
    return passages
