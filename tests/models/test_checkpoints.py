"""Checkpoints that are not what they seem, or of a kind that is not supported."""

import json
import logging
import shutil

import numpy as np
import pytest
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from support import PRESETS
from support.tiny_models import RANDOM, SHAPE

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_model
from undertone.models.local.edits import Ablation, Addition
from undertone.models.local.encoders import TokenEncoder
from undertone.workflow.settings import load_settings

ASK = [Prompt("Is it?")]


@pytest.fixture
def copy(tiny, tmp_path):
    return lambda architecture: shutil.copytree(tiny(architecture).id, tmp_path / "m")


def edit_weights(folder, change):
    weights = {name: w.clone() for name, w in load_file(folder / "model.safetensors").items()}
    save_file(change(weights), folder / "model.safetensors", {"format": "pt"})


def edit_config(folder, **fields):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def sentence_encoder(spec):
    from undertone.models.local.encoders import SentenceEncoder  # slow to import

    return SentenceEncoder(spec)


@pytest.mark.parametrize(
    ("architecture", "load"),
    [
        ("llama", lambda spec: load_model(spec.id)),
        ("roberta", TokenEncoder),
        pytest.param("roberta", sentence_encoder, marks=pytest.mark.e2e),
    ],
)
@pytest.mark.parametrize(
    "harm",
    [
        lambda folder: edit_weights(folder, lambda ws: {f"wrapper.{n}": w for n, w in ws.items()}),
        lambda folder: edit_config(folder, num_hidden_layers=4),
        lambda folder: edit_config(folder, intermediate_size=50),
    ],
)
def test_weights_that_would_be_random_are_refused(copy, architecture, load, harm):
    harm(folder := copy(architecture))
    with pytest.raises(InputError, match=r"weights of 'm', such as .* would be random"):
        load(Model(name="m", id=str(folder), task="embedding"))


def test_weights_that_are_left_over_are_reported(copy, caplog):
    edit_config(folder := copy("llama"), num_hidden_layers=2)
    load_model(folder)
    assert "does not use 9 of its weights: model.layers.2." in caplog.text


def test_an_output_layer_of_its_own_is_kept_without_a_warning_or_a_bar(copy, capfd, caplog):
    """So it is with Flan-T5, whose config transformers takes to tie it to the embeddings."""
    head = torch.randn(SHAPE["vocab_size"], 32)
    edit_weights(folder := copy("t5"), lambda weights: weights | {"lm_head.weight": head})
    logger = logging.getLogger("transformers")
    logger.addHandler(caplog.handler)
    try:
        capfd.readouterr()
        assert torch.equal(load_model(folder).network.lm_head.weight, head)
        assert (caplog.text, capfd.readouterr().err) == ("", "")
        tf.AutoModelForSeq2SeqLM.from_pretrained(folder)  # the user's own loading is as it was
        assert "tied weights" in caplog.text
    finally:
        logger.removeHandler(caplog.handler)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"model_type": "mistral3"}, "mistral3, is a multimodal wrapper"),
        ({"model_type": "resnet"}, "resnet, is not a language model"),
        ({"model_type": "bert"}, "is an encoder .* `task: embedding`"),
        ({"model_type": "novel"}, "does not have its architecture, novel. Upgrade"),
        ({"model_type": "novel", "auto_map": {"AutoConfig": "x.Y"}}, "code of its own"),
    ],
)
def test_an_unsupported_model_is_called_so(tmp_path, config, said):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=said) as refusal:
        load_model(tmp_path)
    assert "connection" not in str(refusal.value)


@pytest.mark.e2e
def test_a_model_with_several_residual_streams_rates_but_is_not_steered(copy):
    shape = SHAPE | {"head_dim": 8, "num_kv_shared_layers": 0, "hidden_size_per_layer_input": 8}
    shape |= {"vocab_size_per_layer_input": SHAPE["vocab_size"], "initializer_range": 0.02}
    config = tf.AutoConfig.for_model("gemma3n_text", **shape, activation_sparsity_pattern=[0.0] * 3)
    tf.AutoModelForCausalLM.from_config(config).save_pretrained(folder := copy("llama"))
    model = load_model(folder, cache_dir=None, layers="model.layers", **RANDOM)
    assert model.choose(ASK, ["a", "b"])[0].status == "ok"
    with pytest.raises(InputError, match="not supported for probing or steering"):
        model.steer(ASK, [Addition(1, np.ones(32))], Decoding(2))
    with pytest.raises(InputError, match="not supported for probing or steering"):
        model.activations(ASK)


def test_an_edit_that_does_not_fit_is_refused(tiny):
    model = load_model(tiny("llama").id, cache_dir=None)
    for edit, said in [
        (Addition(1, np.array([3.0])), r"shape \(1,\). Give one of 32"),
        (Addition(1, np.ones((1, 32))), r"shape \(1, 32\)"),
        (Addition(-1, np.ones(32)), "from 0 to 2"),
        (Addition(3, np.ones(32)), "from 0 to 2"),
        (Ablation(np.ones(32)), "Give a unit vector"),
    ]:
        with pytest.raises(InputError, match=said):
            model.steer(ASK, [edit], Decoding(2))


def test_a_pinned_revision_does_not_follow_an_entry_to_another_id():
    def revision(**entry):
        return load_settings(PRESETS, {"models": {"minilm": entry}}).model("minilm").revision

    assert len(revision(dtype="float32")) == 40
    assert revision(id="our/model") is None
    assert revision(id="our/model", revision="v2") == "v2"


def test_a_token_encoder_takes_a_prefix_and_needs_no_pad_token(tiny):
    encoder = TokenEncoder(Model(name="m", id=tiny("llama").id, task="embedding", prefix="q: "))
    batch = encoder.tokenize(["a", "a longer one"], 32)
    assert (
        encoder.tokenizer.decode(batch["input_ids"][0][batch["attention_mask"][0] > 0]) == "<s>q: a"
    )


@pytest.mark.e2e
def test_a_sentence_encoder_does_too_and_normalises_in_float32(copy):
    folder = copy("llama")
    (folder / "chat_template.jinja").unlink()  # with one, the prefix would be a system turn
    spec = Model(name="m", id=str(folder), task="embedding")
    prefixed = sentence_encoder(spec.model_copy(update={"prefix": "q: "})).embed(
        ["a", "a long one"]
    )
    np.testing.assert_allclose(prefixed[0], sentence_encoder(spec).embed(["q: a"])[0], atol=1e-5)
    halved = sentence_encoder(spec.model_copy(update={"dtype": "bfloat16"}))
    np.testing.assert_allclose(np.linalg.norm(halved.embed(list("abcdef")), axis=1), 1, atol=1e-6)
