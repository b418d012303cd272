"""Imports run one way, and only the rules that need torch pay for it."""

import ast
import re
import subprocess
import sys

import pytest
from support import ROOT

from undertone.studies import STUDIES

LIBRARY = ROOT / "src" / "undertone"
FOUNDATION = {"models", "stats", "corpora", "own", "report"}
METHODS = {"steering", "annotation"}
WORKFLOW = {"runtime", "settings", "studies"}
MAY_IMPORT = {
    **{folder: set() for folder in FOUNDATION},
    "report": {"stats"},
    "own": {"corpora"},
    **dict.fromkeys(METHODS, FOUNDATION | METHODS),
    **dict.fromkeys(STUDIES, FOUNDATION | METHODS),
}
NEED_TORCH = {
    *(f"empathy/{step}" for step in ("surface", "activations", "completions", "steering")),
    *(f"empathy/{step}" for step in ("distances", "train", "classify")),
    *(f"empathy/concept/{step}" for step in ("directions", "replies", "judge")),
    "stance/exemplars",
    *(f"threads/{step}" for step in ("labeller_embeddings", "embeddings")),
    *(f"threads/{step}" for step in ("train", "apply", "counterfactuals", "planted")),
}


def imports(paths):
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    named = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    return named | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}


@pytest.mark.parametrize("folder", sorted(MAY_IMPORT))
def test_a_folder_imports_only_what_lies_below_it(folder):
    names = [[*name.split("."), ""] for name in imports((LIBRARY / folder).rglob("*.py"))]
    layered = {name[1] for name in names if name[0] == "undertone"} & {*MAY_IMPORT, *WORKFLOW}
    assert layered <= MAY_IMPORT[folder] | {folder}
    assert "snakemake" not in {name[0] for name in names}


def loaded_by(modules):
    code = f"import sys, {', '.join(sorted(modules))}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_the_other_scripts_do_not_load_torch():
    scripts = set((ROOT / "scripts").rglob("*.py"))
    scripts -= {ROOT / "scripts" / f"{name}.py" for name in NEED_TORCH}
    modules = imports(scripts) | {"undertone.models.hosted.model", "undertone.runtime.job"}
    for pattern in ("*/figures/*.py", "*/findings.py", "*/workload.py", "*/write_up.py"):
        paths = (path.relative_to(LIBRARY.parent).with_suffix("") for path in LIBRARY.glob(pattern))
        modules |= {".".join(path.parts) for path in paths}
    assert "torch" not in loaded_by(modules)


def test_planning_a_run_loads_no_numerical_library():
    rules = "".join(path.read_text() for path in (ROOT / "rules").rglob("*.smk"))
    assert "numpy" not in loaded_by(set(re.findall(r"^from (undertone\S+)", rules, re.MULTILINE)))


def test_importing_the_package_loads_nothing_else():
    loaded = loaded_by({"undertone"})
    assert not {"torch", "numpy", "pydantic"} & set(loaded)
    assert [name for name in loaded if name.startswith("undertone")] == ["undertone"]


def test_the_library_is_imported_only_in_the_form_that_the_rerun_hash_follows():
    for path in [*LIBRARY.rglob("*.py"), *(ROOT / "scripts").rglob("*.py")]:
        assert not re.search(r"^\s*from (\.|\S+ import \*)", path.read_text(), re.MULTILINE), path
