"""The `undertone` command: a few options of its own, and Snakemake pointed at this workflow."""

import gc
import shutil
import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

from undertone.errors import ERROR_MARK, InputError
from undertone.resources import WORKFLOW
from undertone.workflow.command.options import SUBCOMMANDS, parser_of, top_help

LOCKS = Path(".snakemake/locks")
DEFAULTS = (
    "--rerun-incomplete",  # what a killed job left half written is made again
    "--scheduler=greedy",  # the other runs a solver built for x86, which Apple Silicon cannot start
)
TEMPLATES = ("config.yaml", "profiles/slurm/config.yaml")
# Snakemake's options that are about its output, or that need the terminal. They turn the summary
# off.
OWN_OUTPUT = (
    *("dryrun", "touch", "verbose", "quiet", "printshellcmds", "show_failed_logs"),
    *("debug", "debug_dag", "logger"),
)


def copy_templates(folder: Path) -> None:
    """Copy into a folder the two files that are a user's to edit, unless it has them."""
    for name in TEMPLATES:
        if (destination := folder / name).exists():
            print(f"Kept your {name}")
        else:
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(WORKFLOW / name, destination)
            print(f"Wrote {name}")


def redraw_all(tables: list[str]) -> None:
    """Draw figures again from their tables."""
    from undertone.report.redraw import redraw  # matplotlib is slow to import
    from undertone.workflow.reruns.records import FOLDER, JobRecords
    from undertone.workflow.studies import PARTS

    for table in map(Path, tables):
        if ((run := table.absolute().parent.parent) / FOLDER).is_dir():
            figures = [table.absolute().with_suffix(suffix) for suffix in (".png", ".pdf")]
            for sentence in JobRecords(run).keep_edited(figures):
                print(sentence)
        redraw(table, PARTS)
        print(f"Drew {table.with_suffix('.png')}")


def run_workflow(typed: list[str]) -> int:
    """Run the workflow, or check it if that word is typed, and return the exit status."""
    from undertone.workflow.command.arguments import SEPARATOR, read_arguments, with_cores

    given = read_arguments(typed)
    if "check" in given.snakemake:
        from undertone.workflow.command.check import check

        return check([word for word in given.snakemake if word not in {"check", SEPARATOR}])

    from undertone.workflow.command.watching import Watcher

    arguments = [f"--snakefile={WORKFLOW / 'Snakefile'}", *DEFAULTS, *with_cores(given.snakemake)]
    options = _options(arguments)
    if given.full_output or any(getattr(options, name) for name in OWN_OUTPUT):
        status = _snakemake(arguments)
    else:
        status = Watcher(options).run(lambda: _snakemake(arguments))
    if status and any(LOCKS.glob("*.lock")):
        command = "./run.sh" if Path("run.sh").exists() else "undertone"
        sys.exit(f"If a run in this folder was killed, and none is going: {command} --unlock")
    return status


def main() -> None:
    """Run the command. Each part imports its libraries itself, so that the help comes at once."""
    gc.set_threshold(200_000)  # imports make a million objects, and none of them is garbage
    try:
        sys.exit(_dispatch(sys.argv[1:]))
    except InputError as error:
        sys.exit(f"{ERROR_MARK}{error}")
    finally:
        gc.freeze()  # or Python looks through them all once more as it exits


def _dispatch(typed: list[str]) -> int:
    match typed:
        case _ if typed[:1] == ["help"] or {"--help", "-h"} & set(typed):
            word = next((word for word in typed if word in SUBCOMMANDS), None)
            print(parser_of(word).format_help() if word else top_help(), end="")
        case ["compare", *rest]:
            from undertone.workflow.command.compare import compare_command

            compare_command(rest)
        case ["tables", *rest]:
            from undertone.workflow.command.tables import tables_command

            tables_command(rest)
        case ["--snakemake-help"]:
            return _snakemake(["--help"])
        case ["--version" | "-v"]:
            from importlib.metadata import version

            print(f"Undertone {version('undertone')}, with Snakemake {version('snakemake')}")
        case ["--init"]:
            copy_templates(Path())
        case ["--redraw", *tables]:
            redraw_all(tables)
        case _:
            return run_workflow(typed)
    return 0


def _options(arguments: list[str]) -> Any:
    """Snakemake would put its usage, which is 100 lines, before the one line of an error."""
    from snakemake.cli import parse_args
    from snakemake.exceptions import CliException

    try:
        with redirect_stderr(said := StringIO()):
            return parse_args(arguments)[1]
    except CliException as error:
        raise InputError(str(error)) from None
    except SystemExit as ending:
        if not ending.code:
            raise
        problem = said.getvalue().rpartition("error: ")[2].strip()
        raise InputError(f"{problem}. `undertone --help` lists the options.") from None


def _snakemake(arguments: list[str]) -> int:
    from snakemake.cli import main as snakemake

    try:
        snakemake(arguments)
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
