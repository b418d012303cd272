"""A user's table under our column names, with errors that give the row, column and remedy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn, Self

import pandas as pd

from undertone.errors import InputError
from undertone.own.cells import NUMBER_MARK
from undertone.own.columns import Column as Column
from undertone.own.columns import normalised
from undertone.own.sources import UNLABELLED as UNLABELLED
from undertone.own.sources import Source

MAX_CHARACTERS = 20_000
WHOLE_NUMBER = r"^(-?\d+)[.,]0+$"
DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")
TEXT = Column("text tweet post tweet_text full_text", "body content comment sentence", True)


@dataclass(frozen=True)
class OwnTable:
    """A user's table under our column names, whose methods read a column and check it.

    A method that finds a bad cell raises an `InputError` that gives its row and column.

    Attributes:
        file: The file or data frame that it came from.
        cells: The cells as text, indexed by their row in the file, or their position in the frame.
        headers: The user's header for each of our columns.
        other_headers: The user's headers that are none of our columns.
        stored_as_number: Which cells held a fraction as a number, and not as text.
    """

    file: Source
    cells: pd.DataFrame
    headers: Mapping[str, str]
    other_headers: Sequence[str]
    stored_as_number: pd.DataFrame

    @classmethod
    def of(
        cls, file: Source, cells: pd.DataFrame, header: Sequence[str], positions: Mapping[str, int]
    ) -> Self:
        """Return the table of `file` whose `cells` are from these `positions` of `header`."""
        headers = {name: header[n] for name, n in positions.items()}
        others = [each for each in header if each not in headers.values()]
        marked = cells.apply(lambda column: column.str.startswith(NUMBER_MARK))
        plain = {
            name: cells[name].str.removeprefix(NUMBER_MARK) for name in marked if marked[name].any()
        }
        return cls(file, cells.assign(**plain), headers, others, marked)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(
        self, column: str, may_be_empty: bool = False, most: int = MAX_CHARACTERS
    ) -> pd.Series:
        """Return `column` as text of up to `most` characters, empty only if `may_be_empty`."""
        values = self.optional(column).fillna("")
        if not may_be_empty:
            self.reject(values == "", column, "is empty", "Fill it in, or delete the row.")
        too_long = values.str.len() > most
        self.reject(too_long, column, f"is over {most:,} characters", "Shorten it.")
        return values

    def optional(self, column: str) -> pd.Series:
        """Return `column` as text, which is null where the cell is empty or the column absent."""
        values = self.cells.get(column, pd.Series("", self.cells.index, dtype="str"))
        return values.where(values != "")

    def ids(self, column: str) -> pd.Series:
        """Return `column` as ids, null where empty. One that a spreadsheet rounded is refused."""
        values = _without_decimals(self.optional(column))
        self.reject(
            values.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+"),
            column,
            "is an id that was rounded as a number",
            "Export the ids again, as text.",
        )
        return values

    def key(self, column: str) -> pd.Series:
        """Return `column` as ids, each of which must be present and distinct."""
        self.text(column)
        ids = self.ids(column)
        self.reject(ids.duplicated(), column, "repeats an id", "Give each row an id of its own.")
        return ids

    def labels(self, column: str, spellings: Mapping[str, str]) -> pd.Series:
        """Read a column of labels, whatever their case and spacing.

        Args:
            column: Our name for the column.
            spellings: Each label, with its spellings separated by spaces. For a file, own.labels
                adds to them. Any other spelling is refused.

        Returns:
            Each row's label. It is null where the cell is empty, or is mapped to no label.
        """
        known = {
            normalised(word): label for label, words in spellings.items() for word in words.split()
        }
        stated = self._stated()
        given = self._spelt(column)
        meant = given.replace(stated)
        unknown = given.notna() & ~meant.isin(list(known)) & ~self.waived(column)
        if unknown.any():
            remedy = self.file.label_remedy(given[unknown].iloc[0], next(iter(spellings)))
            self.reject(unknown, column, f"is none of {', '.join(spellings)}", remedy)
        return meant.map(known).astype("str")

    def waived(self, column: str) -> pd.Series:
        """Return which cells of `column` have a spelling that own.labels maps to no label."""
        words = [word for word, meant in self._stated().items() if meant == UNLABELLED]
        return self._spelt(column).isin(words)

    def _stated(self) -> dict[str, str]:
        labels = self.file.labels.items()
        return {
            normalised(re.sub(WHOLE_NUMBER, r"\1", word)): normalised(to) for word, to in labels
        }

    def _spelt(self, column: str) -> pd.Series:
        values = self.optional(column).str.replace(WHOLE_NUMBER, r"\1", regex=True)
        return values.map({value: normalised(value) for value in values.dropna().unique()})

    def reject(self, wrong: pd.Series, column: str, problem: str, remedy: str) -> None:
        """Refuse the table if any cell is wrong, quoting the first and counting the others.

        Args:
            wrong: Whether each row's cell is wrong.
            column: Our name for the column.
            problem: What is wrong, as it follows the quoted cell, such as "is no number".
            remedy: A sentence that says what to do.
        """
        if wrong.any():
            row, others = wrong.idxmax(), int(wrong.sum()) - 1
            cell = self.cells.at[row, column]
            shown = f"{cell[:60]!r} " if cell else "the cell "
            more = f" ({others:,} more rows are like it)" if others else ""
            raise InputError(
                f"{self.file.locate(row)}, column '{self.headers[column]}': {shown}{problem}"
                f"{more}. {remedy}"
            )

    def note_rows(self, rows: pd.Series, what: str) -> None:
        """Note how many of the flags `rows` are set, if any is, under the description `what`."""
        if count := int(rows.sum()):
            self.file.note(f"{what}: {count:,} of {len(rows):,}.")

    def refuse(self, problem: str) -> NoReturn:
        """Raise an `InputError` that names the table, and gives the `problem` and its remedy."""
        raise InputError(f"{self.file.locate()}: {problem}")


def _without_decimals(values: pd.Series) -> pd.Series:
    """Read 1.0 as 1. Three zeros may follow a thousands separator, so 1,000 stays as it is."""
    plain = values.str.replace(WHOLE_NUMBER, r"\1", regex=True)
    return plain.mask(values.str.fullmatch(r"-?[1-9]\d{0,2}[.,]000"), values)
