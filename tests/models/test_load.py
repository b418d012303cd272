import subprocess
import sys
from copy import deepcopy

import numpy as np
import pytest
import torch
import transformers as tf
from support import PRESETS
from support.provider import KEY, Provider
from support.scripted import Scripted
from support.tiny_models import RANDOM

from undertone.errors import InputError
from undertone.models import catalogue, load
from undertone.models.calls import CallContext
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_entry, load_model
from undertone.models.local import loading
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Addition
from undertone.models.local.layers import find_layers
from undertone.models.local.packing import can_pack
from undertone.models.lookup import catalogue_entry
from undertone.models.usage import BudgetTracker, read_usage_records
from undertone.status import Status
from undertone.workflow.settings import load_settings

PROMPTS = [Prompt("Is it raining?"), Prompt("The kettle is on, and so is the radio.")]
PRICE = {"input": 1000, "output": 0, "date": "2026-01-01"}  # ten cents a call


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEST_KEY", KEY)


@pytest.fixture
def server():
    with Provider("vllm") as server:
        server.entry = {"base_url": server.url, "key_variable": "TEST_KEY", "concurrency": 1}
        yield server


def answers(model):
    chosen = model.choose(PROMPTS, ["yes", "no"])
    written = model.generate(PROMPTS, Decoding(6, keep_cut=True))
    return [round(choice.probabilities["yes"], 3) for choice in chosen], written


def workflow_calls(settings):
    budget = BudgetTracker(settings.usage_dir, "stance", settings.budget)
    return CallContext(settings.cache_dir, budget, settings.calls)


def test_a_folder_gives_a_decoder_and_a_small_model_is_asked_yes_or_no(tiny, monkeypatch):
    model = load_model(tiny("llama").id)
    assert isinstance(model, Decoder)
    assert (model.spec.name, model.spec.rates_by, len(model.layers)) == ("llama", "yes_no", 3)
    assert not isinstance(load_model(tiny("t5").id), Decoder)
    assert load_model(tiny("llama").id, rates_by="scale").spec.rates_by == "scale"
    monkeypatch.setattr(catalogue, "FEWEST_PARAMETERS_FOR_A_SCALE", 1000)
    assert load_model(tiny("llama").id).spec.rates_by == "scale"


@pytest.mark.parametrize("name", ["qwen2.5-7b", "Qwen/Qwen2.5-7B-Instruct"])
def test_a_name_or_its_hub_id_gets_the_workflows_entry(name, tiny, monkeypatch):
    weights = loading.load_weights(tiny("llama"))
    monkeypatch.setattr(loading, "load_weights", lambda spec: weights)
    assert load_model(name).spec == load_settings(PRESETS, {}).model("qwen2.5-7b")


def test_a_model_under_flash_attention_is_not_packed(tiny):
    network = load_model(tiny("llama").id).network
    assert can_pack(network, [[1, 2]])
    network.config._attn_implementation_internal = "flash_attention_2"
    assert not can_pack(network, [[1, 2]])


def test_the_defaults_and_hosted_entries_are_the_workflows():
    settings = load_settings(PRESETS, {"preset": "paper"})
    model = load_model("claude-haiku-5-5")
    assert model.spec == settings.model("claude-haiku-5-5")
    assert (settings.cache_dir.as_posix(), settings.budget) == (load.CACHE_DIR, load.BUDGET)
    assert model.calls.settings == settings.calls


def test_the_workflow_asks_a_model_outside_the_catalogue_as_python_does(tiny):
    name, fields = catalogue_entry(folder := tiny("llama").id)
    sized = {"small": fields | {"billions": 0.5}, "large": fields | {"billions": 7}}
    settings = load_settings(PRESETS, {"models": {name: fields, **sized}})
    in_a_job, in_python = load_entry(settings.model(name)), load_model(folder)
    assert (in_a_job.spec, in_a_job.spec.rates_by) == (in_python.spec, "yes_no")
    assert in_python.batch_size == settings.batch_size.scoring
    assert [settings.model(name).rates_by for name in sized] == ["yes_no", "scale"]


def test_a_new_entry_gets_a_name_that_the_workflow_takes_and_no_other_entry_has(tmp_path):
    (folder := tmp_path / "phi-4").mkdir()
    (folder / "config.json").touch()
    given = ["Qwen/Qwen2.5-0.5B-Instruct", str(folder), "microsoft/phi-4"]
    entries = dict(map(catalogue_entry, given))
    assert list(entries) == ["Qwen--Qwen2.5-0.5B-Instruct", "phi-4-2", "phi-4"]
    settings = load_settings(PRESETS, {"models": entries})
    assert [settings.model(name).id for name in entries] == given
    assert catalogue_entry(str(folder), entries)[0] == "phi-4-2"


