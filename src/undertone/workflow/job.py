"""One run of a rule, as its script sees it.

Snakemake sets OMP_NUM_THREADS and its kin to the rule's `threads`, which torch and numpy follow.
"""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import cached_property
from multiprocessing import parent_process
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from undertone import storage
from undertone.errors import WARNING_MARK, InputError
from undertone.inputs.settings import OwnFile, TableName
from undertone.models.cache import digest
from undertone.models.calls import CallContext
from undertone.models.catalogue import Model
from undertone.models.hosted.preflight import run_date
from undertone.models.interface import LanguageModel, LoadedModel
from undertone.models.load import load_classifier, load_encoder, load_entry
from undertone.models.usage import BudgetTracker
from undertone.report.answers import as_trial
from undertone.report.tables import ANSWERS
from undertone.resources import PRESETS
from undertone.schema import Table
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.workflow.links import original
from undertone.workflow.settings import Settings, load_settings
from undertone.workflow.studies import study_of

if TYPE_CHECKING:
    from undertone.models.local.classifier import Classifier
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.encoders import SentenceEncoder, TokenEncoder

Entry = dict[str, Any]  # a model as a rule's parameter: see `model_parameter`
M = TypeVar("M", bound=LoadedModel)


class Job:
    """One run of a rule. Inputs and outputs go by the names that the rule gives them.

    Attributes:
        name: The rule's name with its wildcards, such as `stance_rate/flan-t5-base`.
        results: The run's folder.
    """

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output = snakemake.input, snakemake.output
        self.params, self.wildcards = snakemake.params, snakemake.wildcards
        self.resources = snakemake.resources
        # From the log's path, which stays the same when a user's `module` renames the rule.
        results, _, log = snakemake.log[0].rpartition("/logs/")
        self.name, self.results = log.removesuffix(".log"), Path(results)
        self._config = snakemake.config
        self._models: list[LoadedModel] = []

    @cached_property
    def settings(self) -> Settings:
        """The run's settings. A setting that decides a result must be in `params` as well."""
        return load_settings(PRESETS, self._config)

    def read(self, name: str) -> pd.DataFrame:
        """Read an input's table, or the rows of all its tables if it is a list."""
        paths = self.input[name]
        paths = [paths] if isinstance(paths, str) else paths
        return pd.concat(map(storage.read_table, paths), ignore_index=True)

    def read_if_given(self, name: str) -> pd.DataFrame | None:
        """Read an input that the rule has only under some settings."""
        return self.read(name) if self.input.get(name) else None

    def read_where(self, name: str, column: str) -> pd.DataFrame:
        """Read the rows of an input whose `column` equals the rule's parameter of that name."""
        rows = self.read(name)
        return rows[rows[column] == self.params[column]]

    def files(self, name: str) -> list[Path]:
        """List the user's files of an input, under their own names."""
        return [original(path) for path in self.input[name]]

    def own(self, name: TableName) -> OwnFile:
        """Look up one of the user's tables, which the rule must have as an input."""
        file = self.settings.own.file(name)
        assert file is not None
        return file

    def write(self, name: str, table: Table, frame: pd.DataFrame) -> None:
        """Check rows against their table's declaration, and write them with their provenance."""
        if table is ANSWERS:  # rules/report.smk gives this parameter to each question's rule
            frame = as_trial(frame, self.params.trial)
        storage.write_table(Path(self.output[name]), frame, table, self.provenance())
        logging.info("wrote %d rows to %s", len(frame), self.output[name])

    def provenance(self) -> storage.Provenance:
        """Gather this job's seed, models and parameters, over those of its input tables."""
        ours = (path for path in map(Path, self.input) if self.results in path.parents)
        tables = (path for path in ours if path.suffix in {".parquet", ".png"})
        made = storage.Provenance()
        for path in tables:
            made |= storage.read_metadata(path.with_suffix(".parquet")).provenance
        settings = {self.name: dict(self.params.items())}
        models = {model.spec.name: model.record() for model in self._models}
        return made | storage.Provenance(self.params.get("seed"), models, settings)

    def rng(self, stream: str) -> np.random.Generator:
        """Start a random stream from the rule's `seed`. Renaming it changes the results."""
        return random_stream(self.params.seed, stream)

    def bootstrap(self, stream: str) -> Bootstrap:
        """Start a bootstrap from the rule's `seed` and `draws`, on the named random stream."""
        return Bootstrap(self.rng(stream), self.params.draws)

    def model(self, entry: Entry | None = None) -> LanguageModel:
        """Load the language model of a parameter, by default `model`, with the run's call cache."""
        settings = self.settings
        budget = BudgetTracker(settings.usage_dir, study_of(self.name), settings.budget)
        calls = CallContext(settings.cache_dir, budget, settings.calls, settings.replay, run_date())
        spec = self._spec(entry or self.params.model)
        return self._recorded(load_entry(spec, self.resources.batch_size, calls))

    def decoder(self, entry: Entry | None = None) -> "Decoder":
        """Load a language model as `model` does, and refuse one that cannot be steered."""
        from undertone.models.local.decoder import as_decoder  # most jobs need no torch

        return as_decoder(self.model(entry))

    def encoder(self, entry: Entry) -> "SentenceEncoder":
        """Load the sentence encoder of a parameter."""
        return self._recorded(load_encoder(self._spec(entry), batch_size=self.resources.batch_size))

    def classifier(self, name: str) -> "Classifier":
        """Load a text classifier of the catalogue. The rule must have its entry as a parameter."""
        return self._recorded(load_classifier(self.settings.model(name)))

    def token_encoder(self, entry: Entry) -> "TokenEncoder":
        """Load the encoder of a parameter, to train a network on its tokens' states."""
        from undertone.models.local.encoders import TokenEncoder

        return self._recorded(TokenEncoder(self._spec(entry), self.resources.batch_size))

    def _spec(self, entry: Entry) -> Model:
        return self.settings.model(entry["name"])

    def _recorded(self, model: M) -> M:
        self._models.append(model)
        return model

    def resume_path(self) -> Path:
        """Name a training checkpoint in the cache, for this job on these very inputs.

        It is no output, as a failed job loses those.
        """
        inputs = [Path(path) for path in self.input if Path(path).suffix == ".parquet"]
        stamps = [(str(path.resolve()), path.stat().st_mtime_ns) for path in inputs]
        run = digest([self.name, dict(self.params.items()), stamps])
        return self.settings.cache_dir / "resume" / f"{run[:32]}.pt"


