"""LoRA adapters, against peft's own model and against the merged one."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import peft
import pytest
import torch
import transformers as tf
from support import ROOT
from support.tiny_models import RANDOM

import undertone as ut
from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.config import read_config
from undertone.models.interface import Decoding, Prompt
from undertone.models.local import hub
from undertone.workflow.reruns import records
from undertone.workflow.reruns.parameters import model_parameter

ASK = [Prompt("Is it raining?")]
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def adapt(base, folder, targets="all-linear", scale=0.3):
    torch.manual_seed(0)
    network = tf.AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    adapted = peft.get_peft_model(network, peft.LoraConfig(r=4, target_modules=targets))
    for name, weight in adapted.named_parameters():
        if "lora_" in name:
            torch.nn.init.normal_(weight, std=scale)
    adapted.save_pretrained(folder, save_embedding_layers=False)
    return adapted.eval()


def edit_config(folder, **fields):
    path = folder / "adapter_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.fixture(scope="module")
def saved(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    return folder, adapt(tiny("llama").id, folder)


@pytest.fixture
def adapter(saved, tmp_path):
    return shutil.copytree(saved[0], tmp_path / "adapter")


def test_an_adapter_is_rounded_to_bfloat16_only_if_asked_and_with_a_warning(
    saved, monkeypatch, caplog
):
    monkeypatch.setenv("UNDERTONE_CPU_DTYPE", "bfloat16")
    assert ut.load_model(saved[0], cache_dir=None).record()["dtype"] == "float32"
    assert "rounding" not in caplog.text
    assert ut.load_model(saved[0], dtype="bfloat16", cache_dir=None).record()["dtype"] == "bfloat16"
    assert "rounding can undo much of the adapter" in caplog.text


def test_a_folder_and_a_peft_model_give_the_adapted_answers(saved, tiny):
    def answers(model):
        model = ut.load_model(model, cache_dir=None, **RANDOM)
        chance = model.choose(ASK, ["a", "b"])[0].probabilities["a"]
        return chance, model.generate(ASK, Decoding(4, keep_cut=True))

    chance, replies = answers(saved[0])
    assert (pytest.approx(chance, abs=1e-4), replies) == answers(saved[1])
    assert pytest.approx(chance, abs=1e-2) != answers(tiny("llama").id)[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_adapter_on_a_tied_output_layer_leaves_the_embeddings_alone(tiny, tmp_path):
    adapted, ids = adapt(tiny("gpt2").id, tmp_path, ["lm_head"]), torch.tensor([[5, 6, 7]])
    merged = ut.load_model(tmp_path, cache_dir=None).network
    torch.testing.assert_close(merged(ids).logits, adapted(ids).logits, atol=1e-4, rtol=1e-4)


def test_a_change_to_the_adapter_or_its_base_misses_the_cache_and_reruns(adapter, tiny, tmp_path):
    base = shutil.copytree(tiny("llama").id, tmp_path / "base")
    edit_config(adapter, base_model_name_or_path=str(base))
    folders, parameters = set(), set()
    for changed in (tmp_path, adapter / "adapter_model.safetensors", base / "model.safetensors"):
        os.utime(changed, (1, 1))
        records._folder_hash.cache_clear()
        model = ut.load_model(adapter, cache_dir=tmp_path)
        folders.add(model.caller.cache.folder)
        parameters.add(str(model_parameter(model.spec)))
    assert len(folders) == len(parameters) == 3
    assert model.record()["base"] == str(base)
    assert read_config(model.spec)["model_type"] == "llama"


def test_the_workflow_fetches_the_base_from_the_hub(adapter, tmp_path, monkeypatch):
    spec, fetched = Model(name="m", id=str(adapter)), []
    assert not hub.is_on_hub(spec)
    edit_config(adapter, base_model_name_or_path="our/base", revision="v2")
    assert hub.is_on_hub(spec)
    assert hub.sources(spec) == {"id": "our/base", "revision": "v2", "base": None}

    def snapshot(name, revision, allow_patterns, **_):
        fetched.append((name, revision))
        folder = tmp_path / f"models--{name.replace('/', '--')}" / "snapshots" / revision
        folder.mkdir(parents=True, exist_ok=True)
        for pattern in allow_patterns:
            for path in adapter.glob(pattern) if name == "our/adapter" else []:
                shutil.copy(path, folder)
        if name == "our/base":
            (folder / "model.safetensors").touch()
        return folder

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    hub.download(spec)
    hub.download(Model(name="m", id="our/adapter", revision="c" * 40))
    assert fetched == [("our/base", "v2"), ("our/adapter", "c" * 40), ("our/base", "v2")]


def test_a_base_that_has_moved_is_named_by_the_entry(adapter, tiny):
    edit_config(adapter, base_model_name_or_path="/scratch/gone/model")
    assert "models.m.base" in hub.obstacle(Model(name="m", id=str(adapter)))
    with pytest.raises(InputError, match=r"/scratch/gone/model, cannot be found. Set .*\.base"):
        ut.load_model(adapter)
    assert ut.load_model(adapter, base=tiny("llama").id).record()["base"] == tiny("llama").id
    with pytest.raises(InputError, match="does not fit its base model"):
        ut.load_model(adapter, base=tiny("gpt2").id)
    with pytest.raises(InputError, match=r"has no adapter_config\.json"):
        ut.load_model(tiny("llama").id, base=tiny("gpt2").id)


def test_an_adapter_that_would_not_load_whole_or_could_count_twice_is_refused(adapter, tiny):
    edit_config(adapter, target_modules=["q_proj"])
    with pytest.raises(InputError, match="does not fit its base model"):
        ut.load_model(adapter)
    about = {"peft_type": "PROMPT_TUNING", "base_model_name_or_path": tiny("llama").id}
    (adapter / "adapter_config.json").write_text(json.dumps(about))
    with pytest.raises(InputError, match="no plain LoRA"):
        ut.load_model(adapter)
    shutil.copytree(tiny("llama").id, adapter, dirs_exist_ok=True)
    with pytest.raises(InputError, match="both a whole model and an adapter"):
        ut.load_model(adapter)


@pytest.mark.slow
def test_an_adapter_on_a_real_model_is_probed_and_steered_as_the_merged_model(tmp_path):
    adapted = adapt(SMOLLM2, tmp_path / "adapter", scale=0.04)
    texts = pd.read_csv(ROOT / "examples" / "politeness.csv")

    def results(model):
        model = ut.load_model(model, cache_dir=None)
        direction = ut.fit_direction(model, texts, layer=15)
        replies = ut.steer(model, ["What should I cook?", "Hello"], direction, max_new_tokens=16)
        return ut.probe(model, texts), direction.vector, replies

    ours, unmerged = results(tmp_path / "adapter"), results(adapted)
    adapted.merge_and_unload().save_pretrained(tmp_path / "merged")
    tf.AutoTokenizer.from_pretrained(SMOLLM2).save_pretrained(tmp_path / "merged")
    for theirs in (results(tmp_path / "merged"), unmerged):
        pd.testing.assert_frame_equal(ours[0], theirs[0], atol=1e-3)
        np.testing.assert_allclose(ours[1], theirs[1], atol=1e-4)
        pd.testing.assert_frame_equal(ours[2], theirs[2])
    _, vector, replies = results(SMOLLM2)
    assert vector @ ours[1] < 0.99
    assert replies.text.tolist() != ours[2].text.tolist()
    assert ours[2].text.nunique() == 4
