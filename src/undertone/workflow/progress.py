"""How far a run has come. The Snakefile says what is planned, and the command what has ended."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from undertone.workflow.settings import Settings
from undertone.workflow.studies import study_of

# Seconds for each minute that a rule asks of a cluster, until a job of its kind has finished.
FIRST_PACE = {True: 0.5, False: 0.05}
PRIOR_MINUTES = 30
NO_MODEL = ""  # stands for a model's name in the steps that have none
# The paths of the tables from which work is counted, by study, by part and by their names.
Workloads = Mapping[str, Mapping[str, Mapping[str, str]]]


class Run(NamedTuple):
    """A planned run, as the Snakefile hands it to the command.

    Attributes:
        workflow: Snakemake's, whose `dag` has the jobs.
        tables: What the estimate reads.
        checked_by: The outputs that show that the user's tables can be read.
    """

    workflow: Any
    settings: Settings
    tables: Workloads
    checked_by: Sequence[Path]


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
        models: The names of the models that it runs.
    """

    name: str
    minutes: float
    share: float
    heavy: bool
    started: float | None = None
    seconds: float | None = None
    models: Sequence[str] = ()

    @classmethod
    def of(cls, job: Any, cores: int | None) -> Self:
        """Describe one of Snakemake's jobs, which must have a log."""
        name = str(job.log[0]).rpartition("/logs/")[2].removesuffix(".log")
        heavy = "batch_size" in job.resources.keys()  # noqa: SIM118  `in` tests the values
        minutes = job.resources.get("runtime")
        minutes = minutes if isinstance(minutes, int) else PRIOR_MINUTES
        values = (one for p in job.params for one in (p if isinstance(p, list) else [p]))
        models = [v["name"] for v in values if isinstance(v, dict) and {"name", "id"} <= set(v)]
        share = min(1, job.threads / (cores or 1))
        return cls(name, minutes, share, heavy, models=models * heavy)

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
        priors: For heavy steps and for others, the pace that is taken until some have finished,
            and how many of their minutes it weighs.
    """

    results: Path | None = None
    steps: dict[int, Step] = field(default_factory=dict)
    on_start: Callable[[Run], None] | None = None
    started: bool = False
    priors: dict[bool, tuple[float, float]] = field(
        default_factory=lambda: {heavy: (pace, PRIOR_MINUTES) for heavy, pace in FIRST_PACE.items()}
    )

    def start(self, run: Run) -> None:
        """Note that Snakemake is about to run the jobs."""
        dag, cores = run.workflow.dag, run.workflow.cores
        self.steps = {dag.jobid(job): Step.of(job, cores) for job in dag.needrun_jobs() if job.log}
        self.started = True
        if self.on_start:
            self.on_start(run)

    def expect(self, seconds: float) -> None:
        """Start the time left from an estimate, which then weighs as much as all heavy steps."""
        if heavy := [step for step in self.steps.values() if step.heavy]:
            pace = seconds / sum(step.share * step.minutes for step in heavy)
            self.priors[True] = pace, sum(step.minutes for step in heavy)

    def seconds_left(self, now: float | None = None) -> float:
        """Guess the time to the end, by the pace of like jobs that have ended."""
        now, left = now or time.monotonic(), 0.0
        for heavy, (first, weight) in self.priors.items():
            steps = [step for step in self.steps.values() if step.heavy == heavy]
            spent = [
                (s, now - s.started if s.seconds is None else s.seconds) for s in steps if s.started
            ]
            # A job that is still running counts once it has outlasted the first guess.
            known = [(s, t) for s, t in spent if s.seconds is not None or t > first * s.minutes]
            pace = (first * weight + sum(t for _, t in known)) / (
                weight + sum(s.minutes for s, _ in known)
            )
            for step in (step for step in steps if step.seconds is None):
                whole, gone = pace * step.minutes, now - (step.started or now)
                left += step.share * max(whole - gone, 0.1 * whole)
        return left


PROGRESS = Progress()
