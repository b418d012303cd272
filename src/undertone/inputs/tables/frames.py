"""Reads a data frame that was passed to the library, with the same checks as a user's file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import pandas as pd
from pandas.api.types import is_scalar

from undertone.errors import InputError
from undertone.inputs.tables.cells import NESTED, marked_text
from undertone.inputs.tables.columns import (
    Layout,
    Matches,
    match_columns,
    missing_columns,
    single_positions,
    suggestion,
)
from undertone.inputs.tables.delimited import HEADER_WITHIN_LINES
from undertone.inputs.tables.rows import listed
from undertone.inputs.tables.sources import OwnFrame
from undertone.inputs.tables.table import OwnTable

AT_ONCE = 100_000  # cells


def read_frame(
    frame: pd.DataFrame, name: str, layouts: Layout | Sequence[Layout], max_rows: int
) -> OwnTable:
    """Find the wanted columns of a data frame, and turn their cells into text.

    Args:
        frame: The user's table, with any index. It is not modified. A named index stands in for a
            column that the frame lacks.
        name: The argument that held it, which errors name.
        layouts: Our name for each wanted column, with the headers that it may have. Where several
            headers fit equally, the one that is exactly our name is taken. Of several such layouts,
            the first is taken whose required columns the frame has.
        max_rows: The most rows that are accepted.

    Returns:
        Every row in order, indexed by its position from 0. Errors give the frame's own index label.
        A missing value is an empty cell, a whole float has no decimals, and a bool is its word.

    Raises:
        InputError: It is no data frame, has no rows or too many, lacks a required column, or has
            two that could be the same one.
    """
    layouts = [layouts] if isinstance(layouts, Mapping) else layouts
    if not isinstance(frame, pd.DataFrame):
        fewest = min((missing_columns({}, each, {}) for each in layouts), key=len)
        needed = ", ".join(fewest)
        raise InputError(
            f"`{name}` must be a pandas DataFrame, and is of type {type(frame).__name__}. Pass "
            f"one with the columns {needed}, from pd.DataFrame, pd.read_csv or .to_pandas()."
        )
    if not 0 < len(frame) <= max_rows:
        problem = f"over {max_rows:,} rows. Split it" if len(frame) else "no rows. Pass some"
        raise InputError(f"`{name}` has {problem}.")
    header = list(map(str, frame.columns))
    source = OwnFrame(name, frame.index, {}, header)
    levels = {str(level): n for n, level in enumerate(frame.index.names) if level is not None}
    found = [(layout, _matches(header, list(levels), layout)) for layout in layouts]
    layout, matches = min(found, key=lambda each: len(missing_columns(each[1], each[0], {})))
    if missing := missing_columns(matches, layout, {}):
        refuse_a_late_header(frame, name, layouts)
        raise InputError(_lacking(frame, source, missing, layout))
    header = [*header, *levels]
    # Renaming a column is how a notebook says which one is meant.
    exact = {ours: [n for n in at if header[n] == ours] or at for ours, at in matches.items()}
    positions = single_positions(exact, header, source)
    for ours, at in matches.items():
        if rivals := [f"'{header[n]}'" for n in at if n != positions[ours]]:
            source.note(f"The column '{ours}' is read, and not {' or '.join(rivals)}.")
    columns = [*(column for _, column in frame.items())]
    columns += [frame.index.get_level_values(n) for n in levels.values()]
    cells = {ours: _as_texts(columns[n]) for ours, n in positions.items()}
    table = OwnTable.of(
        source, pd.DataFrame(cells, range(len(frame)), dtype="str"), header, positions
    )
    return replace(table, other_headers=[h for h in table.other_headers if h in source.header])


def refuse_a_late_header(frame: pd.DataFrame, name: str, layouts: Sequence[Layout]) -> None:
    """Refuse the `frame` in `name` if one of its first rows is a header for one of `layouts`."""
    had_header = list(frame.columns) != list(range(frame.shape[1]))
    for number, row in enumerate(frame.head(HEADER_WITHIN_LINES).to_numpy().tolist()):
        cells = [cell if isinstance(cell, str) else "" for cell in row]
        if any(not missing_columns(match_columns(cells, each, {}), each, {}) for each in layouts):
            raise InputError(
                f"`{name}` has its header among its rows: {listed(cells)}. Load it again with "
                f"header={number + had_header}, in pd.read_excel or pd.read_csv."
            )


def _matches(header: list[str], levels: list[str], layout: Layout) -> Matches:
    """Match the columns, and then the index's levels, which are numbered after them."""
    return {**match_columns([*header, *levels], layout, {}), **match_columns(header, layout, {})}


def _lacking(frame: pd.DataFrame, source: OwnFrame, missing: list[str], layout: Layout) -> str:
    first, header = missing[0], source.header
    in_index = f"If the index holds it: {source.name}.rename_axis({first!r}). "
    may_be_in_index = frame.index.nlevels == 1 and not isinstance(frame.index, pd.RangeIndex)
    return (
        f"`{source.name}` has no column for {', '.join(missing)}. Its columns are: "
        f"{listed(header) or 'none'}. {suggestion(first, header)}Add it, or name yours: "
        f"{source.column_remedy(first)}. {in_index * may_be_in_index}{layout[first].otherwise}"
    ).strip()


def _as_texts(column: pd.Series | pd.Index) -> Sequence[str]:
    """Convert a column at once where its type rules out all that `_as_text` looks for."""
    if column.dtype == "str" or column.dtype.kind in "bi":
        texts = pd.Series(column.array).astype("str").fillna("")
        return cast(Sequence[str], texts.str.replace("\r\n", "\n").str.strip().array)
    # Python's strings take several times the memory of pandas', so only a part is held as those.
    parts = (column.array[n : n + AT_ONCE].tolist() for n in range(0, len(column), AT_ONCE))
    texts = pd.concat(pd.Series(map(_as_text, part), dtype="str") for part in parts)
    return cast(Sequence[str], texts.array)


def _as_text(value: object) -> str:
    if not isinstance(value, str):
        if not is_scalar(value) or isinstance(value, bytes):
            return NESTED
        if pd.isna(value):
            return ""
    return marked_text(value)
