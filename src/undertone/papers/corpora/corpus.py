"""What every reader offers, and the check of a corpus against its published size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.schema import Table


@dataclass(frozen=True)
class Corpus:
    """A public corpus, which each reader's module declares as `CORPUS`.

    Attributes:
        table: The declaration of the table that it is read into.
        reader: Takes the corpus's files, in the order of `SOURCES`, and returns that table.
        published: Pandas queries, each with the number of rows that it selects in the whole corpus.
    """

    table: Table
    reader: Callable[..., pd.DataFrame]
    published: Mapping[str, int]

    def read(self, paths: Sequence[Path], verify: bool) -> pd.DataFrame:
        """Read the corpus, and check it against its published counts.

        Only counting can show that a file was cut between two rows, or swapped with a similar one.

        Args:
            paths: Its files.
            verify: Whether the counts are checked.

        Returns:
            Its table.

        Raises:
            InputError: A file cannot be read, or a count differs.
        """
        frame = self.reader(*paths)
        for query, expected in self.published.items() if verify else ():
            if (found := len(frame.query(query))) != expected:
                raise InputError(
                    f"{', '.join(map(str, paths))}: {found:,} rows have {query}, where the "
                    f"published corpus has {expected:,}. A file is cut short or is the wrong one: "
                    "replace it, or delete it to have it downloaded. To use a changed corpus on "
                    "purpose, set verify_corpora=false."
                )
        return frame
