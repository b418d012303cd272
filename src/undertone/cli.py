"""The `undertone` command: Snakemake, pointed at this workflow."""

import sys
from pathlib import Path

from snakemake.cli import main as snakemake

from undertone.resources import PACKAGE

CORES_FLAGS = ("--cores", "-c")


def snakefile() -> Path:
    """The workflow: inside the package when that came from a wheel, else in the checkout."""
    packaged = PACKAGE / "workflow" / "Snakefile"
    return packaged if packaged.exists() else PACKAGE.parents[1] / "Snakefile"


def with_cores(arguments: list[str]) -> list[str]:
    """Read a missing or bare `--cores` as `--cores all`."""
    for position, argument in enumerate(arguments):
        if argument in CORES_FLAGS:
            before, after = arguments[: position + 1], arguments[position + 1 :]
            has_value = after and (after[0].isdigit() or after[0] == "all")
            return arguments if has_value else [*before, "all", *after]
        if argument.startswith(("--cores=", "-c")):
            return arguments
    return ["--cores=all", *arguments]


def main() -> None:
    snakemake([f"--snakefile={snakefile()}", *with_cores(sys.argv[1:])])
