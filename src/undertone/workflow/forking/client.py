"""The process that Snakemake started for a job, while a fork does the work."""

import os
import resource
import signal
import sys
from multiprocessing.connection import Client
from typing import NoReturn

ADDRESS_VARIABLE = "UNDERTONE_DISPATCHER"
STARTED = "started"  # what a fork sends before it runs the script


def hand_over(libraries: str) -> None:
    """Have a server with these libraries run this script, and end this process as the job ended.

    It returns only if the run has no server for the job, which has then not been started.
    """
    # A fork must not ask again, so the variable is no part of the server's environment.
    if (address := os.environ.pop(ADDRESS_VARIABLE, None)) is None:
        return
    try:
        connection = Client(address)
        connection.send((libraries, dict(os.environ)))  # the dispatcher reads this
        connection.send((sys.argv[0], os.getcwd()))  # noqa: PTH109  and the server this
        if connection.recv() != STARTED:
            return
    except (EOFError, OSError):
        return
    # Ctrl-C reaches the job too, and Snakemake must not clean up before the job has ended.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        status = connection.recv()
    except (EOFError, OSError):
        sys.exit("Undertone: the process that this job was forked from has ended. Run again.")
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # or ours would replace the job's dump
        end_by_signal(-status)
    os._exit(status)


def end_by_signal(number: int) -> NoReturn:
    """End this process so that its parent sees it killed by a signal."""
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the signal is blocked, so say it as a shell would
