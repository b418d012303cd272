"""What every script shares: the library's path, a log, and tables that record how they were made.

Snakemake sets OMP_NUM_THREADS and its kin to the rule's `threads`, which torch and numpy follow.
"""

import gc
import logging
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cached_property
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import TYPE_CHECKING, Any, TypeVar

gc.set_threshold(50_000)  # imports make a million objects, and none of them is garbage
# A job in a conda environment does not see the installed package. In a checkout the library is in
# src/, and in a wheel it is the folder above the workflow.
WORKFLOW = Path(__file__).resolve().parents[1]
if (WORKFLOW / "src").is_dir():
    sys.path.insert(0, str(WORKFLOW / "src"))
else:
    sys.path.append(str(WORKFLOW.parents[1]))
if not sys.stderr.isatty():
    os.environ.setdefault("TQDM_MININTERVAL", "60")  # in a file, every redrawn bar stays
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch's large tensors cost fewer page faults
SNAKEMAKE = sys.modules["__main__"].snakemake
# The rule `weights` has fetched the files, and a compute node may have no network to wait for. If
# the Hub's cache has been emptied since, the job fetches them itself.
FETCHED = [Path(Path(note).read_text("utf-8")) for note in SNAKEMAKE.input.get("downloaded") or []]
if FETCHED and all(folder.is_dir() for folder in FETCHED):
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # or it warns that it is offline

import numpy as np
import pandas as pd

from undertone import storage
from undertone.cards import VISIBLE, claim, visible_cards
from undertone.errors import FULL_DISK, InputError, is_full_disk
from undertone.models.cache import digest
from undertone.models.calls import Run
from undertone.models.interface import LoadedModel
from undertone.models.receipts import Meter
from undertone.models.settings import Model
from undertone.own.settings import OwnFile, TableName
from undertone.schema import Table
from undertone.settings import Settings, load_settings
from undertone.stats.bootstrap import Bootstrap

if TYPE_CHECKING:
    from matplotlib.figure import Figure

M = TypeVar("M", bound=LoadedModel)


