"""A user's table under our column names, with errors that give the row, column and remedy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn, Self

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.cells import FORMULA_ERRORS, NESTED, NUMBER_MARK
from undertone.inputs.tables.columns import Column as Column
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.sources import MOST_QUOTED, Source
from undertone.inputs.tables.sources import UNLABELLED as UNLABELLED
from undertone.wording import listed

MAX_CHARACTERS = 20_000
MOST_BROKEN = 0.2  # of a column's texts. More is no accident, and leaving them out would bias
WHOLE_NUMBER = r"^(-?\d+)[.,]0+$"
NO_VALUE = ("na", "n/a", "nan", "nat", "null", "<na>", r"\n")  # as programs export it
DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")
TEXT = Column(
    "text tweet tweet_text full_text",
    "post body content comment sentence",
    required=True,
    rare="comment_text comment_body post_text message utterance comment_content post_body "
    "post_content message_text text_original snippet.textOriginal text_display snippet.textDisplay",
)


@dataclass(frozen=True)
class OwnTable:
    """A user's table under our column names, whose methods read a column and check it.

    A method that finds a bad cell raises an `InputError` that gives its row and column. A
    cell is checked only when its column is read, so one that nothing uses stops nothing.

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
        self, column: str, may_be_empty: bool = False, most: float = MAX_CHARACTERS
    ) -> pd.Series:
        """Read a column of texts.

        Args:
            column: Our name for the column.
            may_be_empty: Whether a row can do without. A few broken texts are then read as empty,
                and counted. Otherwise an empty or a broken one is refused.
            most: The most characters of a text. A longer one is broken, as a formula's error is.

        Returns:
            Each row's text.
        """
        values = self._plain(column)
        for problem, wrong in self._faults(column, most, may_be_empty).items():
            if may_be_empty and wrong.sum() <= MOST_BROKEN * (values != "").sum():
                what = f"Cells of '{self.headers.get(column)}' read as empty, as each {problem}"
                self.note_rows(wrong, what)
            else:
                otherwise = "empty the cell" if may_be_empty else "delete the row"
                self.reject(wrong, column, problem, f"Correct it, or {otherwise}.")
            values = values.mask(wrong, "")
        return values.mask(values.isin(FORMULA_ERRORS), "")

    def without_broken_texts(self, *columns: str, may_be_empty: Sequence[str] = ()) -> Self:
        """Leave out, and count, the few rows that have a text which cannot be used.

        Args:
            *columns: Our names for the columns whose text must be neither empty nor broken.
            may_be_empty: Those whose text must only not be broken.

        Returns:
            The other rows, under their own index.

        Raises:
            InputError: Over a fifth of a column has the same fault.
        """
        broken = pd.Series(False, self.cells.index)
        for column in (name for name in (*columns, *may_be_empty) if name in self):
            faults = self._faults(column, MAX_CHARACTERS, column in may_be_empty)
            for problem, wrong in faults.items():
                if (wrong & ~self._waived_errors(column)).mean() > MOST_BROKEN:
                    self.reject(wrong, column, problem, "Correct it, or delete the row.")
                self.note_rows(wrong, f"Rows left out, as '{self.headers[column]}' {problem}")
                broken |= wrong
        if broken.all():
            self.refuse("no row has a text that can be used. Correct the texts.")
        return replace(self, cells=self.cells[~broken])

    def optional(self, column: str) -> pd.Series:
        """Return `column` as text, which is null where the cell is empty or the column absent."""
        values = self._plain(column)
        errors = values.isin(FORMULA_ERRORS)
        if (unknown := errors & ~self._waived_errors(column)).any():
            remedy = self.file.empty_remedy(values[unknown])
            self.reject(unknown, column, "is a formula's error", remedy)
        return values.where((values != "") & ~errors)

    def quantities(self, column: str) -> pd.Series:
        """Return `optional` for a `column` of numbers or times, where a word like NA is null."""
        values = self.optional(column)
        unknown = values.str.lower().isin(NO_VALUE)
        self.note_rows(unknown, f"Cells such as NA in '{self.headers.get(column)}', read as empty")
        return values.mask(unknown | self.waived(column))

    def groups(self, column: str) -> pd.Series:
        """Return the names in `column`, or null, each in the commonest of its spellings."""
        given = self.text(column, may_be_empty=True).replace("", None)
        counts = given.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        usual: dict[str, str] = {}
        names = {
            each: usual.setdefault(normalised(each).rstrip("."), each) for each in counts.index
        }
        merged = given.map(names).astype("str")
        what = f"Cells of '{self.headers.get(column)}' merged with another spelling of their name"
        self.note_rows(given.notna() & (merged != given), what)
        return merged

    def ids(self, column: str) -> pd.Series:
        """Return `column` as ids, null where empty. One that a spreadsheet rounded is refused."""
        values = _without_decimals(self.optional(column))
        self.reject(
            values.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+"),
            column,
            "is an id that was rounded as a number",
            self.file.rounding_remedy,
        )
        return values

    def key(self, column: str) -> pd.Series:
        """Return `column` as ids, each of which must be present and distinct."""
        self.text(column)
        ids = self.ids(column)
        remedy = (
            "Give each row an id of its own, or name the column that has them: "
            f"{self.file.column_remedy(column)}."
        )
        self.reject(ids.duplicated(), column, "repeats an id", remedy)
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
        if column not in self:
            return pd.Series(None, self.cells.index, dtype="str")
        known = {
            normalised(word): label for label, words in spellings.items() for word in words.split()
        }
        stated = self._stated()
        given = self._spelt(column)
        meant = given.replace(stated)
        unknown = given.notna() & ~meant.isin(list(known)) & ~self.waived(column)
        if unknown.any():
            written = self.cells[column].str.replace(WHOLE_NUMBER, r"\1", regex=True)
            first, *others = written[unknown].unique()
            remedy = self.file.label_remedy(first, next(iter(spellings)))
            if 0 < len(others) <= MOST_QUOTED:
                quoted = (self.file.quoted(other[:200]) for other in others)
                remedy += f" Do the same for {listed(quoted)}."
            self.reject(unknown, column, f"is none of {', '.join(spellings)}", remedy)
        return meant.map(known).astype("str")

    def waived(self, column: str) -> pd.Series:
        """Return which cells of `column` have a spelling that own.labels maps to no label."""
        words = [word for word, meant in self._stated().items() if meant == UNLABELLED]
        return self._spelt(column).isin(words) if words else pd.Series(False, self.cells.index)

    def _plain(self, column: str) -> pd.Series:
        """Return the cells of `column`, which are empty if it is absent, and refuse a list."""
        values = self.cells.get(column, pd.Series("", self.cells.index, dtype="str"))
        if (nested := values == NESTED).any():
            raise InputError(
                f"{self.file.locate(nested.idxmax())}, column '{self.headers[column]}': the cell "
                "holds a list or an object. Give it one value, or name another column: "
                f"{self.file.column_remedy(column)}."
            )
        return values

    def _faults(self, column: str, most: float, may_be_empty: bool) -> dict[str, pd.Series]:
        """Flag the texts of `column` that cannot be used, under what is wrong with them."""
        values = self._plain(column)
        errors = values.isin(FORMULA_ERRORS)
        return {
            "is empty": (values == "") & (not may_be_empty),
            "is a formula's error": errors & ~(self._waived_errors(column) & may_be_empty),
            f"is over {most:,} characters": values.str.len() > most,
        }

    def _waived_errors(self, column: str) -> pd.Series:
        stated = self._stated()
        words = [word for word in FORMULA_ERRORS if stated.get(normalised(word)) == UNLABELLED]
        return self._plain(column).isin(words)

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

        `problem` follows the quoted cell, as "is no number" does, and `remedy` is a sentence.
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
