"""`undertone check`: what a run would meet, found without starting a job or using the network."""

import subprocess
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from undertone.errors import InputError
from undertone.models.hosted.preflight import run_date
from undertone.resources import PRESETS
from undertone.workflow.command.machine import UNUSABLE_GPU
from undertone.workflow.plan import planned, run_parser
from undertone.workflow.preflight import model_obstacles
from undertone.workflow.requirements import Requirements, requirements
from undertone.workflow.settings import Settings, load_settings
from undertone.workflow.studies import STUDIES
from undertone.workflow.successors import describe as describe_successors


def check(arguments: Sequence[str], machine: "subprocess.Popen[str]") -> int:
    """Print what a run would meet on this machine.

    Args:
        arguments: The run's targets and settings, as on its command line.
        machine: A process that runs `undertone.workflow.command.machine` meanwhile.

    Returns:
        The exit status: 1 if something would stop the run, and else 0.
    """
    given = run_parser("Say what a run would meet.", "undertone check").parse_args(arguments)
    try:
        problems, uses_gpu = _check_run(given)
    except InputError as error:
        problems, uses_gpu = [str(error)], True
    said, error_text = machine.communicate()
    failure = error_text.strip().rpartition("\n")[2] or "torch crashed as it was tried."
    lines = said.splitlines()
    if machine.returncode == UNUSABLE_GPU and not uses_gpu:
        lines.append("The GPU cannot be used, and this run does not ask for it.")
    elif machine.returncode:
        problems.append(failure)
    _section("This machine", lines)
    _section("What would stop the run", problems or ["Nothing was found."])
    return int(bool(problems))


def _check_run(given: Namespace) -> tuple[list[str], bool]:
    """Print the plan and the user's tables. Return the problems, and whether a GPU is asked for."""
    with planned(given) as workflow:
        settings, jobs = load_settings(PRESETS, workflow.config), list(workflow.dag.needrun_jobs())
        needed, uses_gpu = requirements(jobs, settings), any(j.resources.get("gpu") for j in jobs)
    _section("The run", _describe_plan(settings, len(jobs), needed))
    if replaced := settings.replaced(*settings.studies):
        _section("Retired models", describe_successors(replaced).splitlines())
    problems, tables = [], []
    for study in STUDIES:
        try:
            tables += settings.describe_own(study)
        except InputError as error:
            problems.append(str(error))
    _section("Your tables", tables)
    return problems + model_obstacles(settings, needed, run_date()), uses_gpu


def _describe_plan(settings: Settings, jobs: int, needed: Requirements) -> Iterator[str]:
    studies, folder = ", ".join(settings.studies), settings.results_dir / settings.name
    yield f"It has the preset {settings.preset} and the studies {studies}, and writes to {folder}."
    yield f"Jobs still to run: {jobs}."
    for source in needed.corpora:
        yield f"{settings.data_dir / source.path} is missing. It will be fetched from {source.url}"
    if names := [model.name for model in needed.weights]:
        yield f"These models come from the Hugging Face Hub or its cache: {', '.join(names)}."
    if names := [model.name for model in needed.hosted]:
        yield f"These hosted models are called: {', '.join(names)}. `estimate` gives their cost."


def _section(title: str, lines: Iterable[str]) -> None:
    if body := "\n".join(lines):
        print(title, "  " + body.replace("\n", "\n  "), "", sep="\n", flush=True)
