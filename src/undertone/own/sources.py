"""Where a user's table comes from, a file or a data frame, and how errors word each."""

import logging
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

log = logging.getLogger(__name__)

UNLABELLED = "null"  # in own.labels, what a spelling is mapped to when it stands for no label


@dataclass(frozen=True)
class OwnFile:
    """A user's table in a file, with what the settings say of its columns and labels.

    Attributes:
        name: Its key under `own`.
        path: The file.
        columns: Our name for a column, with the user's header for it.
        labels: The user's spelling of a label, with what it means.
        notes: The sentences that its readers have added with `note`.
    """

    name: str
    path: Path
    columns: dict[str, str]
    labels: dict[str, str]
    notes: list[str] = field(default_factory=list, kw_only=True)

    def note(self, sentence: str) -> None:
        """Keep a `sentence` on what was read, assumed or dropped, for the user to check."""
        self.notes.append(f"{self.path.name}: {sentence}")

    def locate(self, row: int | None = None) -> str:
        """Return how an error names the file, and the `row` with that number if one is given."""
        return str(self.path) if row is None else f"{self.path}, row {row}"

    def column_remedy(self, column: str) -> str:
        """Return the setting by which the user says which header is `column`."""
        return f"own: {{columns: {{{self.name}: {{{column}: <its header>}}}}}}"

    def label_remedy(self, spelling: str, label: str) -> str:
        """Return advice on an unknown `spelling`, with `label` as an example of its meaning."""
        return (
            f"Say what it means, as in own: {{labels: {{{self.name}: {{{spelling}: {label}}}}}}}, "
            f"or map it to {UNLABELLED} for no label."
        )


@dataclass(frozen=True)
class OwnFrame:
    """A data frame that was passed to a function of the library.

    Attributes:
        name: The argument that held it.
        row_labels: Its index.
        labels: The user's spelling of a label, with what it means.
    """

    name: str
    row_labels: Sequence[Hashable]
    labels: dict[str, str]

    def note(self, sentence: str) -> None:
        """Log a `sentence` on what was read, assumed or dropped."""
        log.info("`%s`: %s", self.name, sentence)

    def locate(self, row: int | None = None) -> str:
        """Return how an error names the argument, and the row at position `row` if one is given."""
        if row is None:
            return f"`{self.name}`"
        label = repr(self.row_labels[row])
        is_repeated = list(map(repr, self.row_labels)).count(label) > 1
        return f"`{self.name}`, row {label}" + (f" (position {row})" if is_repeated else "")

    def column_remedy(self, column: str) -> str:
        """Return the code by which the user gives a column the name `column`."""
        return f"{self.name}.rename(columns={{<its name>: {column!r}}})"

    def label_remedy(self, spelling: str, label: str) -> str:
        """Return advice on an unknown `spelling`, with `label` as an example of its meaning."""
        return (
            f"Map the column first, with Series.map, so that {spelling} becomes a label such as "
            f"{label!r}, or None for no label."
        )


Source = OwnFile | OwnFrame
