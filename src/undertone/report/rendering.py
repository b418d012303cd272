"""Fills the HTML templates. Every value is escaped, so a user's text stays text."""

from typing import Any

import pandas as pd
from jinja2 import DictLoader, Environment, StrictUndefined

from undertone.report.contents import Finding
from undertone.resources import PACKAGE

LONGEST_EXAMPLE = 280
ESTIMATED = ("value", "change", "ate", "auc", "macro_f1", "excess", "difference")
TEMPLATES = "report/templates/*.html", "report/templates/*.css"


def render(template: str, **values: Any) -> str:
    """Return the page that `template` makes of `values`. It needs no other file."""
    paths = (path for pattern in TEMPLATES for path in PACKAGE.glob(pattern))
    environment = Environment(
        loader=DictLoader({path.name: path.read_text(encoding="utf-8") for path in paths}),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell
    environment.tests["null"] = pd.isna
    return environment.get_template(template).render(values)


def cell(value: object) -> str:
    """Return `value` as a table shows it: a number to three or four places, a null as a dash."""
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        digits = 4 if 0 < abs(value) < 0.01 or 0.98 < abs(value) < 1 else 3
        return f"{value:z.{digits}f}".replace("-", "\N{MINUS SIGN}")
    return f"{value:,}" if type(value) is int else str(value)


def readable(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` for a reader: each estimate beside its interval, and no empty column."""
    for value, low, high in [
        *((name, "ci_low", "ci_high") for name in ESTIMATED),
        ("prevalence", "prevalence_low", "prevalence_high"),
    ]:
        if {value, low, high} <= set(rows):
            joined = list(map(with_interval, rows[value], rows[low], rows[high]))
            name = f"{'effect' if value == 'ate' else value} (95% interval)"
            rows = rows.assign(**{value: joined}).drop(columns=[low, high])
            rows = rows.rename(columns={value: name})
    rows = rows.dropna(axis="columns", how="all") if len(rows) else rows
    return rows.rename(columns=lambda name: name.replace("_", " "))


def with_examples(rows: pd.DataFrame) -> list[Finding]:
    """Gather rows of `rank`, `finding`, `text` and `note` into findings. A long text is cut."""
    texts = rows.text.where(
        rows.text.str.len() <= LONGEST_EXAMPLE, rows.text.str[:LONGEST_EXAMPLE] + "…"
    )
    return [
        Finding(sentence=own.finding.iloc[0], examples=list(zip(own.text, own.note, strict=True)))
        for _, own in rows.assign(text=texts).groupby("rank")
    ]


def with_interval(value: float, low: float, high: float) -> str:
    """Return `value` as a cell, with the interval from `low` to `high` if there is one."""
    return cell(value) if pd.isna(low) else f"{cell(value)} ({cell(low)} to {cell(high)})"
