"""What a run's jobs will fetch and call."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from undertone.models.catalogue import Model
from undertone.papers.sources import BY_PATH, Source
from undertone.workflow.settings import Settings


class Requirements(NamedTuple):
    """What some jobs need from outside the machine.

    Attributes:
        corpora: The corpus files that they download.
        weights: The models that they fetch from the Hub.
        hosted: The hosted models that they call.
    """

    corpora: list[Source]
    weights: list[Model]
    hosted: list[Model]


def requirements(jobs: Iterable[Any], settings: Settings) -> Requirements:
    """Return what Snakemake's `jobs` need from outside the machine, under these `settings`."""
    jobs = list(jobs)

    def wildcards_of(script: str) -> list[Any]:
        return [job.wildcards for job in jobs if Path(str(job.rule.script)).stem == script]

    hosted = {job.params.model["name"] for job in jobs if job.resources.get("hosted")}
    return Requirements(
        [BY_PATH[wildcards.file] for wildcards in wildcards_of("download")],
        [settings.model(wildcards.model) for wildcards in wildcards_of("weights")],
        [settings.model(name) for name in sorted(hosted)],
    )
