"""What every reader offers, and the check of a corpus against its published size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.schema import Table


@dataclass(frozen=True)
class Corpus:
    table: Table
    reader: Callable[..., pd.DataFrame]  # takes the corpus's files in the order of `SOURCES`
    published: Mapping[str, int]  # how many rows each pandas query selects in the whole corpus

    def read(self, paths: Sequence[Path], verify: bool) -> pd.DataFrame:
        """Only counting can show that a file was cut between two rows, or swapped with its twin."""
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
