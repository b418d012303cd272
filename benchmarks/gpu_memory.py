"""The peak GPU memory of each kind of job, against what the job asks of a scheduler.

The models have the real architectures and random weights. Each job is held to the memory that it
asks for, and so fails if that is too little. It needs a CUDA GPU of 80 GB.
"""

import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from benchmarks.random_models import (
    DECODERS,
    OPEN,
    WORDS,
    random_network,
    require_gpu,
    save_random,
    word_tokenizer,
)
from benchmarks.ratio import Ratio
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation
from undertone.models.local.encoders import SentenceEncoder, TokenEncoder
from undertone.models.local.loading import borrow_weights
from undertone.papers.empathy.classifier import BiEncoder, train
from undertone.papers.stance.methods.desk import TEMPERATURE
from undertone.papers.threads.causal.simulator import simulate
from undertone.papers.threads.embedding import tokenize_texts
from undertone.papers.threads.settings import RunSettings
from undertone.papers.threads.training import train_variant
from undertone.papers.threads.variants import VARIANTS
from undertone.workflow.resources import PROMPT_TOKENS, Needs

SHORT, LONG = 300, 2000  # tokens of a prompt: a rubric with its item, and one with examples
MEAN_REPLY = 150  # tokens. Replies end at random, so that new prompts join a full batch
CUDA_GB = 1.0  # an allowance for what CUDA takes for a process, outside torch's allocator
Job = tuple[str, float, Callable[[], object]]  # its name, the GB that it is given, and its work


def measure() -> Iterator[Ratio]:
    card = require_gpu()
    with tempfile.TemporaryDirectory() as folder:
        for name in DECODERS:
            yield from map(partial(_within, card), _decoder_jobs(name, Path(folder)))
        yield from map(partial(_within, card), _encoder_jobs(Path(folder)))


def _decoder_jobs(name: str, folder: Path) -> Iterator[Job]:
    network, rows = random_network(name), OPEN.batch_size.scoring
    network.generation_config.eos_token_id = list(range(1, network.config.vocab_size, MEAN_REPLY))
    network.config.save_pretrained(folder / name)  # `Needs` sizes the KV cache by it
    spec = OPEN.model(name).model_copy(update={"id": str(folder / name), "min_option_mass": 0})
    weights = borrow_weights(spec, network, word_tokenizer(name))
    model, asked = Decoder(spec, rows, weights=weights), Needs(spec, "scoring", OPEN.gpu_memory)
    short, long = (list(map(Prompt, _texts(rows, length))) for length in (SHORT, LONG))
    notes = OPEN.stance.interventions.notes
    sampled = Decoding(notes.max_new_tokens, TEMPERATURE)
    span = OPEN.steering_search.span_of(len(model.layers))
    offsets = dict.fromkeys(span, np.zeros(network.config.hidden_size))
    asking = list(map(Prompt, _texts(rows, 40))), _texts(rows, 45), [1] * rows
    for job, work in {
        "training a vector": partial(model.gradient, *asking, offsets, [40] * rows),
        f"choosing after {SHORT} tokens": partial(model.choose, short, ["yes", "no"]),
        f"choosing after {LONG} tokens": partial(model.choose, long, ["yes", "no"]),
        f"activations of {SHORT} tokens": partial(model.activations, short),
        f"sampling after {SHORT} tokens": partial(model.generate, short, sampled),
    }.items():
        yield f"{name}, {job}", asked.working_gb, work
    if name in OPEN.empathy.models:
        rows, cap = OPEN.batch_size.generation, OPEN.empathy.ablation.max_new_tokens
        asked = Needs(spec, "generation", OPEN.gpu_memory, rows, cap)
        prompts = list(map(Prompt, _texts(rows, PROMPT_TOKENS)))
        edits = [Ablation(np.eye(1, network.config.hidden_size)[0])] * rows
        work = partial(Decoder(spec, rows, weights=weights).steer, prompts, edits, Decoding(cap))
        yield f"{name}, ablating all at once", torch.cuda.mem_get_info()[1] / 1e9, work
        yield f"{name}, ablating as many as fit", asked.working_gb, work


def _encoder_jobs(folder: Path) -> Iterator[Job]:
    for name, kind, work in [
        (OPEN.empathy.change_encoder, "embedding", _embed),
        (OPEN.empathy.classifier.encoder, "fine_tuning", _train_classifier),
        (OPEN.threads.encoder, "fine_tuning", _train_c3t),
    ]:
        spec = OPEN.model(name).model_copy(update={"id": save_random(name, folder)})
        asked = Needs(spec, kind, OPEN.gpu_memory).working_gb
        yield f"{name}, {kind.replace('_', '-')}", asked, partial(work, spec)


def _embed(spec: Model) -> None:
    rows = OPEN.batch_size.embedding
    SentenceEncoder(spec, rows).embed(_texts(rows, 384))  # MPNet's own limit


def _train_classifier(spec: Model) -> None:
    settings = OPEN.empathy.classifier.model_copy(update={"epochs": 2})
    texts = _texts(3 * settings.pairs_per_batch, 2 * settings.max_tokens)
    rows = pd.DataFrame({"message": texts, "reply": texts, "level": np.arange(len(texts)) % 3})
    train(BiEncoder(TokenEncoder(spec), settings.max_tokens), rows, rows, settings)


def _train_c3t(spec: Model) -> None:
    """One batch has about 1,000 posts, all of the greatest length."""
    study, threads, cap = OPEN.threads, 84, OPEN.threads.fine_tuning.max_tokens
    world = simulate(threads, study.window, 1, False, np.random.default_rng(0))
    encoder = TokenEncoder(spec, OPEN.batch_size.fine_tuning)
    texts = pd.Series(_texts(len(world.posts), 2 * cap), world.posts.post_id)
    settings = RunSettings(
        labeller="llm",
        training=study.training.model_copy(update={"max_epochs": 2, "threads_per_batch": threads}),
        encoder_rate=study.fine_tuning.learning_rate,
        **{key: getattr(study, key) for key in ("window", "network", "loss")},
    )
    tables = world.labels.assign(labeller="llm"), tokenize_texts(encoder, texts, cap)
    train_variant(
        VARIANTS["c3t"], [world.posts] * 3, *tables, settings, seed=0, load_encoder=lambda: encoder
    )


def _texts(count: int, tokens: int) -> list[str]:
    """Texts that begin differently, and have `tokens` tokens with the chat template's five."""
    return list(map("".join, np.random.default_rng(0).choice(WORDS, (count, tokens - 5))))


def _within(card: str, job: Job) -> Ratio:
    """Let torch have no more than it would get of a GPU of the job's size."""
    name, gigabytes, work = job
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    total = torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction((gigabytes - CUDA_GB) * 1e9 / total)
    work()
    torch.cuda.set_per_process_memory_fraction(1.0)
    peak = torch.cuda.max_memory_allocated() / 1e9 + CUDA_GB
    print(f"{name}: {peak:.1f} GB at the peak, of {gigabytes:.1f}.")
    return Ratio(
        f"the memory that is given to {name}", f"its peak on an {card}", gigabytes / peak, 1
    )
