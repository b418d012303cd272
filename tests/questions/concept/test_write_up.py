"""The methods paragraph names a user's own score."""

from types import SimpleNamespace

import pandas as pd
import pytest
from support import PRESETS

from undertone.questions.concept.write_up import methods
from undertone.report.opening import Facts
from undertone.report.references import in_latex
from undertone.workflow.settings import load_settings


@pytest.mark.parametrize(
    ("score", "said"),
    [
        (None, "rubric. Replies"),
        (r"regex:\bsorry|100%", r'expression "\textbackslash{}bsorry$|$100\%", ignoring case.'),
        ("classifier:rude:LABEL_1", r'the probability of the label "LABEL\_1" by rude.'),
        ("/home/me/my_score.py", r"computed by the function in my\_score.py."),
    ],
)
def test_the_methods_name_the_users_score_as_text(monkeypatch, tmp_path, score, said):
    run = load_settings(PRESETS, {"own": {"concept_name": "tact", "concept_description": "Tact."}})
    settings = run.asked("empathy").settings
    run = run.model_copy(update={"own": run.own.model_copy(update={"concept_score": score})})
    rows = pd.DataFrame({"method": ["pca"], "layer": 1, "score": "concept", "n": 12})
    monkeypatch.setattr(Facts, "read", lambda self, name: rows)
    none = pd.DataFrame(columns=["claim_id", "verdict", "sentence", "exhibit"])
    facts = Facts(run, settings, none, none, none, {"empathy_concept_search": rows}, {}, tmp_path)
    chapter = SimpleNamespace(study="empathy", methods=methods(facts), models={})
    assert said in in_latex([chapter])[0]
