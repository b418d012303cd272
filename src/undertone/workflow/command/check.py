"""`undertone check`: what a run would meet, found without starting a job or using the network.

The machine is tried by this module in a process of its own, while the run is planned: torch is slow
to import, and can crash on a machine that it was not built for.
"""

import platform
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from undertone.errors import InputError
from undertone.models.hosted.preflight import run_date
from undertone.resources import PRESETS
from undertone.workflow.gpus import visible_gpus
from undertone.workflow.plan import planned, run_parser
from undertone.workflow.preflight import Requirements, model_obstacles, requirements
from undertone.workflow.settings import Settings, load_settings
from undertone.workflow.studies import STUDIES
from undertone.workflow.successors import describe as describe_successors

UNUSABLE_GPU = 3  # an exit status that Python itself does not use


def check(arguments: Sequence[str]) -> int:
    """Print what a run with these targets and settings would meet. Return 1 if it would stop."""
    given, unknown = run_parser("").parse_known_intermixed_args(arguments)
    if unknown:
        raise InputError(f"{unknown[0]} does not apply to check, which starts no job.")
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as machine:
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


def _try_machine() -> None:
    """Name the Python, torch and device, and exit with the remedy if a GPU cannot be used."""
    system = f"{platform.system()} ({platform.machine()})"
    print(f"Python {platform.python_version()} runs on {system}.", flush=True)
    import torch

    from undertone.models.local.device import check_device

    build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "no CUDA"
    print(f"torch {torch.__version__} is built with {build}.")
    device, problem = check_device(has_gpu=bool(visible_gpus()))
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    print(f"A test computation ran on the {name}.")
    if problem:
        print(problem, file=sys.stderr)
        sys.exit(UNUSABLE_GPU)


if __name__ == "__main__":
    _try_machine()
