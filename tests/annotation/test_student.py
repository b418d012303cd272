from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import torch
from support.scripted import Scripted
from support.tiny_models import build_reader

import undertone as ut
from undertone.annotation import student
from undertone.annotation.student import MOST_CHANGED, for_the_estimate, in_methods, least_margin
from undertone.models.calls import CallContext, Caller
from undertone.models.dry_run import DryRunModels
from undertone.models.lookup import shipped
from undertone.resources import PRESETS
from undertone.workflow.settings import load_settings

WORDS = ["the", "reply", "post", "text", "answer", "target", "with", "and", "message", "client"]
DEFINITIONS = {"learnable": "It is first.", "noise": "It is second."}
LONG = "reply " * 300


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(build_reader("bert", tmp_path_factory.mktemp("student") / "bert"))


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(WORDS, 5)) + " ###" * (n % 3 == 0) for n in range(3000)]
    return pd.DataFrame({"text": [*texts, texts[0], "", "[deleted]", LONG]}, index=[7] * 3004)


@pytest.fixture(autouse=True)
def few_texts(monkeypatch):
    sizes = {"FEWEST_TEXTS": 2000, "TRAINING_TEXTS": 800, "CONTROL_TEXTS": 300, "EPOCHS": 6}
    for name, value in sizes.items():
        monkeypatch.setattr(student, name, value)


def teacher():
    def answer(asked):
        if LONG.strip() in asked:
            return None
        is_yes = "###" in asked if "first" in asked else hash_of(asked) % 2
        return 0.99 if is_yes else 0.01

    return Scripted(answer)


def hash_of(text):
    return int(pd.util.hash_array(np.array([text], object))[0])


def test_a_student_gives_what_it_has_learnt_and_passes_on_the_rest(posts, encoder, caplog):
    alone = ut.annotate(posts, DEFINITIONS, teacher(), student=None)
    found = ut.annotate(posts, DEFINITIONS, model := teacher(), student=encoder)
    assert set(alone.learnable_labeller.dropna()) == {"scripted"}
    by_student = found.filter(like="_labeller").eq("bert")
    assert by_student.learnable_labeller.mean() > 0.4  # over a third are the teacher's sample
    assert not by_student.noise_labeller.any()
    assert len(model.asked) < 1.6 * len(posts)
    assert "A student, bert, learnt 'learnable' from scripted" in caplog.text
    for name in DEFINITIONS:
        same = (found[name] == alone[name]).fillna(True).to_numpy()
        assert (~same).sum() <= MOST_CHANGED * alone[name].value_counts().min()
        assert same[found[f"{name}_labeller"].eq("scripted")].all()
        assert list(found[f"{name}_status"][-3:]) == ["no_text", "no_text", "too_long"]
        assert found[name][-3:].isna().all()
    with torch.inference_mode():
        backwards = ut.annotate(posts[::-1], DEFINITIONS, teacher(), student=encoder)
    pd.testing.assert_frame_equal(backwards[::-1], found)


def test_the_teacher_gets_repeated_texts_and_its_nulls_are_a_share_of_all(posts, encoder):
    class Limited(Scripted):
        def choose(self, prompts, options):
            def send(missing, store):
                store({key: {"row": row} for key, row in missing.items()})

            found = Scripted.choose(self, prompts, options)
            requests = [{"prompt": prompt.user} for prompt in prompts]
            return caller.answers(requests, send, lambda reply: found[reply["row"]])

    limits = load_settings(PRESETS, {}).calls
    caller = Caller("limited", None, CallContext(None, Mock(), limits))
    too_long = [f"{LONG}{n}" for n in range(90)]  # 3% of the texts
    rows = pd.DataFrame({"text": [*posts.text, *too_long, *["the ###"] * 6]})
    found = ut.annotate(rows, {"x": "It is first."}, Limited(teacher().answer), student=encoder)
    assert found.x_labeller.eq("bert").mean() > 0.4
    assert found.x_status.eq("too_long").sum() == 91
    assert set(found.x_labeller[-6:]) == {"scripted"}


def test_a_label_too_rare_for_the_control_is_left_to_the_teacher(posts, encoder, caplog):
    rare = Scripted(lambda asked: 0.99 if hash_of(asked) % 300 == 0 else 0.01)
    found = ut.annotate(posts, {"rare": "It is."}, rare, student=encoder)
    assert set(found.rare_labeller.dropna()) == {"scripted"}
    assert "failed its control for 'rare'" in caplog.text


@pytest.mark.parametrize(
    "how", [{"rows": 500}, {"context": "text"}, {"definition": {1: "a", 5: "b"}}]
)
def test_no_student_is_loaded_for_few_texts_a_context_or_levels(posts, how, monkeypatch):
    monkeypatch.setattr("undertone.annotation.definitions.label_with_student", pytest.fail)
    rows, definition = posts[: how.get("rows")], how.get("definition", "It is.")
    found = ut.annotate(
        rows, {"x": definition}, Scripted(lambda _: 0.9), context=how.get("context")
    )
    assert set(found.x_labeller.dropna()) == {"scripted"}


@pytest.mark.parametrize(("share", "noise"), [(0.3, 1), (0.05, 0.5), (0.02, 1)])
def test_on_other_texts_the_margin_keeps_changed_labels_within_the_limit(rng, share, noise):
    def draw(n):
        truth = rng.normal(size=n)
        truth -= np.quantile(truth, 1 - share)
        return pd.Series(truth + noise * rng.normal(size=n)), pd.Series(truth)

    guess, truth = draw(50_000)
    wrong = guess[(guess > 0) != (truth > 0)].abs()
    changed = [(wrong > least_margin(*draw(2000))).sum() / (truth > 0).sum() for _ in range(200)]
    assert 0.8 * MOST_CHANGED < np.mean(changed) < 1.03 * MOST_CHANGED


def test_the_methods_paragraph_gives_the_students_share():
    labels = pd.DataFrame({"labeller": ["small", "small", "small", "large", None]})
    assert in_methods(labels, "large").startswith("Of these labels, 75% came from small,")
    assert in_methods(labels[3:], "large") == ""


def test_the_estimate_counts_the_students_work_but_not_for_a_hosted_model(posts):
    settings = load_settings(PRESETS, {})
    models = DryRunModels(settings.model)
    hosted = next(model for model in map(settings.model, settings.models) if model.host)
    assert for_the_estimate(models, "minilm", hosted, posts, DEFINITIONS) is posts
    assert not models
    local = settings.model(shipped("base.yaml")["measure"]["labeller"])
    assert 1100 < len(for_the_estimate(models, "minilm", local, posts, DEFINITIONS)) < 1800
    assert models["minilm"].tokens()[0] > 5 * len(posts)
