"""Keeps a run that is named after its data out of the folder of another file with that name."""

import sys
from argparse import Namespace
from contextlib import chdir
from pathlib import Path
from typing import Any

from snakemake.cli import parse_config
from snakemake.common.configfile import load_configfile
from snakemake.exceptions import WorkflowError
from snakemake.utils import update_config

from undertone.errors import InputError
from undertone.resources import PRESETS
from undertone.workflow.reruns.data_files import free_folder
from undertone.workflow.settings import Settings, load_settings


def with_free_name(arguments: list[str], options: Namespace) -> list[str]:
    """Give a run a numbered name, if its own is that of a run on other files.

    Args:
        arguments: Snakemake's arguments, with the name that the data gave.
        options: What Snakemake makes of them.

    Returns:
        The arguments, with the name to use.
    """
    files = [Path(file).absolute() for file in options.configfile or []]
    try:
        with chdir(options.directory or "."):
            settings = _settings(files, options.config)
            wanted = settings.results_dir / settings.name
            folder = free_folder(wanted, settings.own)
    except (InputError, WorkflowError, ValueError, FileNotFoundError):
        return arguments  # the workflow reads the same settings, and says what is wrong
    if folder != wanted:
        print(f"This run is {folder}, as {wanted} is of other data.", file=sys.stderr)
    taken = f'name="{wanted.name}"'
    return [f'name="{folder.name}"' if word == taken else word for word in arguments]


def _settings(files: list[Path], entries: list[str]) -> Settings:
    """Read the settings in the Snakefile's order."""
    config: dict[str, Any] = {}
    for file in [*Path().glob("config.yaml"), *files]:
        update_config(config, load_configfile(file))
    update_config(config, parse_config(entries))
    return load_settings(PRESETS, config)
