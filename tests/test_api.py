"""What `import undertone` offers, and its reference page."""

import doctest
import inspect
import runpy

import pandas as pd
import pytest
from support import ROOT

import undertone as ut

OFFERED = [*ut.__all__, "storage.read_table", "storage.read_metadata"]
WITHOUT_MODELS = {
    "load_run",
    "Run",
    "InputError",
    "audit",
    "Audit",
    "effects",
    "storage.read_table",
    "storage.read_metadata",
}


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(str(ROOT / "docs" / "api.py"))


def test_the_reference_is_current(reference):
    assert "\n".join([*reference["page"](), ""]) == (ROOT / "docs" / "api.md").read_text()


def test_type_checkers_see_the_same_names():
    assert all(f"import {name} as {name}\n" in inspect.getsource(ut) for name in ut.__all__)
    assert not hasattr(ut, "no_such_name")


@pytest.mark.parametrize(
    "name",
    [n if n in WITHOUT_MODELS else pytest.param(n, marks=pytest.mark.e2e) for n in OFFERED],
)
def test_each_offered_name_has_an_example_that_runs(name, reference, tmp_path, monkeypatch):
    for folder in ("examples", "results"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    thing = reference["OFFERED"][f"undertone.{name}" if "." in name else f"ut.{name}"]
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(thing, name, globs={"ut": ut, "pd": pd}):
        runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
