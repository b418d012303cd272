"""Guesses how long a run's models will take on this machine, and how much must be downloaded."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from undertone.models.catalogue import Model
from undertone.models.config import stored_file, stored_parameters
from undertone.models.dry_run import DryRunModel, DryRunModels
from undertone.models.local.hub import is_on_hub

# These are rough. They were fitted to runs of `laptop` on AMD's Zen 2 and Zen 4.
SHARE_OF_PEAK = 0.6  # of a matrix product's speed, which a whole model reaches
ENCODER_SHARE = 0.45  # of an encoder-decoder's parameters, which an input token passes
LAYERS_SHARE = 0.65  # of an entailment model's parameters; the rest is its large vocabulary
WRITING_COST = 1.5  # of a token that may be written, beside one that is read
INT8_GAIN = 2.0
BFLOAT16_GAIN = 2.0  # such a processor also has instructions that speed up int8 as much
LOADING_SECONDS, STUDY_SECONDS = 5, 40  # the latter for its statistics and figures
HOSTED_SECONDS, HOSTED_TOKENS_A_SECOND = 1.0, 60


def operations_a_second(most_cores: int | None = None) -> float:
    """Return how fast this machine's cores multiply matrices, from one core's fifth of a second."""
    matrix, times = np.ones((512, 512), np.float32), []
    for _ in range(40):
        started = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - started)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = min(cores or 1, most_cores or cores or 1)
    return float(2 * 512**3 / min(times) * cores**0.85)


def has_bfloat16() -> bool:
    """Return whether this processor multiplies in bfloat16. Asking torch would take seconds."""
    return (flags := Path("/proc/cpuinfo")).exists() and "_bf16" in flags.read_text()


def seconds_for(models: DryRunModels, speed: float, bfloat16: bool = False) -> float:
    """Estimate the time of a study.

    Args:
        models: The models of its dry run.
        speed: The machine's operations a second, in float32.
        bfloat16: Whether its processor multiplies in bfloat16.

    Returns:
        The seconds.
    """
    local = sum(_operations(model, bfloat16) for model in models.values()) + models.other_operations
    hosted = sum(map(_waiting, models.values()))
    loading = LOADING_SECONDS * len(models)
    return local / (SHARE_OF_PEAK * speed) + hosted + loading + STUDY_SECONDS


def gigabytes_to_download(models: Iterable[Model]) -> dict[str, float | None]:
    """Return the size of each of `models` that is not yet here, or None where it is unknown."""
    # Encoders are published in float32, and causal models in half of that.
    return {
        model.name: model.billions
        and model.billions * (4 if model.encoder_decoder or model.task != "language" else 2)
        for model in models
        if is_on_hub(model) and not stored_file(model, "config.json")
    }


def _operations(model: DryRunModel, bfloat16: bool) -> float:
    if (spec := model.spec).host:
        return 0
    read, written = model.tokens()
    parameters = 1e9 * spec.billions if spec.billions else stored_parameters(spec) or 0
    share = LAYERS_SHARE if spec.entailment else ENCODER_SHARE if spec.encoder_decoder else 1
    tokens = (read + WRITING_COST * written) * share
    is_reduced = bfloat16 and spec.task == "language" and spec.dtype != "float32"
    gain = (INT8_GAIN if spec.dtype == "int8" else 1) * (BFLOAT16_GAIN if is_reduced else 1)
    return 2 * parameters * tokens / gain


def _waiting(model: DryRunModel) -> float:
    if not (host := model.spec.host):
        return 0
    seconds = model.calls * HOSTED_SECONDS + model.tokens()[1] / HOSTED_TOKENS_A_SECOND
    return seconds / host.concurrency
