"""Plans a run without starting it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.api import SnakemakeApi
from snakemake.cli import parse_config
from snakemake.exceptions import WorkflowError
from snakemake.settings.types import (
    ConfigSettings,
    DAGSettings,
    OutputSettings,
    Quietness,
    ResourceSettings,
)

from undertone.errors import InputError
from undertone.resources import WORKFLOW


def run_parser(description: str, prog: str | None = None) -> ArgumentParser:
    """Return a parser of a run's targets and settings, whose help has `description` and `prog`."""
    parser = ArgumentParser(prog, description=description)
    parser.add_argument("targets", nargs="*", help="rules or output files; by default the report")
    parser.add_argument("--config", "-C", nargs="*", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--configfile", "--configfiles", nargs="*", default=[], type=Path, metavar="FILE"
    )
    return parser


@contextmanager
def planned(given: Namespace) -> Iterator[Any]:
    """Plan a run. Snakemake's public API runs jobs, and has no call that only lists them.

    Args:
        given: What `run_parser` has read.

    Yields:
        Snakemake's workflow, whose `dag` has the jobs.

    Raises:
        InputError: If the run cannot be planned.
    """
    for file in (file for file in given.configfile if not file.is_file()):
        raise InputError(f"There is no file {file}. Correct the path after --configfile.")
    with SnakemakeApi(OutputSettings(quiet={Quietness.ALL})) as api:
        try:
            settings = parse_config(given.config)
        except ValueError as error:
            raise InputError(str(error)) from None
        try:
            config = ConfigSettings(config=settings, configfiles=given.configfile)
            run = api.workflow(ResourceSettings(cores=1), config, snakefile=WORKFLOW / "Snakefile")
            run.dag(DAGSettings(targets=set(given.targets)))
            workflow = run._workflow
            workflow._prepare_dag(forceall=False, ignore_incomplete=True, lock_warn_only=True)
            workflow._build_dag()
        except WorkflowError as error:
            raise InputError(str(error)) from None
        yield workflow
