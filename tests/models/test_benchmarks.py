"""The benchmarks are too slow to run as tests, so this finds those that a move has broken."""

from importlib import import_module

import pytest
from support import ROOT

# These start their work as they are imported, some in another environment.
SCRIPTS = ("__main__", "_sweep", "_side")
NAMES = sorted(p.stem for p in (ROOT / "benchmarks").glob("*.py") if not p.stem.endswith(SCRIPTS))


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_can_be_imported(name, monkeypatch):
    if name in ("functions", "measure"):
        pytest.importorskip("ppi_py", reason="install the extra `peers`")
    monkeypatch.chdir(ROOT)
    import_module(f"benchmarks.{name}")


def test_the_shared_inputs_can_be_read(monkeypatch):
    monkeypatch.chdir(ROOT)
    ratio = import_module("benchmarks.ratio")
    assert (len(ratio.sweep_prompts(50)), len(ratio.example_items(32))) == (50, 32)
