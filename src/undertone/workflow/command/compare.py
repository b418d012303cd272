"""`undertone compare A B`: what differs between two runs, on the screen and as a page."""

from pathlib import Path

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from undertone.errors import InputError
from undertone.report.comparison import ABSENT, Comparison, compare
from undertone.report.rendering import render
from undertone.wording import counted, listed
from undertone.workflow.command.options import parser_of
from undertone.workflow.command.tables import named_run

MOST_ROWS = 15  # of a table on the screen


def compare_command(typed: list[str]) -> None:
    """Compare the two runs that a command line names."""
    given = vars(parser_of("compare").parse_args(typed))
    a, b = named_run(given["A"]), named_run(given["B"])
    names = [run.folder.resolve().name for run in (a, b)]
    page = a.folder.resolve().parent / f"compare_{'_'.join(names)}.html"
    page = Path(given["--output"][-1]) if given["--output"] else page
    names = names if names[0] != names[1] else [f"{names[0]} (A)", f"{names[1]} (B)"]
    found = compare(a, b)
    _print(found, names)
    try:
        text = render(
            "comparison.html", found=found, names=names, summary=summary(found), absent=ABSENT
        )
        page.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{page} cannot be written ({error.strerror}). Give --output.") from None
    print(f"Page: {page.absolute()}")


def summary(found: Comparison) -> list[str]:
    """Put a comparison into a few sentences."""
    results = found.results
    both = results[(results.a != ABSENT) & (results.b != ABSENT)]
    sentences = [
        f"The runs differ in {counted(len(found.settings), 'setting')} of the steps that both "
        f"have, and in {counted(len(found.models), 'model')}.",
        f"Of the {len(both)} verdicts and answers that both have, the runs disagree on "
        f"{both.changed.sum()}. The two 95% intervals lie apart for {both.apart.sum() or 'none'}.",
    ]
    if alone := len(results) - len(both):
        sentences.append(f"Only one of the runs has the other {alone}.")
    if (both.changed & ~both.apart).any():
        sentences.append("A verdict can change by chance while the intervals still overlap.")
    if found.changed_code:
        steps = counted(len(found.changed_code), "step")
        sentences.append(f"The code differs in {steps}, such as {listed(found.changed_code[:3])}.")
    return sentences


def _print(found: Comparison, names: list[str]) -> None:
    console, results = Console(highlight=False), found.results
    moved = results[results.changed | results.apart]
    tables = {
        "Settings": found.settings.drop(columns="study"),
        "Models": found.models,
        "Your tables": found.inputs,
        "Verdicts and answers that differ": moved[["question", "subject"]].assign(
            question=moved.id + ": " + moved.question,
            a=moved.a + "\n" + moved.estimate_a,
            b=moved.b + "\n" + moved.estimate_b,
        ),
    }
    for notice in found.notices:
        console.print(Text(f"{notice}.", "yellow"), soft_wrap=True)
    for title, rows in tables.items():
        if len(rows):
            console.print(_table(title, rows, dict(zip("ab", names, strict=True))))
    console.print(Text("\n".join(summary(found))), soft_wrap=True)


def _table(title: str, rows: pd.DataFrame, names: dict[str, str]) -> Table:
    more = f"The page has {len(rows) - MOST_ROWS} more." if len(rows) > MOST_ROWS else None
    columns = (Column(Text(names.get(name, name)), overflow="fold") for name in rows)
    table = Table(*columns, title=title, caption=more, box=box.SIMPLE_HEAD, title_justify="left")
    for row in rows.head(MOST_ROWS).to_numpy():
        table.add_row(*map(Text, row))
    return table
