"""Running a script alone, such as in a debugger, as the job that the workflow would give it.

python -m pdb scripts/stance/fits.py
python scripts/stance/rate.py results/laptop/stance/raters/flan-t5-base.parquet -C preset=laptop
"""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from undertone.errors import InputError
from undertone.workflow.plan import planned, run_parser


def plan_job(script: Path, arguments: Sequence[str]) -> SimpleNamespace:
    """Plan a run, and pick a job of it that uses a script.

    Args:
        script: The script's path.
        arguments: Its command line: an output of the job, and settings as Snakemake takes them.
            Without an output, the job is the first by name in the whole run.

    Returns:
        The job's description, with the fields of the one that Snakemake gives a script.

    Raises:
        InputError: If no job uses the script, or the job's inputs have not been made.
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
