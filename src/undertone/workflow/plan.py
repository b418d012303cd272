"""Plans a run without starting it: for `undertone check`, and for a script that is run alone.

python -m pdb scripts/stance/fits.py
python scripts/stance/rate.py results/laptop/stance/raters/flan-t5-base.parquet -C preset=laptop
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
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


def run_parser(description: str) -> ArgumentParser:
    """Make a parser of a run's targets and settings."""
    parser = ArgumentParser(description=description)
    parser.add_argument("targets", nargs="*", help="rules or output files; by default the report")
    parser.add_argument("--config", "-C", nargs="*", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--configfile", "--configfiles", nargs="*", default=[], type=Path, metavar="FILE"
    )
    return parser


@contextmanager
def planned(given: Namespace) -> Iterator[Any]:
    """Plan the run that `run_parser` has read, and yield Snakemake's workflow with its `dag`.

    Snakemake's public API runs jobs, and has no call that only lists them.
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


def plan_job(script: Path, arguments: Sequence[str]) -> SimpleNamespace:
    """Describe a job of a script as Snakemake would, so that the script can run alone.

    The arguments are an output of the job, and settings as Snakemake takes them. Without an output,
    the job is the first by name in the whole run. Its inputs must have been made.
    """
    given = run_parser("Run one job of this script, without Snakemake.").parse_args(arguments)
    with planned(given) as workflow:
        jobs = [job for job in workflow.dag.jobs if _uses(job.rule, script)]
        if not jobs:
            raise InputError(
                f"No job of this run uses {script}. Give one of its outputs as an argument, and "
                "the settings that it needs after --config."
            )
        job = min(jobs, key=lambda job: (job not in workflow.dag.targetjobs, job.log[0]))
        if missing := [path for path in job.input if not Path(path).exists()]:
            raise InputError(
                "The job's inputs have not been made. Run the workflow with these targets first: "
                + " ".join(missing)
            )
        for path in [*job.output, *job.log]:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        files = {name: getattr(job, name)._plainstrings() for name in ("input", "output", "log")}
        values = {name: getattr(job, name) for name in ("params", "wildcards", "resources")}
        return SimpleNamespace(**files, **values, config=workflow.config)


def _uses(rule: Any, script: Path) -> bool:
    return bool(rule.script) and Path(str(rule.basedir), rule.script).resolve() == script.resolve()
