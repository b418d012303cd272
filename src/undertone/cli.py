"""The `undertone` command: Snakemake, pointed at this workflow."""

import shutil
import subprocess
import sys
from pathlib import Path

from undertone.errors import InputError
from undertone.resources import WORKFLOW

CORES_FLAGS = ("--cores", "-c")
LOCKS = Path(".snakemake/locks")
DEFAULTS = (
    "--rerun-incomplete",  # what a killed job left half written is made again
    "--scheduler=greedy",  # the other runs a solver built for x86, which Apple Silicon cannot start
)
TEMPLATES = ("config.yaml", "profiles/slurm/config.yaml")


def with_cores(arguments: list[str]) -> list[str]:
    """Return Snakemake's `arguments`, with a missing or bare `--cores` read as `--cores all`."""
    for position, argument in enumerate(arguments):
        if argument in CORES_FLAGS:
            before, after = arguments[: position + 1], arguments[position + 1 :]
            has_value = after and (after[0].isdigit() or after[0] == "all")
            return arguments if has_value else [*before, "all", *after]
        if argument.startswith(("--cores=", "-c")):
            return arguments
    return ["--cores=all", *arguments]


def copy_templates(folder: Path) -> None:
    """Copy into `folder` the two files that are a user's to edit, unless it has them."""
    for name in TEMPLATES:
        if (destination := folder / name).exists():
            print(f"Kept your {name}")
        else:
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(WORKFLOW / name, destination)
            print(f"Wrote {name}")


def redraw_all(tables: list[str]) -> None:
    """Draw each figure again from its table, given by the paths in `tables`."""
    from undertone.report.redraw import redraw  # matplotlib is slow to import

    try:
        for table in map(Path, tables):
            redraw(table)
            print(f"Drew {table.with_suffix('.png')}")
    except InputError as error:
        sys.exit(f"Undertone: {error}")


def run_check(arguments: list[str]) -> int:
    """Return the exit status of `undertone check`, for a run with these `arguments`."""
    # Started first, so that torch is imported while the run is planned.
    command = [sys.executable, "-m", "undertone.runtime.machine"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as machine:
        from undertone.runtime.check import check

        return check(arguments, machine)


def main() -> None:
    """Run the command: `check`, `--init`, `--redraw`, or else Snakemake on this workflow."""
    if sys.argv[1:2] == ["check"]:
        sys.exit(run_check(sys.argv[2:]))
    if sys.argv[1:] == ["--init"]:
        copy_templates(Path())
        return
    if sys.argv[1:2] == ["--redraw"]:
        redraw_all(sys.argv[2:])
        return
    from snakemake.cli import main as snakemake  # slow to import, and the others need not wait

    try:
        snakemake([f"--snakefile={WORKFLOW / 'Snakefile'}", *DEFAULTS, *with_cores(sys.argv[1:])])
    except SystemExit as ending:
        if ending.code and any(LOCKS.glob("*.lock")):
            command = "./run.sh" if Path("run.sh").exists() else "undertone"
            sys.exit(f"If a run in this folder was killed, and none is going: {command} --unlock")
        raise
