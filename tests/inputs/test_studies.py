"""What each study makes of a user's table."""

from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

from undertone.errors import InputError
from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.ratings import read_ratings
from undertone.inputs.items.reader import read_items
from undertone.inputs.settings import OwnFile
from undertone.inputs.texts.reader import read_concept
from undertone.papers.stance.analysis.raters import own_control_labels
from undertone.papers.stance.methods.exemplars import choose_exemplars
from undertone.papers.stance.own_items import check_files, read_training
from undertone.workflow.settings import load_settings
from undertone.workflow.studies import STUDIES

EXAMPLES = ROOT / "examples"


@pytest.fixture
def table(tmp_path):
    def write(content, name="mine", labels=None):
        (path := tmp_path / f"{name}.csv").write_text(content)
        return OwnFile(name, path, {}, labels or {})

    return write


def settings(**own):
    return load_settings(ROOT / "presets", {"own": own, "preset": "sample"})


def test_an_own_table_chooses_its_study_and_says_that_the_models_are_the_samples():
    chosen = settings(stance=EXAMPLES / "stance.csv")
    assert (chosen.studies, chosen.notice("stance")[:5]) == (["stance"], "TRIAL")
    assert "SAMPLE DATA" in chosen.notice("empathy")
    with pytest.raises(InputError, match=r"concept_name needs own.concept"):
        settings(concept_name="wit")


def test_predictions_are_of_known_items_and_one_to_a_system(table):
    items = read_items(table("id,text,target\na,x,t\nb,y,t"))
    rows = read_predictions(table("id,label,pred,system\na,pro,con,p\na,pro,,q"), items)
    assert rows[["model", "status"]].to_numpy().tolist() == [
        ["your p", "ok"],
        ["your q", "unreadable"],
    ]
    assert rows.label.iloc[0] == "against"
    failures = {"c,pro": "is no item's id", "a,pro\na,con": "second prediction", "a,": "no label"}
    for content, said in failures.items():
        with pytest.raises(InputError, match=said):
            read_predictions(table(f"id,label\n{content}"), items)


def test_predictions_need_gold_labels(table):
    files = {
        "stance": table("text,target,label\nx,t,").path,
        "predictions": table("id,label\n1,pro", "p").path,
    }
    assert not check_files(settings(stance=files["stance"]).own)[0]
    with pytest.raises(InputError, match="No prediction is for an item with a gold label"):
        settings(**files).describe_own("stance")


def test_an_audit_says_that_it_does_not_use_the_files_of_the_methods(table):
    files = {"stance": EXAMPLES / "stance.csv", "predictions": EXAMPLES / "predictions.csv"}
    notes = settings(**files, passages=table("text\nx").path).describe_own("stance")
    assert notes[-1].startswith("mine.csv: own.passages is not used")
    with pytest.raises(InputError, match=r"own\.audit_only: there is no such setting"):
        settings(**files, audit_only=True)


def test_each_study_says_how_its_tables_are_read_and_names_no_folder(table, tmp_path):
    def described(study, **own):
        return settings(**own).describe_own(study)

    assert not any(map(described, STUDIES))
    assert described("stance", stance=table("Tweet,topic,gold,x\na,t,pro,1\nb,t,,2").path) == [
        "mine.csv: own.stance has 2 rows. Columns read: 'Tweet' as text, 'topic' as target, "
        "'gold' as label.",
        "mine.csv: Columns ignored: 'x'.",
        "mine.csv: It has no id column, so its items are numbered from 1.",
        "mine.csv: Items without a gold label, which get only a SICI: 1 of 2.",
    ]
    concept = described("empathy", concept=EXAMPLES / "politeness.csv")
    assert "politeness.csv: It has 24 high texts and 24 low ones." in concept
    assert "5 validation, 5 test" in "".join(described("threads", threads=EXAMPLES / "threads.csv"))
    with pytest.raises(InputError, match="training needs 20"):
        described("threads", threads=table("id,parent,text\na,,x\nb,a,y").path)


def test_peoples_ratings_are_averaged_and_mark_only_their_dimension(table):
    items = read_items(table("text,target\nx,t\ny,t"))
    marks = own_control_labels(read_ratings(table("id;Scope\n1;1\n1;3,5\n2;0"), items))
    assert marks["scope"][1].to_dict() == {"1": True, "2": False}
    assert marks["sici"][1].empty


def test_levels_give_their_two_ends_and_a_repeat_counts_once(table):
    rows = "".join(f"t{level},{level}\n" for level in [1, 2, 3, 4, 5, 5])
    texts = read_concept(table(f"text,level\n{rows}"))
    assert texts.high.tolist() == [False, False, True, True]


def test_a_gold_column_is_not_taken_for_the_predictions(table):
    file = table("id,stance,y_pred\n1,favor,against")
    with pytest.raises(InputError, match=r"'stance' may be the gold label.*label: y_pred"):
        read_predictions(file, None)
    assert list(read_predictions(replace(file, columns={"label": "y_pred"}), None).label) == [
        "against"
    ]


def test_training_items_need_two_labels_and_not_three(table, rng):
    training = read_training(table("text,target,label\na,t,pro\nb,t,con"))
    items, retrieval = (
        read_items(table("text,target\nc,t")),
        settings().stance.interventions.retrieval,
    )
    chosen = choose_exemplars(
        items, training, None, lambda texts: np.ones((len(texts), 2)), retrieval, rng
    )
    assert set(chosen.label[chosen.slot == "examples"]) == {"favor", "against"}
    with pytest.raises(InputError, match="at least two of the labels"):
        read_training(table("text,target,label\na,t,pro"))


def test_a_code_far_from_the_levels_is_asked_about_and_can_be_waived(table):
    content = "text,level\n" + "".join(f"t{level},{level}\n" for level in [1, 2, 3, 4, 5, 99])
    with pytest.raises(InputError, match=r"row 7.*'99' may be a code.*99: null"):
        read_concept(table(content))
    texts = read_concept(table(content, labels={"99": "null"}))
    assert texts.high.tolist() == [False, False, True, True]