class _MarkedWarnings(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return WARNING_MARK * (record.levelno >= logging.WARNING) + super().format(record)


@contextmanager
def logging_to(path: Path, capture: bool) -> Iterator[None]:
    """Send log messages to a file, and end it with the time and peak memory, or with the error.

    With `capture`, what the job prints goes there too. The library's own messages and progress bars
    also reach the terminal.
    """
    with (
        path.open("w", encoding="utf-8") as log,
        redirect_stdout(log) if capture else nullcontext(),
    ):
        logging.basicConfig(stream=log, level=logging.INFO, format="%(asctime)s %(message)s")
        logging.captureWarnings(True)
        logging.raiseExceptions = False  # on a full disk, each line would print a traceback
        logging.getLogger("httpx2").setLevel(logging.WARNING)  # or it logs every request
        logging.getLogger("undertone").addHandler(terminal := logging.StreamHandler())
        terminal.setFormatter(_MarkedWarnings())
        logging.info("process %d, %s", os.getpid(), "forked" if parent_process() else "not forked")
        started = time.monotonic()
        try:
            yield
        except Exception as error:
            logging.error("%s", error, exc_info=not isinstance(error, InputError))
            raise
        peak = getrusage(RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
        logging.info("done in %.1f s, with %.2f GiB", time.monotonic() - started, peak)
