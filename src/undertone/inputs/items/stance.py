"""What is particular to stance in a user's tables: its labels, and the columns of SICI."""

import re

import pandas as pd

from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.given import Given, GivenFrame
from undertone.inputs.tables.table import OwnTable
from undertone.wording import listed

DIMENSIONS = (
    "visibility",
    "scope",
    "pragmatics",
    "knowledge",
    "context",
    "ambiguity",
    "polarity_gap",
)
MEASURES = ("sici", *DIMENSIONS)
NONE, UNRELATED = "none", "unrelated"
SPELLINGS = {
    "favor": "favor favour pro for support supports in_favor in_favour agree",
    "against": "against con contra anti oppose opposes disagree",
    NONE: "none neutral neither no_stance",
    UNRELATED: UNRELATED,
}
MEANINGS = {normalised(word): label for label, words in SPELLINGS.items() for word in words.split()}
MANY_MISSING = 0.05
GOLD_HEADER = re.compile(r"(?i)gold|true|truth|actual|reference|^(label|stance|y)$")


def read_labels(table: OwnTable, column: str) -> pd.Series:
    """Read a column of labels, and note the different words that count as one."""
    labels, words = table.labels(column, SPELLINGS), spellings(table.cells.get(column), table)
    for label, merged in words.groupby(labels).unique().items():
        if len(merged) > 1:
            quoted = listed(f"'{word}'" for word in sorted(merged))
            table.file.note(f"The labels {quoted} all count as {label}.")
    return labels


def may_have_lost_none(given: Given, header: str | None, labels: pd.Series) -> bool:
    """Tell whether pandas may have read the label None as missing.

    It may if many cells under the header are missing, and no label is none.
    """
    if not isinstance(given, GivenFrame) or header is None or (labels == NONE).any():
        return False
    missing = given.frame.rename(columns=str)[[header]].isna()
    return bool(missing.to_numpy().mean() >= MANY_MISSING)


def spellings(cells: pd.Series | None, table: OwnTable) -> pd.Series:
    """Strip the cells of case and spacing. Without any cells, each row's is empty."""
    if cells is None:
        return pd.Series("", table.cells.index, dtype="str")
    return cells.map({cell: normalised(cell) for cell in cells.unique()})


def label_columns(cells: pd.DataFrame) -> dict[str, pd.Series]:
    """Read the labels of those columns that mostly hold some. `unrelated` is none."""
    found = {}
    for header, column in cells.items():
        short = column[column.str.len() < 20].unique()
        meant = {cell: MEANINGS.get(normalised(cell).rstrip(".")) for cell in short}
        labels = column.map(meant).astype("str").replace(UNRELATED, NONE)
        if labels.count() > (column != "").sum() / 2:
            found[str(header)] = labels
    return found


def disagreement(labels: pd.Series, others: pd.Series) -> float:
    """Measure how often two columns of labels differ, among the rows that have both."""
    both = labels.notna() & others.notna()
    return float((labels[both] != others[both]).mean()) if both.any() else float("nan")
