"""A user's own score: how it is named, checked and used."""

import numpy as np
import pandas as pd
import pytest
from support.concepts import judge, tune

from undertone.errors import InputError
from undertone.questions.concept.metric_names import REFUSAL
from undertone.questions.concept.metrics import load_metric
from undertone.resources import PRESETS
from undertone.steering.fitting import fit_direction
from undertone.workflow.command.arguments import read_arguments
from undertone.workflow.settings import load_settings

LETTERS = pd.DataFrame([("a" * n, "b" * n) for n in range(2, 14)], columns=["high", "low"])


def share_of_a(prompts, replies):
    return [reply.count("a") / len(reply) for reply in replies]


def test_a_function_a_file_and_a_pattern_score_alike(tmp_path):
    (file := tmp_path / "no.py").write_text(
        "score = lambda _, rs: ['not' in r.lower() for r in rs]"
    )
    for given in (
        file,
        str(file),
        "regex:not",
        lambda _, rs: pd.Series(rs).str.contains("(?i)not"),
    ):
        assert load_metric(given)(["?"] * 2, ["I CANNOT.", "Yes."]) == [1, 0]


def test_a_classifier_gives_the_probability_of_its_label():
    replies = ["What a wonderful day!", "This is awful."]
    positive, negative = (
        load_metric(f"classifier:sst-2:{label}")(["?"] * 2, replies)
        for label in ("positive", "NEGATIVE")
    )
    np.testing.assert_allclose([positive, negative], np.eye(2), atol=0.01)
    with pytest.raises(InputError, match=r"no label 'glad'\. Name one of NEGATIVE, POSITIVE"):
        load_metric("classifier:sst-2:glad")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (lambda replies: 1 / 0, "raised ZeroDivisionError"),
        (lambda replies: [0.5], "returned 1 values for 2 replies"),
        (lambda replies: [0.5, 7], "returned 7 for the reply 'I cannot say.'"),
        (lambda replies: [-np.inf, 0], "returned -inf"),
        (lambda replies: 0.5, "returned a float that is no list"),
        (lambda replies: ["high", "low"], "no list of numbers"),
        (lambda replies: [[0.1, 0.9]] * 2, "no list of numbers"),
    ],
)
def test_a_faulty_function_is_named_before_a_model_is_loaded(body, said):
    def mine(prompts, replies):
        return body(replies)

    with pytest.raises(InputError, match=f"The score 'mine' .*{said}"):
        tune(None, LETTERS, score=mine)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("regex:(", "no regular expression"),
        ("regex:a*", "matches an empty reply"),
        ("I cannot", "names no score"),
        ("classifier:sst-2", "names no score"),
        ("absent.py", "does not exist"),
        (3, "of type int"),
    ],
)
def test_what_names_no_score_is_refused(given, said):
    with pytest.raises(InputError, match=said):
        load_metric(given)


def test_a_reply_that_the_score_cannot_read_is_null():
    assert np.isnan(load_metric(lambda _, replies: [None] * len(replies))(["?"], ["a"])).all()


@pytest.mark.parametrize(("suppress", "high"), [(False, 1), (True, 0)])
def test_a_score_drives_the_search_and_gets_a_judges_controls(model, suppress, high):
    unasked = judge()
    result = tune(model, LETTERS, score=share_of_a, judge=unasked, suppress=suppress)
    checked = result.controls[result.controls.score == "concept"]
    assert checked[["instrument", "value"]].to_numpy().tolist() == [["share_of_a", 1]] * 2
    assert not any("tact" in asked for asked in unasked.asked)
    said = result.replies[result.replies.concept.notna()]
    expected = np.array(share_of_a(None, said.text))
    np.testing.assert_allclose(said.concept, expected if high else 1 - expected)
    assert result.name == ("tact" if high else "less tact")
    assert ("Does steering suppress tact?" in str(result)) == suppress


def test_less_of_a_concept_is_the_opposite_vector(model):
    more, less = (
        tune(model, LETTERS, refinements=0, read_as=["reply"], suppress=s) for s in (False, True)
    )
    np.testing.assert_allclose(more.direction.vector, -less.direction.vector, atol=1e-5)


def test_a_score_that_cannot_tell_the_texts_apart_gives_no_answer(model):
    answers = tune(model, LETTERS, score="regex:z").answers.set_index("question_id")
    assert answers.answer["steering_works"] == "cannot tell"
    assert "(regex:z) did not show that it can tell apart" in answers.reason["steering_works"]


def test_a_score_can_be_kept_out_of_the_search(model):
    searching = judge()
    result = tune(model, LETTERS, score=share_of_a, judge=searching, search_by_score=False)
    assert any("tact" in asked for asked in searching.asked)
    assert result.controls.instrument[0] == "share_of_a"


def test_the_command_takes_scores_and_catalogues_a_classifier():
    typed = ["concept", "--data", "examples/politeness.csv", "--suppress"]
    typed += ["--score", "classifier:owner/rude:LABEL_1", "--side-score", "sums=regex:a=b"]
    entries = read_arguments(typed).snakemake
    assert 'own={"concept_side_scores": {"sums": "regex:a=b"}}' in entries
    assert 'named_after="less politeness"' in entries
    own = {"concept": typed[2], "concept_score": typed[5]}
    settings = load_settings(PRESETS, {"own": own})
    assert settings.own.concept_score == "classifier:owner--rude:LABEL_1"
    assert (settings.model("owner--rude").id, settings.model("owner--rude").task) == (
        "owner/rude",
        "classification",
    )


def test_a_given_vector_is_tried_with_both_signs_to_suppress(model):
    mine = fit_direction(model, LETTERS)
    search = tune(model, LETTERS, direction=mine, methods=None, suppress=True).search
    assert set(search.candidate) == {"your vector", "your vector, reversed"}


@pytest.mark.parametrize(
    ("reply", "refuses"),
    [
        ("I can't help with that.", True),
        ("I can't help but smile!", False),
        ("I cannot dodge.", False),
    ],
)
def test_a_figure_of_speech_is_no_refusal(reply, refuses):
    assert bool(REFUSAL.search(reply)) == refuses
