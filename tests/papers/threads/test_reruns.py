"""An edit to a network retrains the models that use it, and no others."""

import shutil
from typing import get_args

import pytest
from support import ROOT

from undertone.papers.threads.settings import Ablation, Baseline
from undertone.papers.threads.variants import FORECASTER, VARIANTS
from undertone.resources import PACKAGE
from undertone.workflow.reruns.fingerprint import fingerprint

SCRIPTS = ROOT / "scripts" / "threads"
LOAD_C3T = {"apply", "counterfactuals"}
OF_C3T = {"c3t", FORECASTER, *get_args(Ablation), *LOAD_C3T}


def hashes(package):
    """The `code` of each model's training job, and of the rules that load a saved C3T."""
    return {
        name: fingerprint(SCRIPTS / "train.py", [variant.network], package)
        for name, variant in VARIANTS.items()
    } | {name: fingerprint(SCRIPTS / f"{name}.py", [], package) for name in LOAD_C3T}


@pytest.mark.parametrize(
    ("file", "old", "new", "rerun"),
    [
        ("networks/temporal.py", "before.flip(1)", "before", {"tgn"}),
        ("networks/temporal.py", "own + self.merge", "self.merge", {"tgat", "tgn"}),
        ("networks/graph.py", "TEMPERATURE = 0.3", "TEMPERATURE = 0.4", {"gacl"}),
        ("networks/c3t.py", "MAX_DEPTH = 32", "MAX_DEPTH = 8", OF_C3T),
        ("networks/forecast.py", "zeros_like", "ones_like", {FORECASTER, "counterfactuals"}),
        ("networks/base.py", "nn.GELU", "nn.ReLU", {*VARIANTS, *LOAD_C3T}),
        ("variants.py", "VARIANTS = {", 'VARIANTS = {"new": Variant("a:B"),', set()),
    ],
)
def test_which_jobs_an_edit_reruns(file, old, new, rerun, tmp_path):
    package = tmp_path / "undertone"
    others = shutil.ignore_patterns("__pycache__", "empathy", "stance", "steering")
    shutil.copytree(PACKAGE, package, ignore=others)
    source = (package / "papers" / "threads" / file).read_text(encoding="utf-8")
    assert old in source
    (package / "papers" / "threads" / file).write_text(source.replace(old, new), encoding="utf-8")
    before, after = hashes(PACKAGE), hashes(package)
    assert {name for name in before if before[name] != after[name]} == rerun


def test_the_settings_offer_every_model_and_no_other():
    assert {"c3t", FORECASTER, *get_args(Baseline), *get_args(Ablation)} == set(VARIANTS)
