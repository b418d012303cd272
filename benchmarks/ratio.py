"""What the benchmarks share."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

import pandas as pd

from undertone.models.catalogue import Model
from undertone.models.interface import Prompt
from undertone.papers.empathy.materials import COUNSELLING, as_dialogues
from undertone.resources import load_prompts
from undertone.workflow.settings import load_settings

SETTINGS = load_settings(Path("presets"), {"preset": "laptop"})
LEAST_GAIN = 1.2  # a fast path is kept only if it gains this much on some common processor
Result = TypeVar("Result")


class Ratio(NamedTuple):
    work: str
    baseline: str
    ratio: float
    target: float | None = None


def in_precision(name: str, dtype: str) -> Model:
    return SETTINGS.model(name).model_copy(update={"dtype": dtype})


def example_items(number: int) -> pd.DataFrame:
    """The first stance items of the examples, which are short, like tweets."""
    items = pd.read_csv("examples/stance.csv").head(number)
    return pd.DataFrame({"item_id": items.id, "target": items.topic, "text": items.text})


def sweep_prompts(number: int) -> list[Prompt]:
    talks = json.loads(Path("sample/esconv/FailedESConv.json").read_bytes())
    everyday = load_prompts("questions/concept/prompts/everyday.yaml")
    texts = list(dict.fromkeys([talk["situation"] for talk in talks] + everyday))[:number]
    return as_dialogues(pd.DataFrame({"text": texts, "frame": COUNSELLING}), "reply")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def in_turns(works: Sequence[Callable[[], Result]], rounds: int) -> list[tuple[Result, float]]:
    """Each work's result and median seconds. They take turns, so a slow spell hits all alike."""
    runs = zip(*([timed(work) for work in works] for _ in range(rounds)), strict=True)
    return [(run[0][0], median(seconds for _, seconds in run)) for run in runs]
