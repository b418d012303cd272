"""A process that imports libraries once, and forks for each job that it is sent.

Its arguments are the descriptor of its channel from the dispatcher, and the modules to import.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import signal
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from undertone.workflow.forking.client import STARTED, end_by_signal

GPU_DEVICES = ("/dev/nvidia", "/dev/kfd", "/dev/dri/", "/dev/dxg")


class Server:
    """Forks the jobs whose clients arrive on `channel`, until that closes."""

    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self.jobs: dict[Connection, BaseProcess] = {}
        # Ctrl-C is for the jobs. The server stays, to report how they ended.
        self.on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)

    def serve(self) -> None:
        """Start jobs and report their ends. A job is killed when its client or the run is."""
        while True:
            ready = wait([self.channel, *self.jobs, *(job.sentinel for job in self.jobs.values())])
            for client, job in list(self.jobs.items()):
                if job.sentinel in ready:
                    self._finish(client)
                elif client in ready:  # it has nothing more to send, so it has gone
                    job.kill()
                    self._finish(client)
            if self.channel in ready:
                if not (descriptors := socket.recv_fds(self.channel, 1, 1)[1]):
                    break
                os.set_inheritable(descriptors[0], False)
                self._start(Connection(descriptors[0]))
        for client, job in list(self.jobs.items()):
            job.kill()
            self._finish(client)

    def _start(self, client: Connection) -> None:
        context = multiprocessing.get_context("fork")
        try:
            job = context.Process(target=self._run, args=(client, *client.recv()))
            job.start()
        except (EOFError, OSError):  # the client has gone, or it will run the job itself
            client.close()
        else:
            self.jobs[client] = job

    def _run(self, client: Connection, script: str, folder: str) -> None:
        """The job keeps its own client's connection open, so that the client cannot end first."""
        self.channel.close()
        for other in self.jobs:
            other.close()
        # Until it hears from us, Ctrl-C ends the client. So there is no moment when both ignore it.
        signal.signal(signal.SIGINT, self.on_interrupt)
        try:
            os.chdir(folder)
            client.send(STARTED)
        except OSError:
            return
        # Python reseeds its own generator in a fork. Without this, all jobs would share the others.
        for module in sys.modules.keys() & {"numpy.random", "torch"}:
            sys.modules[module].seed()
        run_as_main(script)

    def _finish(self, client: Connection) -> None:
        job = self.jobs.pop(client)
        job.join()
        with client, suppress(OSError):
            client.send(job.exitcode)


def run_as_main(script: str) -> None:
    """Run `script` as Python would, with the same traceback, exit handlers and exit status.

    The fork then ends without taking its modules apart, which costs more than most jobs do.
    """
    sys.stdin = open(0, closefd=False)  # noqa: SIM115  multiprocessing took it from a debugger
    sys.argv, sys.path[:0] = [script], [str(Path(script).parent)]
    atexit._clear()  # these are the server's
    interrupted = False
    try:
        runpy.run_path(script, run_name="__main__")
    except (Exception, KeyboardInterrupt) as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        interrupted = isinstance(error, KeyboardInterrupt)
        sys.exit(1)
    finally:
        atexit._run_exitfuncs()
        if interrupted:
            end_by_signal(signal.SIGINT)


def obstacle() -> str | None:
    """Return why a fork of this process would fail or hang, or None."""
    for descriptor in Path("/proc/self/fd").iterdir():
        if (file := os.path.realpath(descriptor)).startswith(GPU_DEVICES):
            return f"an import has opened the GPU {file}"
    # OpenBLAS stops its threads for a fork. OpenMP does not, and a fork would wait for them.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of any thread
        if not (child := os.fork()):
            os._exit(0)
    os.waitpid(child, 0)
    names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
    # A thread that has a name of its own, such as jemalloc's, is no worker of a pool.
    if names.count(Path("/proc/self/comm").read_text()) > 1:
        return "an import has started threads"
    return None


def main() -> None:
    """Import the modules, and serve. If this process ends instead, its clients run their jobs."""
    server = Server(socket.socket(fileno=int(sys.argv[1])))
    gc.disable()  # imports make a million objects, and none of them is garbage
    try:
        for module in sys.argv[2:]:
            import_module(module)
        reason = obstacle()
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
    if reason:
        sys.exit(f"Undertone: some jobs cannot be forked, and will start more slowly ({reason}).")
    gc.freeze()  # or a job's collections would copy every page that it shares
    gc.enable()
    server.serve()
    os._exit(0)  # or the run would wait while Python takes torch apart


if __name__ == "__main__":
    main()
