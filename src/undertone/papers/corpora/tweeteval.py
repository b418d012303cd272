"""TweetEval (Barbieri et al. 2020): tweets with human labels of sentiment, offence and irony."""

import re
from pathlib import Path

import pandas as pd

from undertone.inputs.tables.delimited import Sheet
from undertone.inputs.tables.text_files import CorpusError, read_text
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import INTEGER, TEXT, Table

TABLE = Table(
    "TweetEval's tweets for sentiment, offence and irony.",
    key=("task", "split", "row"),
    columns={"task": TEXT, "split": TEXT, "row": INTEGER, "text": TEXT, "label": TEXT},
)
LABELS = {
    "sentiment": {"0": "negative", "1": "neutral", "2": "positive"},
    "offensive": {"0": "not-offensive", "1": "offensive"},
    "irony": {"0": "non_irony", "1": "irony"},
}


def read_tweeteval(*files: Path) -> pd.DataFrame:
    """Read some of TweetEval's tasks and splits.

    Args:
        *files: In turn a <task>/<split>_text.txt and its <split>_labels.txt.

    Returns:
        A row for each tweet, with its task, its split and its label's name.
    """
    pairs = zip(files[::2], files[1::2], strict=True)
    return pd.concat([_read_split(*pair) for pair in pairs], ignore_index=True)


def _read_split(text_file: Path, label_file: Path) -> pd.DataFrame:
    task, split = text_file.parent.name, text_file.name.removesuffix("_text.txt")
    texts, labels = _lines(text_file), _lines(label_file)
    if len(texts.cells) != len(labels.cells):
        problem = f"it has {len(texts.cells):,} lines, and {label_file} {len(labels.cells):,}"
        raise CorpusError(text_file, problem)
    rows = pd.DataFrame({"text": texts.text("line"), "label": labels.coded("line", LABELS[task])})
    return rows.assign(task=task, split=split, row=range(len(rows)))


def _lines(path: Path) -> Sheet:
    # Not splitlines(): a tweet may hold a Unicode line separator.
    lines = [line.strip() for line in re.split(r"\r\n?|\n", read_text(path).rstrip())]
    return Sheet(str(path), pd.DataFrame({"line": lines}, index=range(1, len(lines) + 1)))


CORPUS = Corpus(
    TABLE,
    read_tweeteval,
    published={
        "task == 'sentiment'": 14_284,
        "task == 'offensive'": 12_776,
        "task == 'irony'": 3646,
    },
)
