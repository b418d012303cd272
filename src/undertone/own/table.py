"""A user's table under our column names, with errors that give the row, column and remedy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NoReturn
from unicodedata import normalize

import pandas as pd

from undertone.corpora.files import CorpusError
from undertone.errors import InputError
from undertone.own.formats import Candidate, candidates
from undertone.own.settings import OwnFile

MAX_BYTES = 500 * 2**20
MAX_CHARACTERS = 20_000
UNLABELLED = "null"  # in own.labels, what a spelling is mapped to when it stands for no label


@dataclass(frozen=True)
class Column:
    """A header from `usual` is the column. One from `vague` is, if there is none from `usual`."""

    usual: str
    vague: str = ""
    required: bool = False


TEXT = Column("text tweet post tweet_text full_text", "body content comment sentence", True)


@dataclass(frozen=True)
class OwnTable:
    """Cells as text, indexed by their row in the file. `headers` has the user's name for each."""

    file: OwnFile
    cells: pd.DataFrame
    headers: Mapping[str, str]
    other_headers: Sequence[str]

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(self, column: str, may_be_empty: bool = False) -> pd.Series:
        values = self.optional(column).fillna("")
        if not may_be_empty:
            self.reject(values == "", column, "is empty", "Fill it in, or delete the row.")
        too_long = values.str.len() > MAX_CHARACTERS
        self.reject(too_long, column, f"is over {MAX_CHARACTERS:,} characters", "Shorten it.")
        return values

    def optional(self, column: str) -> pd.Series:
        """Null where the cell is empty, or the column absent."""
        values = self.cells.get(column, pd.Series("", self.cells.index, dtype="str"))
        return values.where(values != "")

    def ids(self, column: str) -> pd.Series:
        values = _without_decimals(self.optional(column))
        self.reject(
            values.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+"),
            column,
            "is an id that was rounded as a number",
            "Export the ids again, as text.",
        )
        return values

    def key(self, column: str) -> pd.Series:
        """Ids that are present and distinct."""
        self.text(column)
        ids = self.ids(column)
        self.reject(ids.duplicated(), column, "repeats an id", "Give each row an id of its own.")
        return ids

    def numbers(self, column: str) -> pd.Series:
        given = self.optional(column)
        numbers = pd.to_numeric(given.str.replace(",", "."), errors="coerce").astype(float)
        wrong = given.notna() & ~(numbers.abs() < float("inf"))
        self.reject(wrong, column, "is no number", "Correct it, or leave it empty.")
        return numbers

    def labels(self, column: str, spellings: Mapping[str, str]) -> pd.Series:
        """Null where empty. `spellings` lists those of each label, and own.labels adds to them."""
        known = {
            _plain(word): label for label, words in spellings.items() for word in words.split()
        }
        stated = {_plain(word): _plain(meant) for word, meant in self.file.labels.items()}
        given = self._spelt(column)
        meant = given.replace(stated)
        unknown = given.notna() & ~meant.isin(list(known)) & ~self.waived(column)
        example = f"{given[unknown].iloc[0]}: {next(iter(spellings))}" if unknown.any() else ""
        self.reject(
            unknown,
            column,
            f"is none of {', '.join(spellings)}",
            f"Say what it means, as in own: {{labels: {{{self.file.name}: {{{example}}}}}}}, "
            f"or map it to {UNLABELLED} for no label.",
        )
        return meant.map(known).astype("str")

    def waived(self, column: str) -> pd.Series:
        """The cells whose spelling own.labels maps to no label."""
        words = [word for word, meant in self.file.labels.items() if _plain(meant) == UNLABELLED]
        return self._spelt(column).isin(list(map(_plain, words)))

    def _spelt(self, column: str) -> pd.Series:
        values = _without_decimals(self.optional(column))
        return values.map({value: _plain(value) for value in values.dropna().unique()})

    def reject(self, wrong: pd.Series, column: str, problem: str, remedy: str) -> None:
        if wrong.any():
            row, others = wrong.idxmax(), int(wrong.sum()) - 1
            cell = self.cells.at[row, column]
            shown = f"{cell[:60]!r} " if cell else "the cell "
            more = f" ({others:,} more rows are like it)" if others else ""
            raise InputError(
                f"{self.file.path}, row {row}, column '{self.headers[column]}': {shown}{problem}"
                f"{more}. {remedy}"
            )

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"{self.file.path}: {problem}")


