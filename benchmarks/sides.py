"""Run a baseline in a process of its own, which may have other libraries or another Undertone."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

import torch

from benchmarks.release import PEERS


def run_side(
    command: str, job: dict[str, Any], python: Path | str = sys.executable, **options: Any
) -> dict[str, Any]:
    """Run `python COMMAND JOB RESULT`, and return its result: its answers and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "job.json"), Path(folder, "result.json")
        given.write_text(json.dumps(job))
        script, *words = command.split()
        path = Path(__file__).with_name(script)
        subprocess.check_call([python, "-P", path, *words, given, result], **options)
        return json.loads(result.read_text())


def peer_python(name: str, *requirements: str, with_torch: bool = True) -> Path:
    """Return the Python of an environment with `requirements`, and by default our torch."""
    if not (python := PEERS / name / "bin" / "python").exists():
        venv.create(PEERS / name, with_pip=True)
    same_torch = [f"torch=={torch.__version__.partition('+')[0]}"] * with_torch
    subprocess.check_call([python, "-m", "pip", "install", "--quiet", *requirements, *same_torch])
    return python
