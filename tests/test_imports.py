"""Imports run one way, and only the rules that need torch pay for it."""

import ast
import re
import subprocess
import sys

import pytest
from support import ROOT

LIBRARY = ROOT / "src" / "undertone"
SHARED = {"corpora", "models", "stats", "report", "own"}
MAY_IMPORT = {
    **{study: SHARED | {study} for study in ("empathy", "stance", "threads")},
    **{folder: {folder} for folder in SHARED},
    "report": {"report", "stats"},
    "own": {"own", "corpora"},
}
NEED_TORCH = {
    *(f"empathy_{step}" for step in ("surface", "activations", "completions", "steering")),
    *(f"empathy_{step}" for step in ("distances", "train", "classify")),
    "stance_exemplars",
    *(f"threads_{step}" for step in ("labeller_embeddings", "embeddings")),
    *(f"threads_{step}" for step in ("train", "apply", "counterfactuals", "planted")),
}


def imports(paths):
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    named = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    return named | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_what_lies_below_it(folder):
    names = [name.split(".") for name in imports((LIBRARY / folder).rglob("*.py"))]
    assert {name[1] for name in names if name[0] == "undertone"} & set(MAY_IMPORT) <= MAY_IMPORT[
        folder
    ]
    assert "snakemake" not in {name[0] for name in names}


def loaded_by(modules):
    code = f"import sys, {', '.join(sorted(modules))}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_the_other_scripts_do_not_load_torch():
    scripts = [path for path in (ROOT / "scripts").glob("*.py") if path.stem not in NEED_TORCH]
    assert "torch" not in loaded_by(imports(scripts) - {"job"} | {"undertone.models.hosted.model"})


def test_planning_a_run_loads_no_numerical_library():
    modules = ["undertone.settings", "undertone.runtime.fingerprint", "undertone.corpora.sources"]
    modules += [
        "undertone.runtime.preflight",
        "undertone.runtime.resources",
        "undertone.empathy.panel.folder",
    ]
    assert "numpy" not in loaded_by(modules)


def test_the_library_is_imported_only_in_the_form_that_fingerprints_follow():
    for path in [*LIBRARY.rglob("*.py"), *(ROOT / "scripts").glob("*.py")]:
        assert not re.search(r"^\s*(import undertone|from \.)", path.read_text(), re.MULTILINE), (
            path
        )
