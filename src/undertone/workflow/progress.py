"""How far a run has come. The Snakefile says what is planned, and the command what has ended."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from undertone.workflow.studies import study_of

# Seconds for each minute that a rule asks of a cluster, until a job of its kind has finished.
FIRST_PACE = {True: 0.5, False: 0.05}
PRIOR_MINUTES = 30


@dataclass
class Step:
    """A job of the run.

    Attributes:
        name: Its rule and wildcards, such as `stance_rate/flan-t5-base`.
        minutes: The time that it would ask of a cluster, which says only how large it is.
        share: The share of the machine's cores that it takes.
        heavy: Whether it runs or trains a model.
        started: When it started, by the monotonic clock.
        seconds: How long it took, once it has finished.
    """

    name: str
    minutes: float
    share: float
    heavy: bool
    started: float | None = None
    seconds: float | None = None

    @property
    def study(self) -> str:
        """The first word of its rule's name, which is its study if it has one."""
        return study_of(self.name)


@dataclass
class Progress:
    """The state of the run in this process.

    Attributes:
        results: The run's folder, once the settings have been read.
        steps: The jobs to run, by Snakemake's ids, once the run has started.
        on_start: What to call then. It is None unless the `undertone` command shows a summary.
        started: Whether the run has passed its checks, and has begun to start jobs.
    """

    results: Path | None = None
    steps: dict[int, Step] = field(default_factory=dict)
    on_start: Callable[[], None] | None = None
    started: bool = False

    def start(self, jobs: Iterable[tuple[int, Any]], cores: int | None) -> None:
        """Note that Snakemake is about to run `jobs`, each with its id, on so many `cores`."""
        for number, job in jobs:
            if job.log:
                name = str(job.log[0]).rpartition("/logs/")[2].removesuffix(".log")
                heavy = "batch_size" in job.resources.keys()  # noqa: SIM118  `in` tests the values
                minutes = job.resources.get("runtime")
                minutes = minutes if isinstance(minutes, int) else PRIOR_MINUTES
                self.steps[number] = Step(name, minutes, min(1, job.threads / (cores or 1)), heavy)
        self.started = True
        if self.on_start:
            self.on_start()

    def seconds_left(self, now: float | None = None) -> float:
        """Return a rough time to the end from `now`, by the pace of like jobs that have ended."""
        now, left = now or time.monotonic(), 0.0
        for heavy, first in FIRST_PACE.items():
            steps = [step for step in self.steps.values() if step.heavy == heavy]
            spent = [
                (s, now - s.started if s.seconds is None else s.seconds) for s in steps if s.started
            ]
            # A job that is still running counts once it has outlasted the first guess.
            known = [(s, t) for s, t in spent if s.seconds is not None or t > first * s.minutes]
            pace = (first * PRIOR_MINUTES + sum(t for _, t in known)) / (
                PRIOR_MINUTES + sum(s.minutes for s, _ in known)
            )
            for step in (step for step in steps if step.seconds is None):
                whole, gone = pace * step.minutes, now - (step.started or now)
                left += step.share * max(whole - gone, 0.1 * whole)
        return left


PROGRESS = Progress()
