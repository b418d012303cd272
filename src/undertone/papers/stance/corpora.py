"""Reads the stance paper's corpora, in which people gave each text's stance toward a target.

SemEval-2016 task 6 (Mohammad et al. 2016) has tweets, and VAST (Allaway and McKeown 2020) has
comments on the news.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from undertone.papers.corpus_files import (
    Corpus,
    CorpusError,
    Sheet,
    decode,
    members,
    read_sheet,
    read_text,
)
from undertone.schema import FLAG, TEXT, Nullable, Table

SEMEVAL_TABLE = Table(
    "SemEval-2016's training and test tweets, of both tasks.",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "split": TEXT,
        "task": TEXT,
        "target": TEXT,
        "text": TEXT,
        "label": TEXT,
        "opinion_towards": TEXT,
        "sentiment": TEXT,
    },
)
SEMEVAL_SPLITS = {"train.csv": "train", "test.csv": "test"}
TASK_B_TARGET = "Donald Trump"
SEMEVAL_LABELS = {"favor": "favor", "against": "against", "none": "none"}
OPINIONS = {"1": "target", "2": "other", "3": "no_one"}
SENTIMENTS = {"pos": "positive", "neg": "negative", "other": "neutral"}


def read_semeval(archive: Path) -> pd.DataFrame:
    """Read the training and test tweets of SemEval-2016's archive, without their #SemST."""
    files = {
        path.name: (f"{archive} ({path})", content)
        for path, content in members(archive, lambda path: path.name in SEMEVAL_SPLITS)
    }
    for name in SEMEVAL_SPLITS:
        if name not in files:
            raise CorpusError(archive, f"it holds no {name}")
    parts = [_semeval_split(split, *files[name]) for name, split in SEMEVAL_SPLITS.items()]
    return pd.concat(parts, ignore_index=True)


def _semeval_split(split: str, where: str, content: bytes) -> pd.DataFrame:
    columns = ["tweet", "target", "stance", "opinion_towards", "sentiment"]
    sheet = read_sheet(decode(content, where, "latin-1"), where, columns)
    # An opinion is a numbered sentence, whose wording varies.
    opinions = replace(sheet, cells=sheet.cells[["opinion_towards"]].map(lambda cell: cell[:1]))
    return pd.DataFrame(
        {
            "item_id": [f"semeval-{split}-{row}" for row in range(len(sheet.cells))],
            "split": split,
            "task": sheet.text("target").eq(TASK_B_TARGET).map({True: "B", False: "A"}),
            "target": sheet.text("target"),
            "text": sheet.text("tweet").str.replace(r"(?i)\s*#SemST\b", "", regex=True),
            "label": sheet.coded("stance", SEMEVAL_LABELS),
            "opinion_towards": opinions.coded("opinion_towards", OPINIONS),
            "sentiment": sheet.coded("sentiment", SENTIMENTS),
        }
    )


SEMEVAL2016 = Corpus(
    SEMEVAL_TABLE, read_semeval, published={"split == 'train'": 2914, "split == 'test'": 1956}
)


VAST_TABLE = Table(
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
VAST_COLUMNS = ["new_id", "topic_str", "post", "label", "type_idx"]
VAST_LABELS = {"0": "against", "1": "favor", "2": "none"}
IS_SYNTHETIC = {"1": False, "2": False, "3": False, "4": True}
VAST_FLAGS = {"seen?": "seen", "imp": "implicit", "sarc": "sarcasm", "qte": "quotation"}


def read_vast(path: Path) -> pd.DataFrame:
    """Read VAST's test items, with their annotations, such as sarcasm."""
    sheet = read_sheet(read_text(path), path, [*VAST_COLUMNS, *VAST_FLAGS])
    flags = {ours: sheet.coded(name, {"0": False, "1": True}) for name, ours in VAST_FLAGS.items()}
    items = _vast_items(sheet, "vast-").assign(**flags)
    # Imp is 0 on every synthetic row, which is a filler and no judgment.
    items["implicit"] = items["implicit"].astype("boolean").mask(items["synthetic"])
    return items.reset_index(drop=True)


def read_vast_train(path: Path) -> pd.DataFrame:
    """Read VAST's optional training items, which have no annotations."""
    return _vast_items(read_sheet(read_text(path), path, VAST_COLUMNS), "vast-train-").reset_index(
        drop=True
    )


def _vast_items(sheet: Sheet, prefix: str) -> pd.DataFrame:
    ids = sheet.code("new_id")
    if (repeated := ids.duplicated()).any():
        where = f"{sheet.where}, line {repeated.idxmax()}"
        raise CorpusError(where, "its new_id is an earlier row's too")
    return pd.DataFrame(
        {
            "item_id": prefix + ids,
            "target": sheet.text("topic_str"),  # a synthetic row's new_topic is not its target
            "text": sheet.text("post"),
            "label": sheet.coded("label", VAST_LABELS),
            "synthetic": sheet.coded("type_idx", IS_SYNTHETIC),
        }
    )


VAST = Corpus(
    VAST_TABLE,
    read_vast,
    published={"label == 'against'": 1018, "label == 'favor'": 944, "label == 'none'": 1044},
)
