"""Sentences that are computed from a study's figures and tables."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.report.tables import FINDINGS
from undertone.storage import read_table

Summary = Callable[[pd.DataFrame], Iterable[str]]  # from a table to sentences about it


def load_tables(items: Iterable[str]) -> dict[str, pd.DataFrame]:
    """Return the table of each figure or table whose path is in `items`, by its name."""
    return {path.stem: read_table(path.with_suffix(".parquet")) for path in map(Path, items)}


def findings(
    items: Mapping[str, pd.DataFrame], summaries: Mapping[str, Summary], headlines: Collection[str]
) -> pd.DataFrame:
    """Say in sentences what the report's items show. Those named in `headlines` open the report."""
    rows = [
        (name, position, name in headlines, sentence)
        for name, table in items.items()
        if name in summaries
        for position, sentence in enumerate(
            list(summaries[name](table)) or ["This run has too few data to say."]
        )
    ]
    return pd.DataFrame(rows, columns=list(FINDINGS.columns))


def said_of(sentences: pd.DataFrame, item: str) -> str:
    """Return, as one text, those of a study's findings, `sentences`, that are about `item`."""
    return " ".join(sentences.sentence[sentences.exhibit == item])


def number(value: float, form: str = ".2f") -> str:
    """Return `value` in the format `form`, with a true minus sign, or "unknown" if it is null."""
    return "unknown" if pd.isna(value) else format(value, form).replace("-", "\N{MINUS SIGN}")


def estimate(row: Any, form: str = ".2f") -> str:
    """Return the `value` of `row` in the format `form`, with its interval if it has one."""
    if pd.isna(row.ci_low):
        return number(row.value, form)
    return f"{number(row.value, form)} ({number(row.ci_low, form)} to {number(row.ci_high, form)})"


def change(row: Any) -> str:
    """Return the difference in `row` with its signs, as in "+0.12 (+0.08 to +0.16)".

    It has a third decimal if two would hide a sign. What still rounds to zero has no sign.
    """
    hidden = any(0 < abs(each) < 0.005 for each in (row.value, row.ci_low, row.ci_high))
    return re.sub(r"[+\N{MINUS SIGN}](?=0\.0+\b)", "", estimate(row, "+.3f" if hidden else "+.2f"))


def how_many(flags: pd.Series) -> str:
    """Return how many `flags` are set, as "3 of 8"."""
    return f"{flags.sum()} of {len(flags)}"