def test_a_notebook_and_the_workflow_share_their_calls(tiny, server):
    entries = {"served": {"id": "served", "provider": "vllm", "price": PRICE}}
    entries["local"] = {"id": tiny("llama").id}
    settings = load_settings(PRESETS, {"models": entries, "providers": {"vllm": server.entry}})
    entry = server.entry | {"accepts": settings.providers["vllm"].accepts}
    loaded = {
        "served": load_model("served", provider=entry, price=PRICE),
        "local": load_model(tiny("llama").id),
    }
    for name, model in loaded.items():
        first = model.choose(PROMPTS, ["yes", "no"])
        job = load_entry(settings.model(name), 16, workflow_calls(settings))
        assert job.choose(PROMPTS, ["yes", "no"]) == first
    records = [record for _, record in read_usage_records(settings.usage_dir)]
    assert [(r.calls, r.cached) for r in records] == [(0, 2), (0, 2)]


def test_the_cache_can_be_turned_off(tiny, server, tmp_path):
    answers(load_model(tiny("llama").id, cache_dir=None, **RANDOM))
    model = load_model("served", provider=server.entry, price=PRICE, cache_dir=None)
    for _ in range(2):
        model.choose(PROMPTS, ["yes", "no"])
    assert len(server.bodies) == 4
    assert not list(tmp_path.iterdir())


def test_a_budget_caps_a_loaded_model_over_all_of_its_calls(server):
    model = load_model("served", provider=server.entry, price=PRICE, budget=1)
    with pytest.raises(InputError, match=r"\$1 is used up.*larger `budget`"):  # noqa: PT012
        for number in range(20):
            model.choose([Prompt(f"Is {number} even?")], ["yes", "no"])
    assert 0 < len(server.bodies) < 10
    with pytest.raises(InputError, match="no price"):
        load_model("other", provider=server.entry).choose(PROMPTS, ["yes", "no"])


def test_nulls_stop_a_call_as_in_the_workflow_unless_they_are_allowed(tiny, server):
    long = [Prompt("word " * 60 + str(number)) for number in range(50)]
    with pytest.raises(InputError, match=r"More than 5% .*max_null_share"):
        load_model(tiny("llama").id).choose(long, ["yes", "no"])
    chosen = load_model(tiny("llama").id, max_null_share=1).choose(long, ["yes", "no"])
    assert {choice.status for choice in chosen} == {Status.TOO_LONG}
    model = load_model("served", provider=server.entry, budget=None, max_null_share=0.5)
    server.script = [server.says("Hmm.")] * 10
    assert sum(choice.is_null for choice in model.choose(long[:20], ["yes", "no"])) == 10
    server.script = [server.says("Hmm.")] * 50
    with pytest.raises(InputError, match="max_null_share"):
        model.choose(long, ["up", "down"])
    assert server.script


