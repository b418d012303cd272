"""The first release, as a baseline. It runs on the same libraries, so only our code differs."""

import io
import os
import subprocess
import tarfile
from pathlib import Path
from typing import Any

from undertone.models.catalogue import Model

COMMIT = "694ea44"
BASELINE = f"commit {COMMIT}"
PEERS = Path(".cache/peers").absolute()


def release_checkout() -> Path:
    """Return a folder with the release's files, which are taken from git at the first call."""
    if not (folder := PEERS / COMMIT).exists():
        archive = subprocess.check_output(["git", "archive", COMMIT])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(partial := folder.with_suffix(".partial"), filter="data")
        partial.rename(folder)
    return folder


def environment_of(checkout: Path) -> dict[str, str]:
    """Return the environment in which `import undertone` finds the library of `checkout`."""
    return os.environ | {"PYTHONPATH": str(checkout.absolute() / "src")}


def entry_of(model: Model) -> dict[str, Any]:
    """Return what the release's catalogue needs to load `model`, which it does in float32."""
    return model.model_dump(include={"id", "revision", "rates_by"})
