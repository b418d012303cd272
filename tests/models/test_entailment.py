"""Entailment models, held to transformers' own forward pass and zero-shot pipeline."""

from datetime import date

import numpy as np
import pytest
import torch
import transformers as tf
from scipy.special import expit
from support import PRESETS
from support.tiny_models import build_entailment

from undertone import InputError, load_model
from undertone.annotation.rating import Rubric, rate
from undertone.models.dry_run import DryRunModel
from undertone.models.interface import Decoding, Prompt
from undertone.models.local import deberta
from undertone.workflow.preflight import Requirements, check_run
from undertone.workflow.settings import load_settings

TWO, THREE = ("entailment", "not_entailment"), ("CONTRADICTION", "NEUTRAL", "ENTAILMENT")
# The last is longer than the distances that have a bucket of their own.
TEXTS = ["Is it?", "", "Is it raining up there?", "No", "Why not? " * 9]
OPTIONS = ["wet", "dry", "cold"]
STATEMENTS = tuple(f"It is {option}." for option in OPTIONS)
PROMPTS = [Prompt("unread", premise=text, hypotheses=STATEMENTS) for text in TEXTS]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("entailment")
    return lambda family="deberta-v2", labels=TWO: build_entailment(
        family, labels, root / "-".join([family, *labels])
    )


def loaded(model, **options):
    return load_model(model, **{"cache_dir": None, "max_null_share": 1} | options)


def log_odds(model, prompts=PROMPTS):
    return np.array([[*choice.log_odds.values()] for choice in model.choose(prompts, OPTIONS)])


@pytest.mark.parametrize("labels", [TWO, TWO[::-1], THREE])
@pytest.mark.parametrize("family", ["deberta-v2", "roberta", "bart"])
def test_a_choice_has_the_probabilities_of_transformers_pipeline(folder, family, labels):
    path = folder(family, labels)
    pipeline = tf.pipeline("zero-shot-classification", str(path))
    choices = loaded(path).choose(PROMPTS, OPTIONS)
    for text, choice in zip(TEXTS, choices, strict=True):
        if text:  # which the pipeline refuses
            found = pipeline(text, OPTIONS, hypothesis_template="It is {}.")
            expected = dict(zip(found["labels"], found["scores"], strict=True))
            assert choice.probabilities == pytest.approx(expected, abs=1e-4)
            assert choice.option == found["labels"][0]


def test_yes_is_entailment_against_all_other_labels_and_rates_a_rubric(folder):
    path = folder(labels=THREE)
    network = tf.AutoModelForSequenceClassification.from_pretrained(path)
    pair = tf.AutoTokenizer.from_pretrained(path)("A: Rain.", "It is wet.", return_tensors="pt")
    expected = network(**pair).logits.softmax(dim=1)[0, 2].item()
    model = loaded(path)
    prompt = Prompt("", premise="A: Rain.", hypotheses=("It is wet.",))
    (choice,) = model.choose([prompt], ["yes", "no"])
    assert choice.probabilities == pytest.approx({"yes": expected, "no": 1 - expected}, abs=1e-5)
    assert expit(choice.log_odds["yes"]) == pytest.approx(expected, abs=1e-5)
    rubric = Rubric(0, 4, "", "{text}?", "low", premise="A: {text}", hypothesis="It is {target}.")
    (rating,) = rate(model, rubric, [{"text": "Rain.", "target": "wet"}])
    assert rating.score == pytest.approx(4 * (1 - expected), abs=1e-4)


@pytest.mark.parametrize("obstacle", [None, "it is turned off"])
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.1)])
def test_the_fast_encoder_follows_the_plain_one(folder, monkeypatch, obstacle, dtype, tolerance):
    if obstacle:
        monkeypatch.setattr(deberta, "onednn_obstacle", lambda: obstacle)
    fast, plain = loaded(folder(), dtype=dtype), loaded(folder(), plain_transformers=True)
    assert isinstance(fast.network.deberta.encoder, deberta.FastDeberta)
    assert not isinstance(plain.network.deberta.encoder, deberta.FastDeberta)
    assert fast.record()["dtype"] == dtype
    expected = log_odds(plain)
    assert expected.std() > 0.3
    np.testing.assert_allclose(log_odds(fast), expected, atol=tolerance)


