"""Runs Snakemake with its output in a log, and tells the user only what matters."""

import logging
import os
import re
import sys
import threading
import time
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

from rich.console import Console
from snakemake_interface_logger_plugins.common import LogEvent

from undertone.errors import ERROR_MARK, WARNING_MARK
from undertone.wording import counted
from undertone.workflow.command.arguments import unknown_target
from undertone.workflow.command.display import Display, clock, say_results
from undertone.workflow.command.outlook import Outlook
from undertone.workflow.progress import PROGRESS, Run

LOG_LINES = 8  # of a failed job's log
MOST_FAILURES = 3
OUT_OF_MEMORY = "It was killed. It may have run out of memory: if so, lower `batch_size`."
NOTHING_TO_DO, INTERRUPTED = "Nothing to be done", "Terminating processes on user request"


class Watcher:
    """Follows a run by Snakemake's log records, and by what its jobs print."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.display = Display(PROGRESS, Console(file=screen()))
        self._lines: list[str] = []  # what was printed before there was a log
        self._log: TextIO | None = None
        self._outlook: Outlook | None = None
        self._lock = threading.Lock()
        self._messages: list[str] = []  # ours, from the jobs that failed
        self._in_message = False
        self._errors: list[str] = []  # Snakemake's
        self._failed: dict[int, Any] = {}
        self._warned: set[str] = set()
        self._up_to_date = self._interrupted = False
        self._traceback: deque[str] = deque(maxlen=LOG_LINES)  # the end of the last one printed
        self._in_traceback = False
        self._home = Path.cwd()  # `--directory` leaves it for a while

    @property
    def log_path(self) -> Path:
        """The file that holds the run's whole output."""
        assert PROGRESS.results is not None
        path = PROGRESS.results / "logs" / "run.log"
        return path.relative_to(self._home) if path.is_relative_to(self._home) else path

    def run(self, snakemake: Callable[[], int]) -> int:
        """Run Snakemake, say how it ended, and return its exit status."""
        PROGRESS.on_start = self._start
        logging.getLogger("snakemake.logging").addFilter(self._observe)
        try:
            with captured(sys.stdout, self._from_stdout), captured(sys.stderr, self._from_stderr):
                status = snakemake()
        finally:
            self.display.stop()
        if self._log:
            with suppress(OSError):
                self._log.close()
        if status:
            print(self._failure(), file=sys.stderr)
        elif PROGRESS.results and (PROGRESS.started or self._up_to_date):
            took = clock(self.display.started)
            self.display.say(f"The run took {took}." if PROGRESS.steps else f"{NOTHING_TO_DO}.")
            say_results(self.display.console, PROGRESS.results, self.options)
        else:  # it listed or drew something, and ran nothing
            print(*self._lines, sep="\n", file=sys.stderr)
        return status

    def _start(self, run: Run) -> None:
        with self._lock, suppress(OSError):  # on a full disk, the first job says so
            (path := self._home / self.log_path).parent.mkdir(parents=True, exist_ok=True)
            self._log = path.open("w", encoding="utf-8", buffering=1)
            self._log.writelines(f"{line}\n" for line in self._lines)
        if PROGRESS.steps:
            steps = counted(len(PROGRESS.steps), "step")
            self.display.say(f"Running {steps}. The full output goes to {self.log_path}.")
            self.display.start()
            self._outlook = Outlook(run, PROGRESS, self.display.say)
            self._outlook.start()

    def _keep(self, line: str) -> None:
        with self._lock, suppress(OSError):
            if self._log:
                self._log.write(f"{line}\n")
            else:
                self._lines.append(line)

    def _from_stdout(self, line: str) -> None:
        """What a job prints there is meant for the user, such as the estimate."""
        if self._log:
            self._keep(line)
        self.display.pass_on(line)

    def _from_stderr(self, line: str) -> None:
        self._keep(line)
        if self._in_traceback:
            self._traceback.append(line)
        self._in_traceback = "Traceback (most" in line or (self._in_traceback and line[:1] == " ")
        if WARNING_MARK in line:  # it may follow a progress bar
            self._warn(line.partition(WARNING_MARK)[2])
        elif line.startswith(ERROR_MARK):
            self._messages.append(line)
            self._in_message = True
        elif self._in_message and line:
            self._messages[-1] += f"\n{line}"
        else:
            self._in_message = False

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.display.say(f"Warning: {text}", "yellow")

    def _observe(self, record: Any) -> bool:
        event, text = getattr(record, "event", None), record.getMessage()
        if event == LogEvent.JOB_INFO and (step := PROGRESS.steps.get(record.jobid)):
            step.started = time.monotonic()
        elif event == LogEvent.JOB_FINISHED and (step := PROGRESS.steps.get(record.job_id)):
            step.seconds = time.monotonic() - (step.started or time.monotonic())
            self._failed.pop(record.job_id, None)
            self.display.step_finished()
            if self._outlook:
                self._outlook.step_finished(record.job_id)
        elif event == LogEvent.JOB_ERROR:
            self._failed[record.jobid] = record
            if step := PROGRESS.steps.get(record.jobid):
                step.started = None
        elif record.levelno >= logging.ERROR:
            self._errors.append(text)
        elif record.levelno == logging.WARNING and record.pathname.endswith((".smk", "Snakefile")):
            self._warn(text)
        self._up_to_date |= text.startswith(NOTHING_TO_DO)
        self._interrupted |= text.startswith(INTERRUPTED)
        return True

    def _failure(self) -> str:
        if not PROGRESS.started:
            return f"{ERROR_MARK}{planning_error(self._errors or self._lines[-1:])}"
        again = "What has finished is kept, and the same command goes on from there."
        lines = ["The run was interrupted."] if self._interrupted else self._causes()
        return "\n".join(["", *lines, "", f"{again} The full output is in {self.log_path}."])

    def _causes(self) -> list[str]:
        failed = list(self._failed.values())[:MOST_FAILURES]
        logs = [Path(path) for record in failed for path in record.log[:1] if Path(path).is_file()]
        lines = [f"The step {record.rule_name} failed." for record in failed]
        lines += [f"Its log is {path}." for path in logs]
        if self._messages:
            return lines + list(dict.fromkeys(self._messages))[-MOST_FAILURES:]
        if not failed:
            return self._errors[:MOST_FAILURES]
        if self._traceback:
            return [*lines, *self._traceback]
        if any("SIGKILL" in error or "status 137" in error for error in self._errors):
            return [*lines, OUT_OF_MEMORY]
        # On a cluster a job prints elsewhere, and the scheduler says how it ended.
        for path in logs:
            lines += path.read_text("utf-8", "replace").splitlines()[-LOG_LINES:]
        return lines + [record.rule_msg for record in failed if record.rule_msg]


