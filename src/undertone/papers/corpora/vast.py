"""VAST (Allaway and McKeown 2020): news comments with a human stance toward varied topics."""

from pathlib import Path

import pandas as pd

from undertone.inputs.tables.delimited import Sheet, read_sheet
from undertone.inputs.tables.text_files import CorpusError, read_text
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import FLAG, TEXT, Nullable, Table

TABLE = Table(
    "VAST's test items.",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "target": TEXT,
        "text": TEXT,
        "label": TEXT,
        "synthetic": FLAG,
        "seen": FLAG,
        "implicit": Nullable(FLAG),
        "sarcasm": FLAG,
        "quotation": FLAG,
    },
)
COLUMNS = ["new_id", "topic_str", "post", "label", "type_idx"]
LABELS = {"0": "against", "1": "favor", "2": "none"}
IS_SYNTHETIC = {"1": False, "2": False, "3": False, "4": True}
FLAGS = {"seen?": "seen", "imp": "implicit", "sarc": "sarcasm", "qte": "quotation"}


def read_vast(path: Path) -> pd.DataFrame:
    """Return the items of VAST's test file at `path`, with its annotations, such as sarcasm."""
    sheet = read_sheet(read_text(path), path, [*COLUMNS, *FLAGS])
    flags = {ours: sheet.coded(name, {"0": False, "1": True}) for name, ours in FLAGS.items()}
    items = _items(sheet, "vast-").assign(**flags)
    # Imp is 0 on every synthetic row, which is a filler and no judgment.
    items["implicit"] = items["implicit"].astype("boolean").mask(items["synthetic"])
    return items.reset_index(drop=True)


def read_vast_train(path: Path) -> pd.DataFrame:
    """Return the items of VAST's optional training file at `path`, which has no annotations."""
    return _items(read_sheet(read_text(path), path, COLUMNS), "vast-train-").reset_index(drop=True)


def _items(sheet: Sheet, prefix: str) -> pd.DataFrame:
    ids = sheet.code("new_id")
    if (repeated := ids.duplicated()).any():
        where = f"{sheet.where}, line {repeated.idxmax()}"
        raise CorpusError(where, "its new_id is an earlier row's too")
    return pd.DataFrame(
        {
            "item_id": prefix + ids,
            "target": sheet.text("topic_str"),  # a synthetic row's new_topic is not its target
            "text": sheet.text("post"),
            "label": sheet.coded("label", LABELS),
            "synthetic": sheet.coded("type_idx", IS_SYNTHETIC),
        }
    )


CORPUS = Corpus(
    TABLE,
    read_vast,
    published={"label == 'against'": 1018, "label == 'favor'": 944, "label == 'none'": 1044},
)
