"""A job's log."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from multiprocessing import parent_process
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

from undertone.errors import WARNING_MARK, InputError


class _MarkedWarnings(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return WARNING_MARK * (record.levelno >= logging.WARNING) + super().format(record)


@contextmanager
def logging_to(path: Path, capture: bool) -> Iterator[None]:
    """Send log messages to a file, and end it with the time and peak memory, or with the error.

    With `capture`, what the job prints goes there too. The library's own messages and progress bars
    also reach the terminal.
    """
    with (
        path.open("w", encoding="utf-8") as log,
        redirect_stdout(log) if capture else nullcontext(),
    ):
        logging.basicConfig(stream=log, level=logging.INFO, format="%(asctime)s %(message)s")
        logging.captureWarnings(True)
        logging.raiseExceptions = False  # on a full disk, each line would print a traceback
        logging.getLogger("httpx2").setLevel(logging.WARNING)  # or it logs every request
        logging.getLogger("undertone").addHandler(terminal := logging.StreamHandler())
        terminal.setFormatter(_MarkedWarnings())
        logging.info("process %d, %s", os.getpid(), "forked" if parent_process() else "not forked")
        started = time.monotonic()
        try:
            yield
        except Exception as error:
            logging.error("%s", error, exc_info=not isinstance(error, InputError))
            raise
        peak = getrusage(RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
        logging.info("done in %.1f s, with %.2f GiB", time.monotonic() - started, peak)
