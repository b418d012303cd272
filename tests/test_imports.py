"""Imports run down the layers without a cycle, and only the rules that need torch pay for it."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest
from support import ROOT

LIBRARY = ROOT / "src" / "undertone"
LAYERS = [
    *("workflow", "papers", "questions", "report"),
    *("steering", "annotation", "inputs", "models", "stats"),
]
NEED_TORCH = {
    *(f"empathy/{step}" for step in ("surface", "activations", "completions", "steering")),
    *(f"empathy/{step}" for step in ("distances", "train", "classify")),
    *(f"concept/{step}" for step in ("directions", "replies", "judge")),
    *("stance/exemplars", "concept/side_effects", "measure/labels", "measure/embeddings"),
    *(f"threads/{step}" for step in ("labeller_embeddings", "embeddings")),
    *(f"threads/{step}" for step in ("train", "apply", "counterfactuals", "planted", "term")),
}


def imports(paths):
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    named = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    return named | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}


def name_of(path):
    return ".".join(path.relative_to(LIBRARY).with_suffix("").parts).removesuffix(".__init__")


def library_imports():
    """Each module's imports of others, those in functions and for type checkers too."""
    paths = {
        name_of(path): path for path in LIBRARY.rglob("*.py") if path != LIBRARY / "__init__.py"
    }
    graph = {}
    for name, path in paths.items():
        graph[name] = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "undertone":
                for alias in node.names:
                    whole = f"{node.module}.{alias.name}".removeprefix("undertone.")
                    graph[name].add(whole if whole in paths else whole.rpartition(".")[0])
    return graph


GRAPH = library_imports()


def may_import(module, other):
    (layer, package, *_), (other_layer, other_package, *_) = (
        [*name.split("."), ""] for name in (module, other)
    )
    if layer == other_layer and layer in {"papers", "questions"}:
        return other_package in {package, "sources", "corpus_files"}
    ranks = [LAYERS.index(name) if name in LAYERS else len(LAYERS) for name in (layer, other_layer)]
    return ranks[0] <= ranks[1]


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in LIBRARY.glob("*/__init__.py")} == set(LAYERS)


def test_imports_run_down_the_layers_and_no_paper_or_question_knows_another():
    upward = {(a, b) for a, others in GRAPH.items() for b in others if not may_import(a, b)}
    assert not upward


@pytest.mark.parametrize(
    ("module", "other"),
    [
        ("questions.moves.question", "papers.threads.scheme"),
        ("papers.stance.items", "papers.threads.scheme"),
        ("questions.audit.audit", "questions.moves.question"),
        ("storage", "stats.bootstrap"),
    ],
)
def test_an_import_against_the_order_is_seen(module, other):
    assert not may_import(module, other)


def test_no_imports_form_a_cycle():
    TopologicalSorter(GRAPH).prepare()


def test_only_the_workflow_knows_snakemake():
    paths = [path for path in LIBRARY.rglob("*.py") if not name_of(path).startswith("workflow")]
    assert "snakemake" not in {name.partition(".")[0] for name in imports(paths)}


def loaded_by(modules):
    code = f"import sys, {', '.join(sorted(modules))}; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_the_other_scripts_do_not_load_torch():
    scripts = set((ROOT / "scripts").rglob("*.py"))
    scripts -= {ROOT / "scripts" / f"{name}.py" for name in NEED_TORCH}
    modules = imports(scripts) | {"undertone.models.hosted.model", "undertone.workflow.job"}
    for pattern in ("*/*/figures/*.py", "*/*/findings.py", "*/*/workload.py", "*/*/write_up.py"):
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
