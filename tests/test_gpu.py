"""Each path on a CUDA GPU, against the same on the CPU. Without such a GPU they are skipped."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as tf
import yaml
from support import PRESETS
from support.forests import SETTINGS, new_model, random_parents, random_tables
from support.tiny_models import RANDOM, build_reader
from support.workflow import copy_checkout, snakemake

import undertone as ut
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.device import best_device
from undertone.models.local.edits import Ablation, Addition
from undertone.models.local.encoders import TokenEncoder
from undertone.models.local.training import ResumePoint
from undertone.papers.empathy import classifier
from undertone.papers.threads.causal.counterfactuals import post_effects
from undertone.papers.threads.embedding import tokenize_texts
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks.weights import load_model, save_model
from undertone.papers.threads.prediction import attributions, predict
from undertone.papers.threads.settings import RunSettings
from undertone.papers.threads.training import loss_for, train, train_variant
from undertone.papers.threads.variants import VARIANTS
from undertone.storage import read_metadata
from undertone.workflow.settings import load_settings

pytestmark = pytest.mark.gpu

DECODERS = ["llama", "qwen2", "gemma2", "mistral", "phi3"]  # the families of the preset `open`
TEXTS = ["I", "I am", "I am so very tired of it all.", "I was there.", "Why not?" * 9]
PROMPTS = [Prompt(text, system="Be kind.") for text in TEXTS]
OPTIONS = ["favor", "against", "qzx", "7"]
VECTOR = np.linspace(-3, 3, 32)
EDITS = [None, Addition(1, VECTOR), Addition(0, -VECTOR), Ablation(np.eye(32)[3])]
GRID = [prompt for prompt in PROMPTS for _ in EDITS], EDITS * len(PROMPTS)
SCHEDULE = SETTINGS.training.model_copy(update={"max_epochs": 2, "threads_per_batch": 4})


@pytest.fixture
def on_both(monkeypatch):
    """Runs a function as on a machine without a GPU, and then with the GPU."""

    def run(work):
        results = []
        for device in ("cpu", "cuda"):
            with monkeypatch.context() as patch:
                if device == "cpu":
                    patch.setenv("CUDA_VISIBLE_DEVICES", "")
                best_device.cache_clear()
                torch.cuda.reset_peak_memory_stats()
                held = torch.cuda.memory_allocated()
                results.append(work())
                assert (torch.cuda.max_memory_allocated() > held) == (device == "cuda")
        return results

    torch.cuda.init()  # CUDA reads the variable once
    return run


@pytest.fixture(scope="module")
def folder(tiny, tmp_path_factory):
    root = tmp_path_factory.mktemp("gpu")
    return lambda family: tiny("t5").id if family == "t5" else build_reader(family, root / family)


def load(folder, dtype="float32", **options):
    return ut.load_model(folder, dtype=dtype, cache_dir=None, batch_size=8, **RANDOM, **options)


def chances(model):
    return np.array([list(c.probabilities.values()) for c in model.choose(PROMPTS, OPTIONS)])


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("family", [*DECODERS, "t5"])
def test_choices_and_greedy_replies(on_both, folder, family, plain):
    def answers():
        model = load(folder(family), plain_transformers=plain)
        return np.log(chances(model)), model.generate(PROMPTS, Decoding(8, keep_cut=True))

    cpu, gpu = on_both(answers)
    np.testing.assert_allclose(gpu[0], cpu[0], atol=5e-3)
    assert gpu[1] == cpu[1]


@pytest.mark.parametrize("family", DECODERS)
def test_activations_and_edited_replies_that_end_at_different_lengths(on_both, folder, family):
    def answers():
        model = load(folder(family))
        model.network.generation_config.eos_token_id = list(range(0, 1500, 7))
        read = model.activations(PROMPTS) + model.activations(PROMPTS, TEXTS)
        return [outputs.layers for outputs in read], model.steer(*GRID, Decoding(12))

    cpu, gpu = on_both(answers)
    np.testing.assert_allclose(gpu[0], cpu[0], atol=5e-3, rtol=1e-3)
    assert gpu[1] == cpu[1]
    assert len({reply.tokens for reply in gpu[1]}) > 2


def test_a_sampled_reply_does_not_depend_on_its_batch(folder):
    model, decoding = load(folder("llama")), Decoding(8, temperature=1.5, keep_cut=True)
    replies = model.generate(PROMPTS, decoding)
    assert replies == [model.generate([prompt], decoding)[0] for prompt in PROMPTS]
    assert replies != model.generate(PROMPTS, Decoding(8, temperature=1.5, sample=1, keep_cut=True))


@pytest.mark.parametrize("family", [*DECODERS, "t5"])
def test_auto_is_bfloat16_and_stays_near_float32(folder, family):
    model = load(folder(family), dtype="auto")
    assert (model.record()["dtype"], model.record()["device"]) == ("bfloat16", "cuda")
    assert np.abs(chances(model) - chances(load(folder(family)))).mean() < 0.05
    if family != "t5":
        assert not any(reply.is_null for reply in model.steer(*GRID, Decoding(8, temperature=1)))


def test_a_direction_steers_the_users_own_model_as_it_does_ours(on_both, folder):
    pairs = pd.DataFrame([(f"{n} please!", f"{n} now?") for n in range(12)], None, ["high", "low"])
    cpu, gpu = on_both(lambda: ut.fit_direction(load(folder("llama")), pairs, layer=1))
    np.testing.assert_allclose(gpu.vector, cpu.vector, atol=1e-4)

    theirs = tf.AutoModelForCausalLM.from_pretrained(folder("llama")).to(best_device())
    prompts = [Prompt(text) for text in TEXTS]
    with gpu.applied(theirs, alpha=4):
        replies = ut.load_model(theirs).generate(prompts, Decoding(8, keep_cut=True))
    steered = ut.steer(load(folder("llama")), TEXTS, gpu, alphas=[4], max_new_tokens=8)
    assert [reply.text for reply in replies] == steered.text.tolist()


def test_an_adapter_is_merged(on_both, folder, tmp_path):
    import peft  # slow to import

    torch.manual_seed(0)
    base = tf.AutoModelForCausalLM.from_pretrained(folder("llama"))
    settings = peft.LoraConfig(r=4, target_modules="all-linear", init_lora_weights=False)
    peft.get_peft_model(base, settings).save_pretrained(tmp_path, save_embedding_layers=False)
    cpu, gpu = on_both(lambda: np.log(chances(load(tmp_path))))
    np.testing.assert_allclose(gpu, cpu, atol=5e-3)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-5), ("auto", 2e-2)])
@pytest.mark.parametrize("family", ["bert", "mpnet", "deberta"])
def test_sentence_embeddings(on_both, folder, family, dtype, tolerance):
    from undertone.models.local.encoders import SentenceEncoder  # slow to import

    spec = Model(name=family, id=str(folder(family)), task="embedding", dtype=dtype)
    cpu, gpu = on_both(lambda: SentenceEncoder(spec, batch_size=2).embed(TEXTS))
    np.testing.assert_allclose(gpu, cpu, atol=tolerance)


def test_the_classifier_learns_resumes_and_scores_alike_on_the_cpu(on_both, tiny, tmp_path):
    levels = np.arange(60) % 3
    replies = ["abc"[level] * (3 + n % 7) for n, level in enumerate(levels)]
    rows = pd.DataFrame({"level": levels, "message": "a post", "reply": replies})
    settings = load_settings(PRESETS, {}).empathy.classifier
    settings = settings.model_copy(update={"learning_rate": 3e-3, "pairs_per_batch": 8})
    torch.manual_seed(0)
    for epochs in (8, 10):
        network = classifier.BiEncoder(TokenEncoder(tiny("roberta")), 12)
        until, resume = settings.model_copy(update={"epochs": epochs}), ResumePoint(tmp_path / "r")
        history = classifier.train(network, rows[:45], rows[45:], until, resume)
    assert (len(history), history.validation_macro_f1.max()) == (10, 1)
    classifier.save_network(network, path := tmp_path / "weights.safetensors")
    cpu, gpu = on_both(
        lambda: classifier.load_network(TokenEncoder(tiny("roberta")), path).probabilities(rows)
    )
    np.testing.assert_allclose(gpu, cpu, atol=1e-5)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_tree_model_trains_to_the_same_losses_and_predictions(on_both, rng, name, monkeypatch):
    # The graph models drop edges at random, and a GPU's generator is not the CPU's.
    monkeypatch.setattr(torch, "rand_like", lambda like: torch.rand(like.shape).to(like))
    tables = random_tables(random_parents(rng, threads=12, size=8), rng)

    def run():
        forest = build_forest(*tables).to(best_device())
        model = new_model(name, dropout=0).to(best_device())
        history = train(model, forest, forest, loss_for(VARIANTS[name], SETTINGS.loss), SCHEDULE)
        return history, predict(model, forest, tables[0].post_id)

    for cpu, gpu in zip(*on_both(run), strict=True):
        pd.testing.assert_frame_equal(gpu, cpu, rtol=1e-3, atol=1e-5)


def test_a_fine_tuned_c3t_repeats_and_has_the_same_effects_on_the_cpu(
    on_both, folder, rng, tmp_path
):
    spec = Model(name="deberta", id=str(folder("deberta")), task="embedding")
    posts, labels, _ = random_tables(random_parents(rng, threads=12, size=8), rng)
    tokens = tokenize_texts(TokenEncoder(spec), labels.sentiment.set_axis(posts.post_id), 12)
    shared = {key: getattr(SETTINGS, key) for key in ("window", "network", "loss")}
    settings = RunSettings(labeller="llm", training=SCHEDULE, encoder_rate=1e-4, **shared)
    given = VARIANTS["c3t"], [posts] * 3, labels.assign(labeller="llm"), tokens, settings
    first, second = (
        train_variant(*given, seed=0, load_encoder=lambda: TokenEncoder(spec)) for _ in range(2)
    )
    torch.testing.assert_close(first.model.state_dict(), second.model.state_dict(), atol=0, rtol=0)
    save_model(first.model, "c3t", path := tmp_path / "weights.safetensors")

    def explain():
        forest = build_forest(posts, labels, tokens).to(best_device())
        model = load_model(path).to(best_device())
        return post_effects(model, forest, posts, 2), attributions(model, forest, posts.post_id)

    for cpu, gpu in zip(*on_both(explain), strict=True):
        pd.testing.assert_frame_equal(gpu, cpu, rtol=1e-3, atol=1e-5)


@pytest.mark.e2e
def test_a_job_that_runs_out_of_memory_is_retried_with_half_the_batch(folder, tmp_path):
    """The model is so wide that 96 padded prompts need several GB, and torch may take one."""
    checkout, wide = copy_checkout(tmp_path), tmp_path / "wide"
    config = tf.AutoConfig.from_pretrained(folder("phi3"), intermediate_size=2**15)
    tf.AutoModelForCausalLM.from_config(config).save_pretrained(wide)
    tf.AutoTokenizer.from_pretrained(folder("phi3")).save_pretrained(wide)
    models = {"wide": {"id": str(wide), "dtype": "float32", **RANDOM}}
    settings = {"models": models, "batch_size": {"scoring": 96}, "plain_transformers": True}
    (checkout / "config.yaml").write_text(yaml.safe_dump(settings))
    share = 1e9 / torch.cuda.mem_get_info()[1]
    with (checkout / "Snakefile").open("a") as snakefile:
        snakefile.write(f'os.environ["PYTORCH_ALLOC_CONF"] = "per_process_memory_fraction:{share}"')
    snakemake(checkout, table := "results/sample/stance/predictors/wide.parquet", "--retries=4")
    used = read_metadata(checkout / table).provenance.models["wide"]
    assert used["device"] == "cuda"
    assert used["batch_size"] in {48, 24, 12, 6}
