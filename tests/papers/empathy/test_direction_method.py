"""The setting `empathy.direction_method`."""

import numpy as np
import pandas as pd
import pytest
import yaml
from support import PRESETS, ROOT
from support.workflow import copy_checkout, planned_rules, snakemake

from undertone.errors import InputError
from undertone.models.load import load_model
from undertone.steering.fitting import fit_direction
from undertone.storage import read_table
from undertone.workflow.reruns.fingerprint import reached
from undertone.workflow.settings import load_settings

MEDIANS = """import numpy as np

def method(activations, labels):
    return np.median(activations[labels], axis=0) - np.median(activations[~labels], axis=0)
"""
MAXIMA = """

@built_in
def maxima(activations, labels):
    return activations[labels].max(axis=0) - activations[~labels].max(axis=0)
"""


@pytest.mark.parametrize(
    ("method", "said"), [("pcs", "Name one of .*pca"), ("absent.py", "absent.py does not exist")]
)
def test_a_wrong_method_is_refused_with_the_settings(method, said):
    with pytest.raises(InputError, match=f"empathy.direction_method.*{said}"):
        load_settings(PRESETS, {"empathy": {"direction_method": method}})


def test_no_script_depends_on_a_method_that_was_not_chosen():
    for script in (ROOT / "scripts" / "empathy").glob("*.py"):
        assert not [name for name in reached(script) if "pca" in name or "logistic" in name]


@pytest.mark.e2e
def test_a_new_method_needs_one_file_and_gives_what_the_library_does(tiny, tmp_path):
    folder, model = copy_checkout(tmp_path), tiny("llama").id
    methods = folder / "src" / "undertone" / "steering" / "methods.py"
    target = "results/sample/empathy/concept/tiny/directions.parquet"

    def choose(method):
        config = {
            "preset": "sample",
            "own": {"concept": "examples/politeness.csv"},
            "models": {"tiny": {"id": model}},
            "empathy": {"models": ["tiny"]},
            "steering_search": {"methods": [method], "layers": [1], "read_as": ["message"]},
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))

    def assert_is_the_librarys(method):
        row = read_table(folder / target).iloc[0]
        texts = read_table((folder / target).with_stem("texts")).query("use == 'training'")
        texts = pd.DataFrame({"text": texts.text, "label": texts.high})
        ours = fit_direction(load_model(model, cache_dir=None), texts, method, layer=1)
        np.testing.assert_allclose(row.offset, ours.offset(1), rtol=1e-3, atol=1e-6)

    (mine := folder / "mine.py").write_text(MEDIANS)
    choose("mine.py")
    snakemake(folder, target)
    assert_is_the_librarys(mine)
    mine.write_text(MEDIANS.replace("median", "max"))
    assert planned_rules(folder, target) == {"concept_directions"}

    methods.write_text(methods.read_text() + MAXIMA)
    choose("maxima")
    snakemake(folder, target)
    assert_is_the_librarys(mine)
    methods.write_text(methods.read_text().replace("max_iter=1000", "max_iter=9"))
    assert not planned_rules(folder, target)
    methods.write_text(methods.read_text().replace("].max(", "].min("))
    assert planned_rules(folder, target) == {"concept_directions"}
