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


def visible_cards() -> list[str]:
    """Found without torch, which planning a run should not wait for."""
    if VISIBLE in os.environ:
        return [card for card in os.environ[VISIBLE].split(",") if card not in {"", "-1"}]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True)
    return listed.stdout.split() if listed.returncode == 0 else []


def claim(cards: Sequence[str], wanted: int, folder: Path, held: ExitStack) -> list[str]:
    """Cards that no other job of this folder holds, until `held` closes or the process ends.

    The scheduler starts no more jobs than there are cards, unless the user allows more. Those
    take further rounds of the same cards, and so share them evenly.
    """
    if wanted >= len(cards):
        return list(cards)
    folder.mkdir(parents=True, exist_ok=True)
    claimed: list[str] = []
    turns = count()
    while len(claimed) < wanted:
        turn = next(turns)
        if (card := cards[turn % len(cards)]) not in claimed:
            with suppress(Timeout):
                held.enter_context(FileLock(folder / f"{turn}.lock", timeout=0))
                claimed.append(card)
    return claimed