def read_own(file: OwnFile, columns: Mapping[str, Column], max_rows: int) -> OwnTable:
    if stray := set(file.columns) - set(columns):
        raise InputError(
            f"own.columns.{file.name} maps {', '.join(sorted(stray))}. Its keys are our names "
            f"({', '.join(columns)}), and its values are your headers."
        )
    check_size(file.path)
    try:
        found, positions = _find_header(file, columns)
        rows = dict(islice(found.rows(), max_rows + 1))
    except CorpusError as error:
        raise InputError(
            f"{error.fault}. Save it again as CSV in UTF-8, or as an Excel workbook."
        ) from None
    if not 0 < len(rows) <= max_rows:
        problem = (
            f"over {max_rows:,} rows. Split it" if rows else "no row under the header. Add some"
        )
        raise InputError(f"{file.path} has {problem}.")
    width = max(n for n, name in enumerate(found.header) if _plain(name)) + 1
    last_used = max(positions.values())
    for number, cells in rows.items():
        if any(cells[width:]):
            raise InputError(
                f"{file.path}, row {number}: it has more cells than the header. Put a text that "
                "holds the separator in double quotes, or save the table as an Excel workbook."
            )
        if len(cells) <= last_used:
            raise InputError(
                f"{file.path}, row {number}: it has fewer cells than the header. Put a text that "
                "holds a line break in double quotes, and keep the separators of empty cells."
            )
    picked = {name: [cells[n] for cells in rows.values()] for name, n in positions.items()}
    headers = {name: found.header[n] for name, n in positions.items()}
    others = [header for header in found.header if header not in headers.values()]
    return OwnTable(file, pd.DataFrame(picked, list(rows), dtype="str"), headers, others)


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB. Split it, or take a part.")


def _find_header(file: OwnFile, columns: Mapping[str, Column]) -> tuple[Candidate, dict[str, int]]:
    needed = [name for name, column in columns.items() if column.required or name in file.columns]
    headers: dict[str | None, tuple[Candidate, dict[str, list[int]]]] = {}
    nearest: tuple[int, int, Sequence[str], list[str]] = (-1, 0, [], needed)
    for candidate in candidates(file.path):
        matches = _matches(candidate.header, columns, file.columns)
        if missing := [name for name in needed if name not in matches]:
            rank = len(matches), len(candidate.header), candidate.header, missing
            nearest = max(nearest, rank, key=lambda each: each[:2])
        else:
            headers.setdefault(candidate.sheet, (candidate, matches))
    if len(headers) > 1:
        sheets = " and ".join(map(str, headers))
        raise InputError(f"{file.path}: the sheets {sheets} each hold such a table. Keep one.")
    if not headers:
        *_, header, missing = nearest
        seen = ", ".join(name[:30] for name in header[:20]) or "empty"
        raise InputError(
            f"{file.path} has no column for {', '.join(missing)}. Its header seems to be: {seen}. "
            f"Name yours: {_mapping(file, missing[0])}."
        )
    ((found, matches),) = headers.values()
    for name, positions in matches.items():
        if len(positions) > 1:
            rivals = " and ".join(repr(found.header[n]) for n in positions)
            raise InputError(
                f"{file.path}: the columns {rivals} could each be the {name}. Rename one, or name "
                f"the right one: {_mapping(file, name)}."
            )
    return found, {name: positions[0] for name, positions in matches.items()}


def _matches(
    header: Sequence[str], columns: Mapping[str, Column], stated: Mapping[str, str]
) -> dict[str, list[int]]:
    names, taken = list(map(_plain, header)), set(map(_plain, stated.values()))

    def positions(words: set[str]) -> list[int]:
        return [n for n, name in enumerate(names) if name in words]

    def usual(words: str) -> list[int]:
        return positions(set(map(_plain, words.split())) - taken)

    found = {
        name: positions({_plain(stated[name])})
        if name in stated
        else usual(column.usual) or usual(column.vague)
        for name, column in columns.items()
    }
    return {name: places for name, places in found.items() if places}


def _mapping(file: OwnFile, column: str) -> str:
    return f"own: {{columns: {{{file.name}: {{{column}: <its header>}}}}}}"


def _plain(word: str) -> str:
    """Post ID, post_id and postId are one name. A number keeps its sign."""
    return re.sub(r'[\s_"]|(?<=\w)-', "", normalize("NFKC", word).casefold())


def _without_decimals(values: pd.Series) -> pd.Series:
    return values.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
