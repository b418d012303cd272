"""Reads the columns that hold a user's moves and outcome, and people's labels for some posts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from undertone.own.columns import Column, normalised
from undertone.own.numbers import looks_numeric, read_numbers, reject_summary_row
from undertone.own.sources import UNLABELLED
from undertone.own.table import OwnTable
from undertone.threads.moves.plan import FROM_TREES, NamedColumns
from undertone.threads.scheme import TAGS

MAX_LABELS = 100_000
# Our own names for columns, which the user's may have too.
RESERVED = {
    *("post_id", "parent_id", "text", "time", "event", "author", "split", "sentiment", "source_id"),
    *("title", "selftext", "url", "thread_title", "code", "probability", *TAGS),
}
FLAG_WORDS = {"yes": "yes y true 1", "no": "no n false 0"}


@dataclass(frozen=True)
class HumanLabels:
    """People's labels for a random sample of the posts.

    Attributes:
        values: For every post, a column for each label that they gave: 1, 0, or NaN if they did
            not.
        probability: Each drawn post's chance of being drawn, and NaN for the others. It is None if
            the labelled posts are a simple random sample.
    """

    values: pd.DataFrame
    probability: pd.Series | None = None


def named_columns(names: Iterable[str], required: bool = True) -> dict[str, Column]:
    """Return the columns with the headers `names`, `required` or not, under their own keys."""
    return {_key(name): Column(normalised(name), required=required) for name in names}


def layout_of(columns: NamedColumns) -> dict[str, Column]:
    """Return the `named_columns` for `columns`."""
    optional = [name for name in columns.numbers if name in FROM_TREES]
    return named_columns([*columns.flags, *columns.numbers]) | named_columns(optional, False)


def read_values(
    table: OwnTable, flags: Sequence[str], numbers: Sequence[str], may_be_empty: bool = False
) -> pd.DataFrame:
    """Read columns that were found with `named_columns`.

    Args:
        table: The user's table.
        flags: The headers of those that hold yes or no.
        numbers: The headers of those that hold a number, or else yes or no.
        may_be_empty: Whether a column without any value is accepted.

    Returns:
        A float for each row, or NaN, under those of the headers that the table has.
    """
    values = {}
    for name in (name for name in (*flags, *numbers) if _key(name) in table):
        given = table.optional(key := _key(name)).mask(table.waived(key)).dropna()
        if name in numbers and looks_numeric(given).mean() > 0.5:
            values[name] = read_numbers(table, key)
            reject_summary_row(table, "post_id", values[name])
        else:
            values[name] = read_flags(table, key).astype(float)
        if values[name].isna().all() and not may_be_empty:
            answers = " or ".join(FLAG_WORDS)
            table.refuse(f"the column '{name}' is empty. Give it {answers}, or a number.")
    return pd.DataFrame(values, table.cells.index, dtype=float)


def read_flags(table: OwnTable, column: str) -> pd.Series:
    """Return `column` of `table` as true or false, and null where its cell is empty."""
    # The sentiment's codes, such as 0 and 1, mean something else here.
    answers = " ".join(FLAG_WORDS.values()).split()
    own = {
        word: meant
        for word, meant in table.file.labels.items()
        if meant.casefold() in answers or (meant == UNLABELLED and word not in answers)
    }
    mapped = replace(table, file=replace(table.file, labels=own))
    return mapped.labels(column, FLAG_WORDS).map({"yes": True, "no": False}).astype("boolean")


def _key(name: str) -> str:
    return f"{name} (yours)" if name in RESERVED else name
