"""The thread of Snakemake's process that starts the servers, and sends each its clients."""

import os
import socket
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from undertone.workflow.forking.client import ADDRESS_VARIABLE

# What a server imports, by the resource `preload` of a rule. A job imports the rest itself.
_JOB = (
    "snakemake.io",
    "snakemake.logging",
    "undertone.workflow.gpus",
    "undertone.workflow.job",
    "undertone.workflow.reruns.records",
    "pyarrow.dataset",
    "pyarrow.acero",
    "scipy.stats",
    "sklearn.linear_model",
)
_TORCH = (*_JOB, "torch", "torch._dynamo")  # every optimiser imports the latter

LIBRARIES = {
    "tables": (
        *_JOB,
        "undertone.report.redraw",
        "matplotlib.backends.backend_agg",
        "matplotlib.backends.backend_pdf",
        "fontTools.subset",
        "huggingface_hub.hf_api",
    ),
    "torch": _TORCH,
    "models": (
        *_TORCH,
        "undertone.models.local.decoder",
        "undertone.models.local.encoders",
        "transformers.models",
        "transformers.generation.utils",
    ),
}


FEWEST_JOBS = 3  # a server imports more than any one job needs
PATIENCE = 1.0  # seconds


def worth_preloading(wanted: Iterable[str | None]) -> dict[str, Sequence[str]]:
    """Pick the entries of `LIBRARIES` that enough jobs ask for by name."""
    jobs = Counter(wanted)
    return {name: modules for name, modules in LIBRARIES.items() if jobs[name] >= FEWEST_JOBS}


class Dispatcher:
    """Has the jobs that this process starts from now on forked, until it is closed.

    It raises an `OSError` if no socket can be made in the temporary folder.
    """

    def __init__(self, libraries: Mapping[str, Sequence[str]]) -> None:
        self._libraries = libraries
        self._channels: dict[object, socket.socket] = {}
        self._servers: list[subprocess.Popen[bytes]] = []
        self._folder = TemporaryDirectory(prefix="undertone-")  # which no other user can enter
        address = str(Path(self._folder.name, "jobs"))
        try:
            self._listener = Listener(address, backlog=socket.SOMAXCONN)
        except OSError:
            self._folder.cleanup()
            raise
        os.environ[ADDRESS_VARIABLE] = address
        Thread(target=self._dispatch, daemon=True).start()

    def close(self) -> None:
        """End the servers, and any job that they are still running."""
        os.environ.pop(ADDRESS_VARIABLE, None)
        self._listener.close()
        for channel in self._channels.values():
            channel.close()
        for server in self._servers:
            try:
                server.wait(PATIENCE)  # in which it kills any job that is left
            except subprocess.TimeoutExpired:
                server.kill()  # it is still importing
                server.wait()
        self._folder.cleanup()

    def _dispatch(self) -> None:
        # A client that finds its connection closed, or no listener, runs its job itself.
        with self._listener, suppress(OSError):
            while True:
                with self._listener.accept() as client, suppress(EOFError, OSError):
                    self._pass_on(client)

    def _pass_on(self, client: Connection) -> None:
        name, environment = client.recv()
        if name in self._libraries:
            if (key := (name, frozenset(environment.items()))) not in self._channels:
                self._channels[key] = self._start_server(self._libraries[name], environment)
            socket.send_fds(self._channels[key], [b"."], [client.fileno()])

    def _start_server(self, modules: Sequence[str], environment: dict[str, str]) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            # -P keeps the working folder off the path, where a user's file could hide a library.
            command = [sys.executable, "-P", "-m", "undertone.workflow.forking.server"]
            command += [str(theirs.fileno()), *modules]
            server = subprocess.Popen(command, env=environment, pass_fds=[theirs.fileno()])
        self._servers.append(server)
        return ours
