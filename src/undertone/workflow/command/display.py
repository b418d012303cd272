"""The summary of a run in progress: live on a terminal, and a few lines anywhere else."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from undertone.wording import duration
from undertone.workflow.progress import Progress, Step
from undertone.workflow.studies import STUDIES

SHARED = "data and report"
REPORTS = 10  # lines of progress, where there is no terminal
QUIET_SECONDS = 20  # at least, between two of them
MOST_RUNNING = 6


class Display:
    """Shows the run's `progress` on a `console`."""

    def __init__(self, progress: Progress, console: Console) -> None:
        self.progress, self.console = progress, console
        self.started = time.monotonic()
        self._reported, self._reported_at = 0, self.started
        self._live = Live(
            console=console,
            get_renderable=self._summary,
            refresh_per_second=1,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def start(self) -> None:
        """Begin to show the summary."""
        if self.console.is_interactive:
            self._live.start(refresh=True)

    def stop(self) -> None:
        """Take the summary off the screen."""
        if self._live.is_started:
            self._live.stop()

    def say(self, text: str, style: str | None = None) -> None:
        """Print `text` as it is, in a `style`, above the summary."""
        with suppress(OSError, SystemExit):  # Rich exits when the reader, such as `head`, has gone
            self.console.print(Text(text, style or ""), soft_wrap=True)

    def pass_on(self, line: str) -> None:
        """Print a `line` of another's output. Without a live summary not even a tab is changed."""
        if self._live.is_started:
            self.say(line)
        else:
            with suppress(OSError):
                print(line, file=self.console.file, flush=True)

    def step_finished(self) -> None:
        """Print a line after each tenth of the jobs, if there is no live summary."""
        steps = self.progress.steps.values()
        done = sum(step.seconds is not None for step in steps)
        reached, now = done * REPORTS // len(steps), time.monotonic()
        is_due = reached > self._reported and now > self._reported_at + QUIET_SECONDS
        if is_due and done < len(steps) and not self._live.is_started:
            self._reported, self._reported_at = reached, now
            self.say(f"Finished {done} of {len(steps)} steps. {self._times()}")

    def _times(self) -> str:
        left = duration(self.progress.seconds_left())
        return f"It has run for {clock(self.started)}, and has roughly {left} left."

    def _summary(self) -> RenderableType:
        bars = Table.grid(padding=(0, 2))
        for name, steps in self._by_study():
            done = sum(step.seconds is not None for step in steps)
            bars.add_row(name, ProgressBar(len(steps), done, 30), f"{done} of {len(steps)} steps")
        running = [
            Text(f"Running {step.name}, for {clock(step.started)}", "dim")
            for step in self.progress.steps.values()
            if step.started and step.seconds is None
        ]
        return Group(bars, *running[:MOST_RUNNING], self._times())

    def _by_study(self) -> Iterator[tuple[str, list[Step]]]:
        for name in (*STUDIES, SHARED):
            steps = [
                step
                for step in self.progress.steps.values()
                if (step.study if step.study in STUDIES else SHARED) == name
            ]
            if steps:
                yield name, steps


def clock(since: float) -> str:
    """Return the time `since` a reading of the monotonic clock, as in 0:02:39."""
    return str(timedelta(seconds=int(time.monotonic() - since)))
