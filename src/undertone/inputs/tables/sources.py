"""Where a user's table comes from, a file or a data frame, and how errors word each."""

import json
import logging
import re
import shlex
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

log = logging.getLogger(__name__)

UNLABELLED = "null"  # in own.labels, what a spelling is mapped to when it stands for no label
ANY_HEADER = "<its header>"  # in a remedy, what the user replaces
MOST_QUOTED, LONGEST_QUOTED = 8, 60  # the distinct cells in a remedy, and their characters
YAML_WORDS = {"True": ["true", "yes", "on"], "False": ["false", "no", "off"]}
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *JSON_SUFFIXES, *WORKBOOK_SUFFIXES, ".parquet")
COMPRESSED_SUFFIXES = (".zst", ".gz", ".bz2", ".xz")


def uncompressed(path: Path) -> Path:
    """Return `path` without a suffix such as .gz. A dump, as RC_2006-01.bz2 is, gets .jsonl."""
    if path.suffix.casefold() not in COMPRESSED_SUFFIXES:
        return path
    inner = path.with_suffix("")
    return inner if inner.suffix.casefold() in TABLE_SUFFIXES else path.with_suffix(".jsonl")


def as_yaml(word: str) -> str:
    """Return `word` as it must be typed in a setting, in quotes if YAML could change it."""
    is_plain = re.fullmatch(r"[^\W\d]\w*|0|-?[1-9]\d*", word)
    return word if is_plain else json.dumps(word, ensure_ascii=False)


@dataclass(frozen=True)
class OwnFile:
    """A user's table in a file, with what the settings say of how to read it.

    Attributes:
        name: Its key under `own`.
        path: The file.
        columns: Our name for a column, with the user's header for it.
        labels: The user's spelling of a label, with what it means.
        filter: Some of the user's headers, each with the values whose rows are kept.
        encoding: The encoding of its text, or None for UTF-8.
        date_format: day_first, month_first, excel or a pattern of `strptime`, if one is stated.
        decimal: point or comma, if one is stated.
        notes: The sentences that its readers have added with `note`.
    """

    name: str
    path: Path
    columns: dict[str, str]
    labels: dict[str, str]
    filter: dict[str, list[str]] = field(default_factory=dict)
    encoding: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def format(self) -> str:
        """The suffix of its format, in lower case."""
        return uncompressed(self.path).suffix.casefold()

    @cached_property
    def size_remedy(self) -> str:
        """Advice for a table that is past a limit."""
        setting = self.setting("filter", "{<a header>: [<values>]}")
        return f"Split it, or keep fewer rows: {setting}."

    def setting(self, key: str, value: str) -> str:
        """Return how the user gives this table's `value` for the setting `key` under `own`."""
        return f"own: {{{key}: {{{self.name}: {value}}}}}"

    def note(self, sentence: str) -> None:
        """Keep a `sentence` on what was read, assumed or dropped, for the user to check."""
        if (said := f"{self.path.name}: {sentence}") not in self.notes:
            self.notes.append(said)

    def locate(self, row: int | None = None) -> str:
        """Return how an error names the file, and the `row` with that number if one is given."""
        return str(self.path) if row is None else f"{self.path}, row {row}"

    def ignore_remedy(self, column: str, headers: Sequence[str] = ()) -> str:
        """Return the setting by which the user says that none of its `headers` is `column`."""
        return self.naming(column, UNLABELLED)

    def column_remedy(self, column: str) -> str:
        """Return the option and the setting by which the user says which header is `column`."""
        return self.naming(column)

    def naming(self, column: str, header: str | None = None) -> str:
        """Return the option and the setting that say that `header`, or some header, is `column`."""
        typed, in_yaml = (ANY_HEADER, ANY_HEADER) if header is None else (header, as_yaml(header))
        mapping, key = f"{{{as_yaml(column)}: {in_yaml}}}", f"own.columns.{self.name}"
        # --set splits a key at . and =, and reads a value that opens a bracket as YAML.
        is_nested = re.search("[.=]", column) or typed.startswith(("[", "{"))
        option = shlex.quote(f"{key}={mapping}" if is_nested else f"{key}.{column}={typed}")
        return f"`--set {option}`, or in config.yaml, {self.setting('columns', mapping)}"

    @property
    def rounding_remedy(self) -> str:
        """Advice for ids that were rounded as numbers."""
        return "Export the ids again, as text."

    def empty_remedy(self, cells: Iterable[str]) -> str:
        """Return advice on `cells` that cannot be read, in a column that may have empty ones."""
        distinct = set(cells)
        if len(distinct) > MOST_QUOTED or max(map(len, distinct)) > LONGEST_QUOTED:
            return "Correct it, or leave it empty."
        waived = ", ".join(f"{as_yaml(cell)}: {UNLABELLED}" for cell in sorted(distinct))
        return f"Correct it, or have it read as empty: {self.setting('labels', f'{{{waived}}}')}."

    def label_remedy(self, spelling: str, label: str) -> str:
        """Return advice on an unknown `spelling`, with `label` as an example of its meaning."""
        setting = self.setting("labels", f"{{{as_yaml(spelling)}: {label}}}")
        return f"Say what it means, as in {setting}, or map it to {UNLABELLED} for no label."

    def quoted(self, cell: str) -> str:
        """Return a `cell` as a message shows it."""
        return repr(cell)


