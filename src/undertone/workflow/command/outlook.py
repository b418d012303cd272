"""What the command says before a long run: what it will download, and how long it will take.

The time is counted from files that the run itself makes, such as its items. So those are made
first, and the scheduler then waits for the estimate. Nothing is planned or made twice.
"""

import json
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from undertone.papers.sources import SOURCES
from undertone.wording import duration, listed
from undertone.workflow.preflight import Requirements, requirements
from undertone.workflow.progress import NO_MODEL, Progress, Run, Step

ESTIMATOR = [sys.executable, "-m", "undertone.workflow.estimate"]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
PATIENCE_SECONDS = 300
# A step without a model that asks a cluster for more than this trains a network.
SHORT_MINUTES = 30
# On the bundled sample's settings, only a user's files of more than this make a run long.
SMALL_BYTES = 100_000


class Outlook:
    """Tells the user, through `say`, what lies ahead of a run that has just been planned."""

    def __init__(self, run: Run, progress: Progress, say: Callable[[str], None]) -> None:
        self.run, self.progress, self.say = run, progress, say
        self._shares: dict[str, dict[str, float]] = {}
        self._awaited: set[int] = set()

    def start(self) -> None:
        """Name the downloads and, if the run is long, have the estimate's tables made first."""
        dag = self.run.workflow.dag
        with self._never_stopping_the_run():
            if downloads := describe_downloads(requirements(dag.needrun_jobs(), self.run.settings)):
                self.say(downloads)
            if not (studies := set(filter(self._is_long, self.run.settings.studies))):
                return
            if self.run.workflow.non_local_exec:
                self.say("On a cluster there is no estimate of the time.")
                return
            steps = {job: Step.of(job, self.run.workflow.cores) for job in dag.jobs if job.log}
            self._shares = shares_left(
                (step, dag.needrun(job)) for job, step in steps.items() if step.study in studies
            )
            first = self._needed_first(studies)
            dag.priorityfiles = {*dag.priorityfiles, *first}
            dag.update_priority()
            makers = (job for job in dag.needrun_jobs() if first & set(job.output))
            self._awaited = set(map(dag.jobid, makers))
            if not self._awaited:
                self._say_time()

    def step_finished(self, number: int) -> None:
        """Say the time, if this step has made the last of the estimate's tables."""
        if number in self._awaited:
            self._awaited.remove(number)
            if not self._awaited:
                with self._never_stopping_the_run():
                    self._say_time()

    def _is_long(self, study: str) -> bool:
        settings = self.run.settings
        size = sum(path.stat().st_size for _, path in settings.own.paths())
        if not settings.uses_models(study) or (settings.sample_data and size < SMALL_BYTES):
            return False
        steps = (step for step in self.progress.steps.values() if step.study == study)
        return any(step.heavy or step.minutes > SHORT_MINUTES for step in steps)

    def _needed_first(self, studies: set[str]) -> set[str]:
        """List the estimate's tables, and the downloads that alone can tell a model's size."""
        parts = (tables for study in studies for tables in self.run.tables[study].values())
        files = [*self.run.checked_by, *(path for tables in parts for path in tables.values())]
        for job in self.run.workflow.dag.needrun_jobs():
            if any(not model.billions for model in requirements([job], self.run.settings).weights):
                files += job.output
        return set(map(str, files))

    def _say_time(self) -> None:
        workflow = self.run.workflow
        asked = dict(workflow.config), self.run.tables, self._shares, workflow.cores
        done = subprocess.run(
            ESTIMATOR,
            input=pickle.dumps(asked),
            capture_output=True,
            env=os.environ | ONE_THREAD,
            timeout=PATIENCE_SECONDS,
        )
        if done.returncode:
            raise RuntimeError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        seconds, dollars = json.loads(done.stdout.splitlines()[-1])
        has_gpu = bool(workflow.global_resources.get("gpu").value)
        on_gpu = has_gpu and any(job.resources.get("gpu") for job in workflow.dag.needrun_jobs())
        if not on_gpu:
            self.progress.expect(seconds)
        self.say(describe_time(seconds, dollars, on_gpu))

    @contextmanager
    def _never_stopping_the_run(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._awaited.clear()
            print(f"The estimate failed: {error!r}", file=sys.stderr)
            self.say("There is no estimate of the time; the full output says why. The run goes on.")


def shares_left(steps: Iterable[tuple[Step, bool]]) -> dict[str, dict[str, float]]:
    """Find the share of each model's work in each study that lies in steps that are still to run.

    Each step comes with whether it is to run, and weighs as much as the time that it would ask of a
    cluster. Steps without a model count under `NO_MODEL`.
    """
    minutes: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0])
    for step, is_left in steps:
        for name in step.models or [NO_MODEL]:
            minutes[step.study, name][is_left] += step.minutes
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for (study, name), (done, left) in minutes.items():
        shares[study][name] = left / (done + left)
    return dict(shares)


def describe_downloads(needed: Requirements) -> str:
    """Name the models, with their sizes, and the corpora that are still to be downloaded."""
    if not (needed.weights or needed.corpora):
        return ""
    from undertone.models.timing import gigabytes_to_download  # numpy is slow to import

    sizes = gigabytes_to_download(needed.weights).items()
    names = [f"{name} ({f'{size:.1f} GB' if size else 'size unknown'})" for name, size in sizes]
    corpora = [name for name, files in SOURCES.items() if set(files) & set(needed.corpora)]
    names += [f"the {'corpora' if corpora[1:] else 'corpus'} {listed(corpora)}"] * bool(corpora)
    return f"It will download {listed(names)}." if names else ""


def describe_time(seconds: float, dollars: float, on_gpu: bool) -> str:
    """Say how long the run will take, and what its hosted calls will cost, if anything."""
    time = (
        f"On the CPU the run would take about {duration(seconds)}, and the GPU is far faster."
        if on_gpu
        else f"The run will take about {duration(seconds)}, or less if its model calls are cached."
    )
    return time + f" Its hosted calls will cost about ${max(dollars, 0.01):,.2f}." * bool(dollars)