class Job:
    """One run of a rule. Inputs and outputs go by the names that the rule gives them."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output = snakemake.input, snakemake.output
        self.params, self.wildcards = snakemake.params, snakemake.wildcards
        self.resources = snakemake.resources
        # From the log's path, which stays the same when a user's `module` renames the rule.
        results, _, log = snakemake.log[0].rpartition("/logs/")
        self.name, self.logs = log.removesuffix(".log"), Path(results, "logs")
        self._config = snakemake.config
        self._models: list[LoadedModel] = []

    @cached_property
    def settings(self) -> Settings:
        """For what no result depends on, such as the budget. All else comes through `params`."""
        return load_settings(WORKFLOW / "presets", self._config)

    def read(self, name: str) -> pd.DataFrame:
        """An input's table, or the rows of all its tables if it is a list."""
        paths = self.input[name]
        paths = [paths] if isinstance(paths, str) else paths
        return pd.concat(map(storage.read_table, paths), ignore_index=True)

    def read_if_given(self, name: str) -> pd.DataFrame | None:
        return self.read(name) if self.input.get(name) else None

    def read_where(self, name: str, column: str) -> pd.DataFrame:
        """The rows whose `column` has the value of the rule's parameter of that name."""
        rows = self.read(name)
        return rows[rows[column] == self.params[column]]

    def own(self, name: TableName) -> OwnFile:
        """One of the user's tables, which the rule has as an input."""
        file = self.settings.own.file(name)
        assert file is not None
        return file

    def rng(self, of: str | None = None) -> np.random.Generator:
        """A stream of the job's own, so that a new draw in one rule moves none in another."""
        return np.random.default_rng([self.params.seed, zlib.crc32((of or self.name).encode())])

    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.rng(), self.params.draws)

    def load(self, loader: Callable[[Model, int], M], entry: dict[str, Any]) -> M:
        """Load a catalogue entry, and record it in what the job writes."""
        model = loader(self.settings.model(entry["name"]), self.resources.batch_size)
        self._models.append(model)
        return model

    def language_model(self, loader: Callable[[Model, int, Run], M]) -> M:
        """The rule's model, with the run's call cache and budget."""
        settings, study = self.settings, self.name.partition("_")[0]
        meter = Meter(settings.receipts_dir, study, settings.budget)
        run = Run(settings.cache_dir, meter, settings.calls, settings.replay)
        return self.load(lambda spec, batch_size: loader(spec, batch_size, run), self.params.model)

    def resume_path(self) -> Path:
        """For this very job on these inputs. It is no output, as a failed job loses those."""
        inputs = [Path(path) for path in self.input if Path(path).suffix == ".parquet"]
        stamps = [(str(path.resolve()), path.stat().st_mtime_ns) for path in inputs]
        run = digest([self.name, dict(self.params.items()), stamps])
        return self.settings.cache_dir / "resume" / f"{run[:32]}.pt"

    def write(self, name: str, table: Table, frame: pd.DataFrame) -> None:
        storage.write_table(Path(self.output[name]), frame, table, self.provenance())
        logging.info("wrote %d rows to %s", len(frame), self.output[name])

    def write_figure(
        self, table: Table, frame: pd.DataFrame, draw: "Callable[[pd.DataFrame], Figure]"
    ) -> None:
        """Draw from the stored table, so that the figure can show nothing that is not in it."""
        from undertone.report.style import save_figure  # matplotlib is slow to import

        self.write("table", table, frame)
        stored = storage.read_table(self.output.table)
        save_figure(lambda: draw(stored), self.output.png, self.output.pdf, self.params.notice)

    def provenance(self) -> storage.Provenance:
        """This job's seed, models and settings, over those of the tables that it was given."""
        ours = (path for path in map(Path, self.input) if self.logs.parent in path.parents)
        tables = (path for path in ours if path.suffix in {".parquet", ".png"})
        made = storage.Provenance()
        for path in tables:
            made |= storage.read_metadata(path.with_suffix(".parquet")).provenance
        settings = {self.name: dict(self.params.items())}
        models = {model.spec.name: model.record() for model in self._models}
        return made | storage.Provenance(self.params.get("seed"), models, settings)


def _show_own_cards(held: ExitStack) -> None:
    """Before CUDA starts. A job that asked for no GPU sees none."""
    if not (wanted := SNAKEMAKE.resources.gpu):
        os.environ[VISIBLE] = ""
    elif cards := visible_cards():
        os.environ[VISIBLE] = ",".join(claim(cards, wanted, Path(".snakemake/cards"), held))


@contextmanager
def current_job() -> Iterator[Job]:
    """The job that Snakemake started this script for. Progress bars stay on the terminal."""
    try:
        with _logged(Path(SNAKEMAKE.log[0])), ExitStack() as held:
            _show_own_cards(held)
            yield Job(SNAKEMAKE)
        gc.freeze()  # or Python spends a second taking torch apart before it exits
    except InputError as error:
        sys.exit(f"\nUndertone: {error}\n")
    except Exception as error:
        if not is_full_disk(error):
            raise
        sys.exit(f"\nUndertone: {FULL_DISK} ({error}).\n")


@contextmanager
def _logged(path: Path) -> Iterator[None]:
    with path.open("w", encoding="utf-8") as log, redirect_stdout(log):
        logging.basicConfig(stream=log, level=logging.INFO, format="%(asctime)s %(message)s")
        logging.captureWarnings(True)
        logging.raiseExceptions = False  # on a full disk, each line would print a traceback
        logging.getLogger("httpx2").setLevel(logging.WARNING)  # or it logs every request
        logging.getLogger("undertone").addHandler(logging.StreamHandler())  # to the terminal too
        started = time.monotonic()
        try:
            yield
        except Exception as error:
            logging.error("%s", error, exc_info=not isinstance(error, InputError))
            raise
        peak = getrusage(RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
        logging.info("done in %.1f s, with %.2f GiB", time.monotonic() - started, peak)
