"""What the benchmarks share."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from undertone.settings import load_settings

SETTINGS = load_settings(Path("presets"), {"preset": "laptop"})
Result = TypeVar("Result")


class Ratio(NamedTuple):
    work: str
    baseline: str
    ratio: float
    target: float | None = None


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started
