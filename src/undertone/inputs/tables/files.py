"""Finds the header of a user's file, and reads the wanted columns under it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.columns import (
    Layout,
    Matches,
    match_columns,
    missing_columns,
    normalised,
    possible_names,
    single_positions,
    suggestion,
)
from undertone.inputs.tables.delimited import BrokenRowError
from undertone.inputs.tables.formats import candidates
from undertone.inputs.tables.rows import Candidate, filter_positions, listed
from undertone.inputs.tables.sources import UNLABELLED, OwnFile
from undertone.inputs.tables.table import OwnTable

IGNORED = "Columns ignored"


def read_own(file: OwnFile, layouts: Layout | Sequence[Layout], max_rows: int) -> OwnTable:
    """Read the wanted columns of a user's file, and note which they are.

    Args:
        file: The file, with what the settings say of it.
        layouts: Our name for each wanted column, with the headers that it may have. Of several
            such layouts, the first is taken whose required columns the file has.
        max_rows: The most rows that are accepted.

    Returns:
        The rows that are not empty and pass the file's filter, indexed by their number in the file.

    Raises:
        InputError: The file cannot be read, has no rows or too many, lacks a required column, has
            two that could be the same one, or has a row that does not fit its header.
    """
    layouts = [layouts] if isinstance(layouts, Mapping) else layouts
    ours = dict.fromkeys(name for layout in layouts for name in layout)
    if stray := set(file.columns) - set(ours):
        raise InputError(
            f"own.columns.{file.name} maps {', '.join(sorted(stray))}. Its keys are our names "
            f"({', '.join(ours)}), and its values are your headers."
        )
    wanted = {name for layout in layouts for name in possible_names(layout, file.columns)}
    try:
        found, positions = _find_header(file, list(candidates(file, wanted, max_rows)), layouts)
        cells = found.read([*positions.values(), *filter_positions(file, found.header)])
    except BrokenRowError as error:
        raise InputError(
            f"{error}. Save it again as CSV in UTF-8, or as an Excel workbook."
        ) from None
    if not len(cells):
        problem = "that own.filter keeps. Check it" if file.filter else "under the header. Add some"
        raise InputError(f"{file.path} has no row {problem}.")
    names = [normalised(found.header[n]) for n in positions.values()]
    cells = cells.reindex(columns=names, fill_value="").set_axis(list(positions), axis=1)
    table = OwnTable.of(file, cells.astype("str"), found.header, positions)
    _note_columns(file, table)
    # As where files were joined with cat. In a single column, it may be a text.
    is_header = (table.cells == pd.Series(table.headers)).all(axis=1) & (len(set(names)) > 1)
    table.note_rows(is_header, "Rows dropped, as they repeat the header")
    return replace(table, cells=table.cells[~is_header]) if is_header.any() else table


def _find_header(
    file: OwnFile, rows: Sequence[Candidate], layouts: Sequence[Layout]
) -> tuple[Candidate, dict[str, int]]:
    stated = {name for name, header in file.columns.items() if header != UNLABELLED}
    nearest: list[tuple[tuple[int, int], Sequence[str], Layout]] = []
    for layout in [each for each in layouts if stated <= set(each)] or layouts:
        headers: dict[str | None, tuple[Candidate, Matches]] = {}
        for row in rows:
            matches = match_columns(row.header, layout, file.columns)
            if missing := missing_columns(matches, layout, file.columns):
                nearest.append(((len(missing), -len(row.header)), row.header, layout))
            else:
                headers.setdefault(row.sheet, (row, matches))
        if len(headers) > 1:
            sheets = " and ".join(map(str, headers))
            raise InputError(
                f"{file.path}: the sheets {sheets} each hold such a table. If all of them count, "
                "put their rows on one sheet. Otherwise keep only the one that does."
            )
        for found, matches in headers.values():
            return found, single_positions(matches, found.header, file)
    nothing = (0, 0), (), min(layouts, key=lambda each: len(missing_columns({}, each, {})))
    _, header, layout = min(nearest, key=lambda each: each[0], default=nothing)
    missing = missing_columns(match_columns(header, layout, file.columns), layout, file.columns)
    likewise = f"Do the same for {', '.join(missing[1:])}. " * (len(missing) > 1)
    raise InputError(
        f"{file.path} has no column for {', '.join(missing)}. Its header seems to be: "
        f"{listed(header) or 'empty'}. {suggestion(missing[0], header)}"
        f"Name yours: {file.column_remedy(missing[0])}. {likewise}"
        f"{layout[missing[0]].otherwise}".strip()
    )


def _note_columns(file: OwnFile, table: OwnTable) -> None:
    roles: dict[str, str] = {}
    for ours, header in table.headers.items():
        roles.setdefault(header, ours)
    taken = ", ".join(f"'{header}' as {ours}" for header, ours in roles.items())
    rows = f"{len(table.cells):,} row{'s' * (len(table.cells) > 1)}"
    file.note(f"own.{file.name} has {rows}. Columns read: {taken}.")
    note_ignored(file, table.other_headers)


def note_ignored(file: OwnFile, headers: Sequence[str]) -> None:
    """Note that the `headers` of `file` are ignored, in place of any earlier such note."""
    file.notes[:] = [
        note for note in file.notes if not note.startswith(f"{file.path.name}: {IGNORED}")
    ]
    used = {"", *map(normalised, file.filter)}
    if ignored := [f"'{each[:30]}'" for each in headers if normalised(each) not in used]:
        more = f" and {len(ignored) - 20:,} more" * (len(ignored) > 20)
        file.note(f"{IGNORED}: {', '.join(ignored[:20])}{more}.")