def test_a_transformers_model_is_borrowed_and_left_as_it_was(folder):
    network = tf.AutoModelForSequenceClassification.from_pretrained(folder()).train()
    np.testing.assert_allclose(log_odds(loaded(network)), log_odds(loaded(folder())), atol=1e-4)
    assert network.training


def test_each_pair_is_cached_by_itself_and_counted_by_a_dry_run(folder, tmp_path):
    first = log_odds(loaded(folder(), cache_dir=tmp_path))
    model, rows = loaded(folder(), cache_dir=tmp_path), []
    model.network.classifier.register_forward_hook(lambda *call: rows.extend(call[2]))
    changed = [Prompt("", premise=text, hypotheses=(*STATEMENTS[:2], "New.")) for text in TEXTS]
    np.testing.assert_array_equal(log_odds(model, changed)[:, :2], first[:, :2])
    assert len(rows) == len(TEXTS)
    dry = DryRunModel(model.spec.model_copy(update={"entailment": False}))  # its config tells
    dry.choose(PROMPTS + changed, OPTIONS)
    assert dry.calls == 4 * len(TEXTS)


@pytest.mark.parametrize(("family", "room"), [("deberta-v2", 128), ("roberta", 127)])
def test_a_pair_that_does_not_fit_is_null_and_never_cut(folder, family, room):
    prompts = [Prompt("", premise="a" * (room - n), hypotheses=("b",)) for n in (4, 3)]
    fits, over = loaded(folder(family)).choose(prompts, ["yes", "no"])
    assert (fits.status, over.status, over.option) == ("ok", "too_long", None)


def test_a_text_that_it_cannot_read_is_null_and_shifts_no_other_answer(folder):
    model = loaded(folder())
    expected = model.choose(PROMPTS[:1], OPTIONS)
    model.tokenizer.unk_token = "Ã"  # the first byte of é
    unknown = Prompt("", about=("é é",), premise="é é", hypotheses=STATEMENTS)
    null, *rest = model.choose([unknown, PROMPTS[0]], OPTIONS)
    assert (null.option, null.status, rest) == (None, "unknown_tokens", expected)


def test_a_post_cannot_end_its_own_premise(folder):
    model, seen = loaded(folder()), []
    embeddings = model.network.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, ids, __: seen.append(ids[0]))
    model.choose([Prompt("", premise="a</s>b", hypotheses=("c",))], ["yes", "no"])
    assert (torch.cat(seen) == model.tokenizer.eos_token_id).sum() == 2


def test_what_needs_a_writer_is_refused(folder):
    model = loaded(folder())
    for asked in (model, DryRunModel(model.spec)):
        with pytest.raises(InputError, match="is an entailment model"):
            asked.generate(PROMPTS, Decoding(4))
        with pytest.raises(InputError, match="is an entailment model"):
            asked.choose([Prompt("Is it wet?")], ["yes", "no"])
    with pytest.raises(ValueError, match="3 hypotheses for 2 options"):
        model.choose(PROMPTS, ["yes", "no"])


def test_a_run_that_would_steer_one_is_refused_before_any_job(folder):
    for entry in ({"id": str(folder())}, {"id": "not/downloaded", "entailment": True}):
        settings = load_settings(PRESETS, {"models": {"m": entry}, "empathy": {"models": ["m"]}})
        with pytest.raises(InputError, match=r"empathy\.models: 'm' is an entailment model"):
            check_run(settings, Requirements([], [], []), date(2026, 1, 1))


def test_int8_is_refused(folder):
    with pytest.raises(InputError, match="cannot run in int8"):
        loaded(folder(), dtype="int8")


def test_a_classifier_of_something_else_is_refused(folder):
    with pytest.raises(InputError, match=r"none of its labels \(sad, glad\) is 'entailment'"):
        loaded(folder(labels=("sad", "glad")))
