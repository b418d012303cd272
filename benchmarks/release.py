"""A release, as a baseline. It runs on the same libraries, so only our code differs."""

import io
import os
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

LATEST = "904dbc8"
PEERS = Path(".cache/peers").absolute()


def release_checkout(commit: str = LATEST) -> Path:
    """Return a folder with a release's files, which are taken from git at the first call."""
    if not (folder := PEERS / commit).exists():
        archive = subprocess.check_output(["git", "archive", commit])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(partial := folder.with_suffix(".partial"), filter="data")
        partial.rename(folder)
    return folder


def environment_of(checkout: Path) -> dict[str, str]:
    """Return the environment in which `import undertone` finds the library of `checkout`."""
    return os.environ | {"PYTHONPATH": str(checkout.absolute() / "src")}


def run_undertone(checkout: Path, folder: Path | str, *arguments: Path | str) -> str:
    """Run the command of `checkout`, whose module differs between releases, and return its text."""
    project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    module, function = project["scripts"]["undertone"].split(":")
    done = subprocess.run(
        [sys.executable, "-c", f"from {module} import {function}; {function}()", *arguments],
        cwd=folder,
        env=environment_of(checkout),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"The run failed in {folder}:\n{done.stdout[-4000:]}")
    return done.stdout
