"""Reading a run's results in Python."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.files import KEPT
from undertone.storage import Metadata, read_metadata, read_table

ANSWER_COLUMNS = [
    *("study", "question_id", "subject", "question", "answer"),
    *("value", "ci_low", "ci_high", "n", "n_needed", "reason"),
]


@dataclass(frozen=True)
class Run:
    """The results of one run of the workflow. Get one from `load_run`.

    Attributes:
        folder: The run's folder.

    Example:
        >>> run = ut.load_run("results/published")
        >>> "figures/stance_regimes" in run.tables
        True
        >>> layers = run.table("figures/empathy_layers")
        >>> run.metadata("figures/empathy_layers").key
        ['model', 'facet', 'layer']
    """

    folder: Path

    @property
    def claims(self) -> pd.DataFrame:
        """The ledger: a row for each of the papers' claims and its subject, with the verdict."""
        return self.table("claims")

    @property
    def answers(self) -> pd.DataFrame:
        """A row for each of your own questions that the run answered. It may have none."""
        if "answers" in self.tables:
            return self.table("answers")
        return pd.DataFrame(columns=ANSWER_COLUMNS)

    @property
    def tables(self) -> list[str]:
        """The names of the tables that the run has made so far."""
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*.parquet"))
        made = (path for path in paths if path.parts[0] != KEPT)
        return sorted(path.as_posix().removesuffix(".parquet") for path in made)

    def table(self, name: str) -> pd.DataFrame:
        """Read one of the run's tables.

        Args:
            name: Its path in the run's folder, such as "stance/ratings".

        Returns:
            The table, with nulls kept as nulls.

        Raises:
            InputError: If the run has no such table, or the file is damaged.
        """
        return read_table(self._path(name))

    def metadata(self, name: str) -> Metadata:
        """Read what a table records about itself.

        Args:
            name: Its path in the run's folder, such as "stance/ratings".

        Returns:
            Its description and key, and the seed, models, settings and packages that made it.
        """
        return read_metadata(self._path(name))

    def _path(self, name: str) -> Path:
        name = str(name).removesuffix(".parquet")
        if (path := self.folder / f"{name}.parquet").is_file():
            return path
        close = get_close_matches(name, self.tables, n=1)
        raise InputError(
            f"The run in {self.folder} has no table '{name}'. "
            + (f"Did you mean '{close[0]}'? " if close else "")
            + "`run.tables` lists those that it has. If the run did not finish, start it again."
        )


def load_run(folder: str | Path) -> Run:
    """Open the results of a run of the workflow. Tables are read when you ask for them.

    Args:
        folder: The run's folder, `<results_dir>/<name>`, such as "results/laptop".

    Returns:
        The run, whose `claims`, `answers` and `table(name)` are data frames.

    Raises:
        InputError: If the folder is not a run's.

    Example:
        >>> run = ut.load_run("results/published")
        >>> run.claims.claim_id.nunique()
        35
    """
    run = Run(Path(folder).expanduser())
    if not run.tables:
        raise InputError(f"{folder} holds no tables. Give a run's folder, such as results/laptop.")
    marks = [*run.folder.glob("*/logs"), *run.folder.glob("*/claims.parquet")]
    if inside := sorted({str(mark.parent) for mark in marks if mark.parent.name != KEPT}):
        raise InputError(f"{folder} is a folder of runs. Give one of them: {', '.join(inside)}.")
    return run
