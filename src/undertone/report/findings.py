"""Sentences that are computed from a study's exhibits."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.report.tables import FINDINGS
from undertone.storage import read_table

Summary = Callable[[pd.DataFrame], Iterable[str]]


def load_tables(exhibits: Iterable[str]) -> dict[str, pd.DataFrame]:
    """By name. A figure's table lies beside it."""
    return {path.stem: read_table(path.with_suffix(".parquet")) for path in map(Path, exhibits)}


def findings(
    exhibits: Mapping[str, pd.DataFrame], says: Mapping[str, Summary], headlines: Collection[str]
) -> pd.DataFrame:
    rows = [
        (name, position, name in headlines, sentence)
        for name, table in exhibits.items()
        if name in says
        for position, sentence in enumerate(list(says[name](table)) or ["Too few data to say."])
    ]
    return pd.DataFrame(rows, columns=list(FINDINGS.columns))


def number(value: float, form: str = ".2f") -> str:
    return "unknown" if pd.isna(value) else format(value, form).replace("-", "\N{MINUS SIGN}")


def estimate(row: Any, form: str = ".2f") -> str:
    """Of anything with a `value`, `ci_low` and `ci_high`."""
    if pd.isna(row.ci_low):
        return number(row.value, form)
    return f"{number(row.value, form)} ({number(row.ci_low, form)} to {number(row.ci_high, form)})"


def listed(names: Iterable[str], otherwise: str = "none") -> str:
    *others, last = list(dict.fromkeys(names)) or [otherwise]
    return f"{', '.join(others)} and {last}" if others else last


def how_many(flags: pd.Series) -> str:
    return f"{flags.sum()} of {len(flags)}"
