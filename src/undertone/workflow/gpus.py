"""Which of a machine's GPUs a job may use."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

VISIBLE = "CUDA_VISIBLE_DEVICES"
LOCKS = Path(".snakemake/gpus")


def visible_gpus() -> list[str]:
    """List the ids of the GPUs that this process may use, without the wait for importing torch."""
    if VISIBLE in os.environ:
        return [gpu for gpu in os.environ[VISIBLE].split(",") if gpu not in {"", "-1"}]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True)
    return listed.stdout.split() if listed.returncode == 0 else []


def restrict_gpus(wanted: int, held: ExitStack) -> None:
    """Reserve GPUs until `held` closes, and show this process no other. Call it before CUDA."""
    if not wanted:
        os.environ[VISIBLE] = ""
    elif gpus := visible_gpus():
        os.environ[VISIBLE] = ",".join(reserve(gpus, wanted, LOCKS, held))


def reserve(gpus: Sequence[str], wanted: int, folder: Path, held: ExitStack) -> list[str]:
    """Reserve GPUs that no other job holds, by lock files in `folder`, until `held` closes.

    The scheduler starts no more jobs than there are GPUs, unless the user allows more. Those take
    further rounds of the same GPUs, and so share them evenly.
    """
    if wanted >= len(gpus):
        return list(gpus)
    folder.mkdir(parents=True, exist_ok=True)
    reserved: list[str] = []
    turns = count()
    while len(reserved) < wanted:
        turn = next(turns)
        if (gpu := gpus[turn % len(gpus)]) not in reserved:
            with suppress(Timeout):
                held.enter_context(FileLock(folder / f"{turn}.lock", timeout=0))
                reserved.append(gpu)
    return reserved