def test_a_hosted_model_loads_without_torch():
    code = (
        "import sys; from undertone.models.load import load_model; load_model('gpt-6-luna'); "
        "assert not {'torch', 'undertone.workflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("architecture", ["qwen2", "gpt2", "bloom", "t5"])
def test_the_users_own_model_answers_as_ours_and_is_left_as_it_was(architecture, tiny, tmp_path):
    folder = tiny(architecture).id
    auto = tf.AutoModelForSeq2SeqLM if architecture == "t5" else tf.AutoModelForCausalLM
    network = auto.from_pretrained(folder).train()  # so dropout is on
    network.config.use_cache = False  # as a trainer leaves it
    network.get_input_embeddings().eval()
    network.generation_config.update(do_sample=True, temperature=3.0, repetition_penalty=5.0)

    def state():
        modules = [
            (module.training, "forward" in vars(module), len(module._forward_hooks))
            for module in network.modules()
        ]
        return modules, deepcopy(network.generation_config), network.config.to_dict()

    before, theirs = state(), load_model(network, **RANDOM)
    ours = load_model(folder, cache_dir=None, **RANDOM)
    assert answers(theirs) == answers(ours)
    if architecture != "t5":
        edits = [Addition(1, np.ones(32)), None]
        assert theirs.steer(PROMPTS, edits, Decoding(6)) == ours.steer(PROMPTS, edits, Decoding(6))
        for own, other in zip(theirs.activations(PROMPTS), ours.activations(PROMPTS), strict=True):
            np.testing.assert_allclose(own.layers, other.layers, atol=1e-3)
    assert state() == before
    assert not list(tmp_path.iterdir())


def test_edited_weights_are_not_answered_from_the_cache(tiny):
    stored = answers(load_model(tiny("llama").id, **RANDOM))
    network = tf.AutoModelForCausalLM.from_pretrained(tiny("llama").id)
    model = load_model(network, **RANDOM)
    assert answers(model) == stored
    with torch.no_grad():
        network.lm_head.weight.neg_()
    assert answers(model) != stored


def test_a_model_whose_blocks_cannot_be_found_still_rates(tiny):
    network = tf.AutoModelForCausalLM.from_pretrained(tiny("llama").id)
    assert find_layers(network) == list(network.model.layers)
    network.extra = torch.nn.ModuleList([torch.nn.Identity()] * 3)
    model = load_model(network, **RANDOM)
    assert answers(model) == answers(load_model(tiny("llama").id, **RANDOM))
    with pytest.raises(InputError, match=r"model\.layers, extra"):
        model.activations(PROMPTS)
    assert load_model(network, layers="model.layers").layers == list(network.model.layers)


def test_a_loaded_model_comes_back_as_it_is_and_takes_no_options():
    model = Scripted(lambda text: 0.5)
    assert load_model(model) is model
    for option in [{"rates_by": "scale"}, {"cache_dir": None}, {"budget": None}, {"layers": "h"}]:
        with pytest.raises(InputError, match=f"{next(iter(option))} cannot be set"):
            load_model(model, **option)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("smolm2-135m", {}, "Did you mean 'smollm2-135m'"),
        ("Flan-T5-Base", {}, "Did you mean 'flan-t5-base'"),
        ("minilm", {}, "is a model for embedding. Name one for language"),
        ("./absent", {}, "There is no folder"),
        ("", {}, "There is no folder"),
        (".", {}, "holds no model"),
        (None, {}, "and not None"),
        (["phi-4"], {}, "and not a list"),
        ("phi-4", {"rates_by": "digits"}, "rates_by: Input should be 'scale' or 'yes_no'"),
        ("phi-4", {"batch_size": 0}, "batch_size: Input should be greater than 0"),
        ("phi-4", {"batchsize": 4}, "Did you mean batch_size"),
        ("phi-4", {"tokenizer": "mine"}, "tokenizer cannot be set"),
        ("phi-4", {"provider": "vlm"}, "not among the catalogue's"),
        ("gpt-6-luna", {"budget": -1}, "budget: Input should be greater"),
        ("gpt-6-luna", {"batch_size": 4}, "batch_size cannot be set"),
    ],
)
def test_what_cannot_be_loaded_is_refused_before_any_download(model, options, message):
    with pytest.raises(InputError, match=message):
        load_model(model, **options)


def test_a_transformers_model_that_cannot_be_used_is_refused(tiny):
    config = tf.AutoConfig.from_pretrained(tiny("llama").id)
    config.name_or_path = ""
    network = tf.AutoModelForCausalLM.from_config(config)
    with pytest.raises(InputError, match="tokenizer=tokenizer"):
        load_model(network)
    tokenizer = tf.AutoTokenizer.from_pretrained(tiny("llama").id)
    assert load_model(network, tokenizer=tokenizer).record()["id"] == "LlamaForCausalLM"
    with pytest.raises(InputError, match="no language-modelling head"):
        load_model(network.model, tokenizer=tokenizer)
    with pytest.raises(InputError, match="cache_dir, dtype cannot be set"):
        load_model(network, tokenizer=tokenizer, dtype="float16", cache_dir="elsewhere")


@pytest.mark.parametrize("architecture", ["gpt2", "t5"])
def test_weights_that_were_saved_without_their_tokenizer_are_refused(architecture, tiny):
    auto = tf.AutoModelForSeq2SeqLM if architecture == "t5" else tf.AutoModelForCausalLM
    auto.from_pretrained(tiny(architecture).id).save_pretrained("bare")
    for model in ("bare", auto.from_pretrained("bare")):
        with pytest.raises(InputError, match="bare has no tokenizer"):
            load_model(model)