@dataclass(frozen=True)
class OwnFrame:
    """A data frame that was passed to a function of the library.

    Attributes:
        name: The argument that held it.
        row_labels: Its index.
        labels: The user's spelling of a label, with what it means.
        header: The names of its columns.
        notes: The sentences that its readers have added with `note`.
    """

    name: str
    row_labels: Collection[Hashable]
    labels: dict[str, str]
    header: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        """Log a `sentence` on what was assumed, merged or dropped as a warning, once."""
        if (said := f"`{self.name}`: {sentence}") not in self.notes:
            self.notes.append(said)
            log.warning("%s", said)

    def locate(self, row: int | None = None) -> str:
        """Return how an error names the argument, and the row at position `row` if one is given."""
        if row is None:
            return f"`{self.name}`"
        label = (labels := list(map(repr, self.row_labels)))[row]
        is_repeated = labels.count(label) > 1
        return f"`{self.name}`, row {label}" + (f" (position {row})" if is_repeated else "")

    @property
    def columns(self) -> dict[str, str]:
        """The headers that the user has stated, which for a frame are none."""
        return {}

    def ignore_remedy(self, column: str, headers: Sequence[str] = ()) -> str:
        """Return the code by which the user keeps `headers`, which may be `column`, unread."""
        return f"{self.name}.drop(columns={list(headers) or '<its name>'})"

    def column_remedy(self, column: str) -> str:
        """Return the code by which the user gives a column the name `column`."""
        return self.naming(column)

    def naming(self, column: str, header: str | None = None) -> str:
        """Return the code that gives the column `header`, or some column, the name `column`."""
        typed = "<its name>" if header is None else repr(header)
        if column in self.header:  # renaming would leave two of that name
            return f"{self.name}.assign(**{{{column!r}: {self.name}[{typed}]}})"
        return f"{self.name}.rename(columns={{{typed}: {column!r}}})"

    @property
    def rounding_remedy(self) -> str:
        """Advice for ids that were rounded as numbers."""
        return "Load the ids again as text, as with pd.read_csv(..., dtype=str)."

    def empty_remedy(self, cells: Iterable[str]) -> str:
        """Return advice on `cells` that cannot be read, in a column that may have empty ones."""
        return "Correct it, or make it None."

    def label_remedy(self, spelling: str, label: str) -> str:
        """Return advice on an unknown `spelling`, with `label` as an example of its meaning."""
        return (
            f"Say what it means, with Series.replace({{{self.quoted(spelling)}: {label!r}}}) or "
            "another label, or None for no label."
        )

    def quoted(self, cell: str) -> str:
        """Return a `cell` as it is typed in Python."""
        return cell if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?|True|False", cell) else repr(cell)


Source = OwnFile | OwnFrame
