"""What the benchmarks share."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

from undertone.models.catalogue import Model
from undertone.workflow.settings import load_settings

SETTINGS = load_settings(Path("presets"), {"preset": "laptop"})
Result = TypeVar("Result")


class Ratio(NamedTuple):
    work: str
    baseline: str
    ratio: float
    target: float | None = None


def in_precision(name: str, dtype: str) -> Model:
    return SETTINGS.model(name).model_copy(update={"dtype": dtype})


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def in_turns(works: Sequence[Callable[[], Result]], rounds: int) -> list[tuple[Result, float]]:
    """Each work's result and median seconds. They take turns, so a slow spell hits all alike."""
    runs = zip(*([timed(work) for work in works] for _ in range(rounds)), strict=True)
    return [(run[0][0], median(seconds for _, seconds in run)) for run in runs]
