"""SemEval-2016 task 6 (Mohammad et al. 2016): tweets with a human stance toward a target."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from undertone.inputs.tables.delimited import read_sheet
from undertone.inputs.tables.text_files import CorpusError, decode, members
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import TEXT, Table

TABLE = Table(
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
SPLITS = {"train.csv": "train", "test.csv": "test"}
TASK_B_TARGET = "Donald Trump"
LABELS = {"favor": "favor", "against": "against", "none": "none"}
OPINIONS = {"1": "target", "2": "other", "3": "no_one"}
SENTIMENTS = {"pos": "positive", "neg": "negative", "other": "neutral"}


def read_semeval(archive: Path) -> pd.DataFrame:
    """Return the training and test tweets in SemEval-2016's `archive`, without their #SemST."""
    files = {
        path.name: (f"{archive} ({path})", content)
        for path, content in members(archive, lambda path: path.name in SPLITS)
    }
    for name in SPLITS:
        if name not in files:
            raise CorpusError(archive, f"it holds no {name}")
    parts = [_read_split(split, *files[name]) for name, split in SPLITS.items()]
    return pd.concat(parts, ignore_index=True)


def _read_split(split: str, where: str, content: bytes) -> pd.DataFrame:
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
            "label": sheet.coded("stance", LABELS),
            "opinion_towards": opinions.coded("opinion_towards", OPINIONS),
            "sentiment": sheet.coded("sentiment", SENTIMENTS),
        }
    )


CORPUS = Corpus(TABLE, read_semeval, published={"split == 'train'": 2914, "split == 'test'": 1956})
