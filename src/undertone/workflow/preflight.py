"""What a run's jobs will fetch and call, and what would stop them, found before any starts."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.config import int8_obstacle, is_entailment, read_config
from undertone.models.hosted.preflight import hosted_obstacles
from undertone.models.interface import refusal
from undertone.models.local.hub import obstacle as weights_obstacle
from undertone.papers.sources import BY_PATH, Source
from undertone.papers.sources import obstacle as corpus_obstacle
from undertone.workflow.settings import Settings
from undertone.workflow.studies import STUDIES


class Requirements(NamedTuple):
    """The corpus files and the weights that jobs download, and the hosted models that they call."""

    corpora: list[Source]
    weights: list[Model]
    hosted: list[Model]


def requirements(jobs: Iterable[Any], settings: Settings) -> Requirements:
    """Find what some of Snakemake's jobs need from outside the machine."""
    jobs = list(jobs)

    def wildcards_of(script: str) -> list[Any]:
        return [job.wildcards for job in jobs if Path(str(job.rule.script)).stem == script]

    hosted = {job.params.model["name"] for job in jobs if job.resources.get("hosted")}
    return Requirements(
        [BY_PATH[wildcards.file] for wildcards in wildcards_of("download")],
        [settings.model(wildcards.model) for wildcards in wildcards_of("weights")],
        [settings.model(name) for name in sorted(hosted)],
    )


def check_run(settings: Settings, needed: Requirements, today: date) -> None:
    """Check that a run's corpora, models and keys can be had, and raise every problem at once."""
    with ThreadPoolExecutor(max(1, len(needed.corpora))) as pool:
        corpora = pool.map(partial(corpus_obstacle, data_dir=settings.data_dir), needed.corpora)
    if problems := [*filter(None, corpora), *model_obstacles(settings, needed, today)]:
        listed = "".join(f"\n{problem}" for problem in problems).replace("\n", "\n  ")
        raise InputError(f"No job was started:{listed}")


def model_obstacles(settings: Settings, needed: Requirements, today: date) -> list[str]:
    """Say which models a run cannot use, and the remedies. It does not use the network."""
    to_call = [] if settings.replay else needed.hosted
    hosted = hosted_obstacles(to_call, settings.budget, today, settings.cache_dir)
    local = [
        *_of_wrong_kind(settings),
        *_not_in_int8(settings),
        *map(weights_obstacle, needed.weights),
    ]
    return [*filter(None, local), *hosted]


def _not_in_int8(settings: Settings) -> Iterator[str | None]:
    asked = (settings.model(name) for name, spec in settings.models.items() if spec.dtype == "int8")
    return (int8_obstacle(model, read_config(model)) for model in asked)


def _of_wrong_kind(settings: Settings) -> Iterator[str]:
    """A model's config decides where it is at hand, and else its entry in the catalogue."""
    for study in STUDIES:
        for role in getattr(settings, study).roles():
            for model in map(settings.model, role.names if role.causal or role.writes else []):
                config = read_config(model)
                has_encoder = config.get("is_encoder_decoder") if config else model.encoder_decoder
                if is_entailment(model):
                    yield f"{study}.{role.setting}: {refusal(model.name)}"
                elif role.causal and has_encoder:
                    yield (
                        f"{study}.{role.setting}: '{model.name}' is an encoder-decoder, and only a "
                        "causal model can be probed or steered. Name a causal one."
                    )