def planning_error(errors: list[str]) -> str:
    """Give Snakemake's errors from before any job, without the places in our rules."""
    text = "\n".join(dict.fromkeys(errors))
    if found := re.search(
        r"No rule to produce (.+?)(?: \(if you use input functions.*)?$", text, re.M
    ):
        return unknown_target(found[1])
    return re.sub(r'^(WorkflowError.*:|  File ".*", line .*)$', "", text, flags=re.M).strip()


@contextmanager
def captured(stream: TextIO, receive: Callable[[str], None]) -> Iterator[None]:
    """Hand each line that this process or a job writes to a standard stream to another thread."""
    stream.flush()
    number, end = stream.fileno(), uuid4().hex
    original, (reading, writing) = os.dup(number), os.pipe()

    def read() -> None:
        # The pipe stays open, for a process that outlives the block and still writes to it.
        with open(reading, encoding="utf-8", errors="replace", closefd=False) as lines:
            for line in lines:
                text, ended, _ = line.removesuffix("\n").partition(end)
                if text or not ended:
                    receive(text)
                if ended:
                    return

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    os.dup2(writing, number)
    try:
        yield
    finally:
        stream.flush()
        os.dup2(original, number)
        os.write(writing, f"{end}\n".encode())
        reader.join()
        os.close(writing)
        os.close(original)


def screen() -> TextIO:
    """Return a second handle on the standard output, which `captured` does not take over."""
    return os.fdopen(
        os.dup(sys.stdout.fileno()), "w", encoding=sys.stdout.encoding, errors="replace"
    )
