import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.scripted import Scripted

import undertone as ut
from undertone.annotation.calibration import apply_calibration, apply_thresholds, fit_calibration
from undertone.annotation.definitions import as_statement, label_texts

POSTS = pd.DataFrame(
    {
        "Body": ["Sorry {all}!", "No.", "", "[deleted]", "x" * 99],
        "above": [None, "Why?", "", "", ""],
    },
    index=[5, 5, 1, 2, 3],
)
APOLOGY = {"apology": "It says {sorry}."}


def labeller():
    return Scripted(lambda asked: None if "xxx" in asked else 0.9 if "Sorry" in asked else 0.2)


def test_each_post_gets_a_label_or_the_reason_why_not():
    found = ut.annotate(POSTS, APOLOGY, model := labeller())
    assert found.apology.tolist() == [True, False, pd.NA, pd.NA, pd.NA]
    assert found.apology_confidence.tolist()[:2] == [0.9, 0.2]
    assert found.apology_status.tolist() == ["ok", "ok", "no_text", "no_text", "too_long"]
    assert all("It says {sorry}." in asked and "Why?" not in asked for asked in model.asked)
    assert list(found.index) == list(POSTS.index)


def test_a_context_is_shown_where_there_is_one():
    ut.annotate(POSTS, APOLOGY, model := labeller(), context="above")
    assert [asked.split("\n")[0] for asked in model.asked if "Earlier" in asked] == [
        "Earlier post: Why?"
    ]


@pytest.mark.parametrize(
    ("definitions", "context", "said"),
    [
        (["apology"], None, "to a sentence"),
        ({"apology": " "}, None, "to a sentence"),
        ({"above": "It is."}, None, "would overwrite"),
        (APOLOGY, "parent", "no column 'parent'"),
    ],
)
def test_arguments_are_checked_before_a_model_is_loaded(definitions, context, said):
    with pytest.raises(ut.InputError, match=said):
        ut.annotate(POSTS, definitions, None, context=context)


@pytest.mark.parametrize(
    ("definition", "statement"),
    [
        ("Does the author ask for help?", "The author asks for help."),
        ("Does the post openly disagree?", "The post does openly disagree."),
        ("is this a joke?", "This is a joke."),
        ("asks for help", "This text asks for help."),
        ("Asks for help.", "This text asks for help."),
        ("is about Paris", "This text is about Paris."),
        ("a request for help", "This text is a request for help."),
        ("off-topic", "This text is off-topic."),
        ("humorous", "This text is humorous."),
        ("The author says sorry.", None),
        ("this post is rude", None),
        ("Politicians get insulted.", None),
        ("women are insulted", None),
        ("A user is thanked.", None),
        ("Der Autor entschuldigt sich.", None),
    ],
)
def test_a_definition_becomes_a_statement_and_a_sentence_stays(definition, statement):
    assert as_statement(definition) == (statement or definition)


def test_an_entailment_model_gets_the_post_as_its_premise_and_the_statement(monkeypatch):
    model, prompts = labeller(), []
    choose = model.choose
    monkeypatch.setattr(model, "choose", lambda *asked: prompts.extend(asked[0]) or choose(*asked))
    ut.annotate(POSTS.head(2), {"apology": "says {sorry}"}, model, context="above")
    assert {prompt.hypotheses for prompt in prompts} == {("This text says {sorry}.",)}
    assert prompts[0].premise == "Sorry {all}!"
    assert prompts[1].premise == "No.\n\n(Context: Why?)"


def test_a_confidence_is_a_probability_or_the_answer_itself_or_null():
    answers = {"Sorry? oops": 0.8, "Sorry? {no}": "no", "Sorry? my fault": "yes", "Sorry? …": None}
    texts = pd.DataFrame({"text": ["oops", "{no}", "my fault", "…"]}, list("abcd"))
    table = label_texts(Scripted(answers.get), "Sorry? {text}", texts)
    assert table.label.dropna().to_dict() == {"a": "yes", "b": "no", "c": "yes"}
    assert table.confidence.dropna().to_dict() == {"a": 0.8, "b": 0, "c": 1}
    assert table.status.tolist() == ["ok", "ok", "ok", "too_long"]


def test_an_overconfident_labeller_is_scaled_back_and_one_with_too_few_examples_left_out(rng):
    logits = rng.normal(size=4000)
    confidence, positive = expit(3 * logits + 2), rng.random(4000) < expit(logits)
    fits = [fit_calibration(confidence[:n], positive[:n], coverage=1) for n in (4000, 9)]
    rows = pd.DataFrame({"confidence": confidence}).merge(
        pd.Series(["apology", "insult"], name="label"), how="cross"
    )
    scaled = apply_calibration(
        rows, pd.DataFrame(fits).assign(label=["apology", "insult"]), on=["label"]
    )
    assert (set(scaled.label), fits[1].status) == ({"apology"}, "too_few")
    np.testing.assert_allclose(scaled.probability, expit(logits), atol=0.03)
    assert (scaled.probability >= scaled.threshold).mean() <= positive.mean()


def test_a_constant_confidence_has_no_threshold():
    fit = fit_calibration([0.5] * 10, [True, False] * 5, coverage=1.5)
    assert (fit.status, fit.n, fit.n_positive, np.isnan(fit.threshold)) == ("constant", 10, 5, True)


@pytest.mark.parametrize(("abstention", "second"), [(0, [0, 1]), (0.4, [-1, -1])])
def test_each_label_has_its_threshold_and_an_unsure_text_has_none(abstention, second):
    probability = pd.DataFrame({"apology": [0.5, 0.3], "insult": [np.nan, 0.2]})
    threshold = pd.Series({"apology": 0.5, "insult": 0.1})
    flags = apply_thresholds(probability, threshold, abstention=abstention)
    assert flags.astype(float).fillna(-1).to_numpy().tolist() == [[1, -1], second]


def test_classes_and_ratings_are_asked_as_the_model_can_answer():
    posts = pd.DataFrame({"text": ["Yes {sure}!", "", "No."]})
    classes = {"favor": "It agrees.", "against": "It {objects}."}
    chooser = Scripted(lambda asked: "A" if "Yes" in asked else "B")
    found = ut.annotate(posts, {"stance": classes}, chooser)
    assert found.stance.cat.codes.tolist() == [0, -1, 1]
    assert (list(found.stance.cat.categories), found.stance_status[1]) == ([*classes], "no_text")
    assert "A: It agrees.\nB: It {objects}." in chooser.asked[0]
    ends = {5: "It is furious.", 1: "It is calm."}
    for model in (Scripted(lambda _: 0.75), Scripted(lambda _: "4", "scale")):
        assert ut.annotate(posts, {"anger": ends}, model).anger.dropna().tolist() == [4, 4]
        assert "It is furious." in model.asked[0]


@pytest.mark.parametrize("levels", [{"one": "It is."}, {1: "a", "b": "b"}, {1: "a", 10: "b"}])
def test_levels_that_are_no_classes_and_no_scale_are_refused(levels):
    with pytest.raises(ut.InputError, match="2 to 26 classes"):
        ut.annotate(pd.DataFrame({"text": ["a"]}), {"label": levels}, None)
