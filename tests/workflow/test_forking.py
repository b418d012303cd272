"""A forked job must be what a job of its own would be, and must leave nothing behind."""

import os
import signal
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from undertone.workflow.forking.client import ADDRESS_VARIABLE
from undertone.workflow.forking.dispatcher import Dispatcher, worth_preloading

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")

FRAME = """\
import atexit, os, signal, sys, time
from pathlib import Path
from undertone.workflow.forking.client import hand_over
hand_over("light")
Path("runs").open("a", buffering=1).write(f"{os.getpid()} {os.getppid()}\\n")
"""
WAITS = "try: Path('waiting').touch(); time.sleep(60)\nfinally: time.sleep(0.1); print('tidied')"
# Stands for Snakemake: it forks the script, in the process group that a terminal would signal.
RUN = """\
import subprocess, sys
from undertone.workflow.forking.dispatcher import Dispatcher
dispatcher = Dispatcher({"light": sys.argv[1:]})
job = subprocess.Popen([sys.executable, "job.py"])
try:
    job.wait()
except KeyboardInterrupt:
    job.wait()
print("status", job.returncode)
dispatcher.close()
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch, interruptible):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    Path("library.py").write_text("import os; THREADS = os.getenv('OMP_NUM_THREADS')")


@pytest.fixture
def dispatcher(_in_a_folder):
    with closing(Dispatcher({"light": ["library"]})) as started:
        yield started


def start(body, **variables):
    (script := Path("job.py").absolute()).write_text(FRAME + body)
    return subprocess.Popen([sys.executable, script], env=os.environ | variables)


def start_run(body, *modules):
    Path("job.py").write_text(FRAME + body)
    return subprocess.Popen([sys.executable, "-c", RUN, *modules], start_new_session=True)


def runs():
    """The process and its parent, for each time that a job's body has started."""
    return [tuple(map(int, line.split())) for line in Path("runs").read_text().splitlines()]


def until(has_happened):
    deadline = time.monotonic() + 30
    while not has_happened():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    try:
        return "zombie" in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return True


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("print(__name__, sys.argv, sys.path[0], os.getcwd())", 0),
        ("atexit.register(print, 'at exit')", 0),
        ("sys.exit('Undertone: a remedy.')", 1),
        ("sys.exit(3)", 3),
        ("def divide(): 1 / 0\ndivide()", 1),
        ("signal.raise_signal(signal.SIGINT)", -signal.SIGINT),
        ("signal.raise_signal(signal.SIGKILL)", -signal.SIGKILL),
    ],
)
def test_a_forked_job_prints_and_ends_as_a_plain_one(body, status, capfd):
    assert (plain := start(body)).wait() == status
    printed = capfd.readouterr()
    with closing(Dispatcher({"light": []})):
        assert (client := start(body)).wait() == status
    assert capfd.readouterr() == printed
    (first, _), (second, _) = runs()
    assert first == plain.pid
    assert second != client.pid


def test_a_library_is_imported_under_each_jobs_own_threads(dispatcher, capfd):
    for threads in "121":
        assert start("print(sys.modules['library'].THREADS)", OMP_NUM_THREADS=threads).wait() == 0
    assert capfd.readouterr().out.split() == list("121")
    one, two, one_again = (server for _, server in runs())
    assert one == one_again != two


def test_a_job_inherits_nothing_from_the_one_before(dispatcher, capfd):
    body = "import library; print(library.THREADS, os.getenv('LEFT'))\n"
    body += "library.THREADS = os.environ['LEFT'] = 'over'"
    for _ in range(2):
        start(body, OMP_NUM_THREADS="1").wait()
    assert capfd.readouterr().out == "1 None\n1 None\n"


def test_the_socket_is_in_a_folder_of_the_users_alone_and_goes_with_the_servers():
    with closing(Dispatcher({"light": []})):
        folder = Path(os.environ[ADDRESS_VARIABLE]).parent
        assert (stat.S_IMODE(folder.stat().st_mode), folder.stat().st_uid) == (0o700, os.getuid())
        start("").wait()
    assert has_ended(runs()[0][1])
    assert not folder.exists()
    assert ADDRESS_VARIABLE not in os.environ


def test_a_temporary_folder_too_deep_for_a_socket_is_an_error_and_stays_empty(monkeypatch):
    (deep := Path("d" * 120).absolute()).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    with pytest.raises(OSError, match="too long"):
        Dispatcher({})
    assert not list(deep.iterdir())


def test_a_job_ends_with_its_client_and_the_others_go_on(dispatcher):
    other = start("while not Path('go').exists(): time.sleep(0.01)")
    until(lambda: Path("runs").exists() and runs())
    client = start(WAITS)
    until(Path("waiting").exists)
    client.kill()
    client.wait()
    until(lambda: has_ended(runs()[1][0]))
    Path("go").touch()
    assert other.wait() == 0


def test_ctrl_c_reaches_the_job_and_the_run_waits_for_it(capfd):
    run = start_run(WAITS)
    until(Path("waiting").exists)
    os.killpg(run.pid, signal.SIGINT)
    run.wait()
    printed = capfd.readouterr()
    assert printed.out == f"tidied\nstatus {-signal.SIGINT}\n"
    assert printed.err.count("KeyboardInterrupt") == 1
    assert all(map(has_ended, runs()[0]))


def test_ctrl_c_during_the_imports_starts_no_job():
    Path("slow.py").write_text(
        "import os, time; print(os.getpid(), file=open('server', 'w'), flush=True); time.sleep(60)"
    )
    run = start_run("", "slow")
    until(lambda: Path("server").exists() and Path("server").read_text().endswith("\n"))
    os.killpg(run.pid, signal.SIGINT)
    run.wait()
    assert has_ended(int(Path("server").read_text()))
    assert not Path("runs").exists()


def test_no_process_outlives_a_run_that_is_killed(monkeypatch):
    with tempfile.TemporaryDirectory() as short:
        monkeypatch.setenv("TMPDIR", short)
        run = start_run(WAITS)
        until(Path("waiting").exists)
        run.kill()
        run.wait()
        until(lambda: all(map(has_ended, runs()[0])))
    assert len(runs()) == 1


def test_a_job_whose_server_is_killed_fails_and_the_next_runs_itself(dispatcher, capfd):
    assert start("os.kill(os.getppid(), signal.SIGKILL)").wait() == 1
    assert "forked from has ended" in capfd.readouterr().err
    assert (client := start("")).wait() == 0
    assert [job == client.pid for job, _ in runs()] == [False, True]


@pytest.mark.parametrize(
    ("library", "reason"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        (
            "from threading import *; Thread(target=Event().wait, daemon=True).start()",
            "an import has started threads",
        ),
    ],
)
def test_a_server_that_cannot_fork_says_why_and_the_job_runs_once(
    dispatcher, capfd, library, reason
):
    Path("library.py").write_text(library)
    assert (client := start("")).wait() == 0
    assert [job for job, _ in runs()] == [client.pid]
    assert reason in capfd.readouterr().err


def test_libraries_that_few_jobs_want_get_no_server():
    assert set(worth_preloading(["tables"] * 3 + ["models"] * 2 + [None] * 9)) == {"tables"}
