"""The `undertone` command: Snakemake, pointed at this workflow."""

import shutil
import sys
from pathlib import Path

from snakemake.cli import main as snakemake

from undertone.errors import InputError
from undertone.resources import WORKFLOW

CORES_FLAGS = ("--cores", "-c")
LOCKS = Path(".snakemake/locks")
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


def main() -> None:
    """Run the command: `--init`, `--redraw`, or else Snakemake on this workflow."""
    if sys.argv[1:] == ["--init"]:
        copy_templates(Path())
        return
    if sys.argv[1:2] == ["--redraw"]:
        redraw_all(sys.argv[2:])
        return
    try:
        # What a killed job left half written is made again.
        snakemake(
            [
                f"--snakefile={WORKFLOW / 'Snakefile'}",
                "--rerun-incomplete",
                *with_cores(sys.argv[1:]),
            ]
        )
    except SystemExit as ending:
        if ending.code and any(LOCKS.glob("*.lock")):
            command = "./run.sh" if Path("run.sh").exists() else "undertone"
            sys.exit(f"If a run in this folder was killed, and none is going: {command} --unlock")
        raise
