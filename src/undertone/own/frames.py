"""Reads a data frame that was passed to the library, with the same checks as a user's file."""

from collections.abc import Mapping, Sequence

import pandas as pd
from pandas.api.types import is_scalar

from undertone.errors import InputError
from undertone.own.cells import marked_text
from undertone.own.columns import (
    Layout,
    match_columns,
    missing_columns,
    single_positions,
    suggestion,
)
from undertone.own.sources import OwnFrame
from undertone.own.table import OwnTable


def read_frame(
    frame: pd.DataFrame, name: str, layouts: Layout | Sequence[Layout], max_rows: int
) -> OwnTable:
    """Find the wanted columns of a data frame, and turn their cells into text.

    Args:
        frame: The user's table, with any index. It is not modified.
        name: The argument that held it, which errors name.
        layouts: Our name for each wanted column, with the headers that it may have. Where several
            headers fit equally, the one that is exactly our name is taken. Of several such layouts,
            the first is taken whose required columns the frame has.
        max_rows: The most rows that are accepted.

    Returns:
        Every row in order, indexed by its position from 0. Errors give the frame's own index label.
        A missing value is an empty cell, a whole float has no decimals, and a bool is its word.

    Raises:
        InputError: It is no data frame, has no rows or too many, lacks a required column, has two
            that could be the same one, or has a wanted cell that holds a list or the like.
    """
    layouts = [layouts] if isinstance(layouts, Mapping) else layouts
    if not isinstance(frame, pd.DataFrame):
        needed = ", ".join(missing_columns({}, layouts[-1], {}))
        raise InputError(
            f"`{name}` must be a pandas DataFrame, and is of type {type(frame).__name__}. Pass "
            f"one with the columns {needed}, from pd.DataFrame, pd.read_csv or .to_pandas()."
        )
    if not 0 < len(frame) <= max_rows:
        problem = f"over {max_rows:,} rows. Split it" if len(frame) else "no rows. Pass some"
        raise InputError(f"`{name}` has {problem}.")
    source = OwnFrame(name, frame.index.tolist(), {})
    header = list(map(str, frame.columns))
    fitting = (c for c in layouts if not missing_columns(match_columns(header, c, {}), c, {}))
    columns = next(fitting, layouts[-1])
    matches = match_columns(header, columns, {})
    if missing := missing_columns(matches, columns, {}):
        seen = ", ".join(each[:30] for each in header[:20]) or "none"
        raise InputError(
            f"`{name}` has no column for {', '.join(missing)}. Its columns are: {seen}. "
            f"{suggestion(missing[0], header)}Add it, or name yours: "
            f"{source.column_remedy(missing[0])}."
        )
    # Renaming a column is how a notebook says which one is meant.
    exact = {ours: [n for n in at if header[n] == ours] or at for ours, at in matches.items()}
    positions = single_positions(exact, header, source)
    cells = {ours: _as_text(frame.iloc[:, n], source) for ours, n in positions.items()}
    return OwnTable.of(
        source, pd.DataFrame(cells, range(len(frame)), dtype="str"), header, positions
    )


def _as_text(column: pd.Series, source: OwnFrame) -> list[str]:
    values = column.tolist()
    for row, value in enumerate(values):
        if not is_scalar(value) or isinstance(value, bytes):
            raise InputError(
                f"{source.locate(row)}, column '{column.name}': the cell is of type "
                f"{type(value).__name__}. Give each cell one string or number."
            )
    return ["" if pd.isna(value) else marked_text(value) for value in values]
