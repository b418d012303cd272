"""Counts a run's work by a dry run: for the target `estimate`, and for the outlook on a long run.

The command runs this module as a process of its own, with one thread: the test of the processor's
speed needs that, and no fault here can then stop the run.
"""

import json
import pickle
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from undertone.errors import InputError
from undertone.models.config import stored_parameters
from undertone.models.dry_run import DryRunModels
from undertone.models.timing import has_bfloat16, operations_a_second, seconds_for
from undertone.resources import PRESETS
from undertone.storage import read_table
from undertone.workflow.progress import NO_MODEL, Workloads
from undertone.workflow.settings import Settings, load_settings


def count_work(settings: Settings, study: str, tables: Workloads) -> DryRunModels:
    """Make the calls of a study's parts on models that only count them."""
    models = DryRunModels(settings.model)
    for part, own in settings.parts(study):
        if part.workload:
            read = {name: read_table(path) for name, path in tables[study][part.name].items()}
            import_module(f"{part.package}.workload").dry_run(models, settings, own, **read)
    return models


def unsized(models: DryRunModels) -> list[str]:
    """Name the local models whose size is not known, so that their time cannot be counted."""
    local = (model.spec for model in models.values() if not model.spec.host)
    return [spec.name for spec in local if not (spec.billions or stored_parameters(spec))]


def seconds_left(models: DryRunModels, shares: Mapping[str, float], speed: float) -> float:
    """Estimate a study's time, where only a share of each model's work is still to do."""

    def seconds_of(*names: str) -> float:
        some = DryRunModels(models.catalogue)
        some.update({name: models[name] for name in names})
        some.other_operations = models.other_operations
        return seconds_for(some, speed, has_bfloat16())

    rest = seconds_of()
    of_models = sum(shares.get(name, 0) * (seconds_of(name) - rest) for name in models)
    return of_models + shares.get(NO_MODEL, 0) * rest


def outlook(
    config: Mapping[str, Any],
    tables: Workloads,
    shares: Mapping[str, Mapping[str, float]],
    cores: int,
) -> tuple[float, float]:
    """Estimate the seconds and the US dollars of what is left to do, by each study's `shares`."""
    settings, speed = load_settings(PRESETS, config), operations_a_second(cores)
    seconds = dollars = 0.0
    for study, left in shares.items():
        models = count_work(settings, study, tables)
        for name in filter(left.get, unsized(models)):
            raise InputError(f"The size of {name} is unknown. Set models.{name}.billions.")
        seconds += seconds_left(models, left, speed)
        called = (model for name, model in models.items() if left.get(name))
        dollars += sum(model.forecast(settings.cache_dir)["dollars"] or 0 for model in called)
    return seconds, dollars


if __name__ == "__main__":
    print(f"\n{json.dumps(outlook(*pickle.load(sys.stdin.buffer)))}")
