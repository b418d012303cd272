import os
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from support.workflow import copy_checkout, undertone

from undertone.stats.bootstrap import Bootstrap

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
os.environ["UNDERTONE_DATE"] = "2026-12-01"  # so that no test turns on when a model retires
os.environ["UNDERTONE_CPU_DTYPE"] = "float32"  # nor on whether the processor has bfloat16
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # each core has a process already


def pytest_addoption(parser):
    parser.addoption("--e2e", action="store_true", help="also run the end-to-end tests")
    parser.addoption("--slow", action="store_true", help="also run those, and the longest tests")


@pytest.hookimpl(tryfirst=True)  # before pytest-xdist reads the groups
def pytest_collection_modifyitems(config, items):
    slow = config.getoption("--slow")
    e2e = slow or config.getoption("--e2e")
    for item in items:
        needs_sample = "sample_run" in item.fixturenames
        # One process runs a group, so that it builds the group's fixtures once.
        item.add_marker(pytest.mark.xdist_group("sample" if needs_sample else item.path.stem))
        if needs_sample:
            item.add_marker(pytest.mark.e2e)
        if item.get_closest_marker("gpu") and not _has_gpu():
            item.add_marker(pytest.mark.skip(reason="it needs a CUDA GPU"))
        if not slow and item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip(reason="a long test: give --slow"))
        elif not e2e and item.get_closest_marker("e2e"):
            item.add_marker(pytest.mark.skip(reason="an end-to-end test: give --e2e"))


def _has_gpu():
    import torch  # slow to import, and many tests need none

    return torch.cuda.is_available()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def bootstrap(rng):
    return Bootstrap(rng, draws=300)


@pytest.fixture
def interruptible():
    """Lets Ctrl-C reach the test's processes, even if a shell started pytest in the background."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session")
def real_data():
    if "UNDERTONE_DATA" not in os.environ:
        pytest.skip("set UNDERTONE_DATA to the folder of the real corpora")
    return Path(os.environ["UNDERTONE_DATA"])


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The catalogue entry of a tiny model of an architecture, built on first use."""
    from support.tiny_models import build

    folder = tmp_path_factory.mktemp("models")
    return lambda architecture: build(architecture, folder / architecture)


@pytest.fixture(scope="session")
def with_slurm():
    if "UNDERTONE_SLURM" not in os.environ:
        pytest.skip("set UNDERTONE_SLURM to a command that runs its arguments on a login node")
    return os.environ["UNDERTONE_SLURM"]


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    """The folder of the one real run, and all that it printed."""
    folder = copy_checkout(tmp_path_factory.mktemp("checkout"))
    return folder, undertone(folder)
