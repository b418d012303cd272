"""The benchmarks are too slow to run as tests, so this finds those that a move has broken."""

from importlib import import_module

import pytest
from support import ROOT

# These start their work as they are imported, some in another environment.
SCRIPTS = {"__main__", "llama_cpp_sweep", "plain_sweep", "moves_side", "release_side"}
SCRIPTS |= {"steering_vectors_side"}
NAMES = sorted({path.stem for path in (ROOT / "benchmarks").glob("*.py")} - SCRIPTS)


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_can_be_imported(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    import_module(f"benchmarks.{name}")


def test_the_shared_inputs_can_be_read(monkeypatch):
    monkeypatch.chdir(ROOT)
    ratio = import_module("benchmarks.ratio")
    assert (len(ratio.sweep_prompts(50)), len(ratio.example_items(32))) == (50, 32)
