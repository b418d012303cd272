"""The steering sweep, against other ways to run it, the first release, and the machine's peak."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks import llama_cpp
from benchmarks.ratio import SETTINGS, Ratio, in_precision, sweep_prompts, timed
from benchmarks.release import BASELINE, entry_of
from benchmarks.sides import peer_python, run_release, run_side
from undertone.models.interface import Decoding
from undertone.models.local.decoder import Decoder
from undertone.models.local.decoding import stop_tokens
from undertone.models.local.edits import Addition
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.precision import cpu_has_bfloat16

PROMPTS, TOKENS, LAYER = 50, 64, 15  # the middle layer: a later one would share more
MODEL, ALPHAS = in_precision("smollm2-135m", "float32"), [-8, -4, -2, 0, 2, 4, 8]
WORK = f"the steering sweep: {PROMPTS} prompts, {len(ALPHAS)} strengths, {TOKENS} tokens"
LEAST_EQUAL = 0.98  # of the replies. Rounding can flip a near tie, and all that follows it


def measure() -> Iterator[Ratio]:
    peer = peer_python("steering-vectors", "steering-vectors==0.12.2")
    llama_python, llama_environment = llama_cpp.build()
    gguf = llama_cpp.float32_gguf(llama_python, MODEL)
    decoder = Decoder(MODEL, SETTINGS.batch_size.generation)
    prompts = sweep_prompts(PROMPTS)
    states = np.stack([reading.layers[LAYER] for reading in decoder.activations(prompts)])
    unit = np.linalg.svd(states - states.mean(axis=0), full_matrices=False).Vh[0]
    vector = (states @ unit).std() * unit
    edits = [Addition(LAYER, a * vector) if a else None for a in ALPHAS for _ in prompts]

    def sweep(model: Decoder) -> np.ndarray:
        replies = model.steer(prompts * len(ALPHAS), edits, Decoding(TOKENS))
        return np.array([reply.text for reply in replies]).reshape(len(ALPHAS), PROMPTS)

    with ExitStack() as hooks:
        products = _count_products(decoder.network, hooks)
        ours, seconds = timed(partial(sweep, decoder))
    print(f"The sweep took {seconds:.1f} s, {products['seconds']:.1f} s of it in linear layers.")
    yield Ratio(WORK, "the peak of matrix products", products["operations"] / seconds / _peak())

    job = {"vector": vector.tolist(), "alphas": ALPHAS, "layer": LAYER, "tokens": TOKENS}
    inputs = {"entry": entry_of(MODEL), "inputs": list(map(asdict, prompts))}
    released = _checked(BASELINE, run_release("sweep", job | inputs), ours)
    # Ours runs before and after, so that a machine whose speed drifts favours neither.
    seconds = (seconds + timed(partial(sweep, decoder))[1]) / 2
    print(f"Our two sweeps took {seconds:.1f} s on average.")
    yield Ratio(WORK, BASELINE, released / seconds, 1.6)
    if cpu_has_bfloat16():  # rounding changes greedy text, so `precision` checks its answers
        reduced = Decoder(in_precision(MODEL.name, "bfloat16"), decoder.batch_size)
        ratio = released / timed(partial(sweep, reduced))[1]
        yield Ratio(f"{WORK}, in bfloat16", BASELINE, ratio, 1.6)

    inputs = {"gguf": str(gguf), "prompts": list(map(decoder.chat.encode, prompts))}
    inputs |= {"stops": [*decoder.chat.stops | stop_tokens(decoder.network)]}
    inputs |= {"threads": torch.get_num_threads()}
    theirs = run_side("llama_cpp_sweep.py", job | inputs, llama_python, env=llama_environment)
    read = partial(decoder.tokenizer.batch_decode, skip_special_tokens=True)
    theirs["answers"] = [[text.strip() for text in read(row)] for row in theirs["answers"]]
    name = "llama.cpp, batched, in float32"
    yield Ratio(WORK, name, _checked(name, theirs, ours) / seconds, 1.5)

    job, texts = job | {"model": MODEL.id}, list(map(decoder.chat.text, prompts))
    name = "steering-vectors, batched"
    theirs = run_side("plain_sweep.py peer", job | {"texts": texts}, peer)
    yield Ratio(WORK, name, _checked(name, theirs, ours) / seconds, 1.5)
    name = "one call at a time, timed on a tenth"
    theirs = run_side("plain_sweep.py single", job | {"texts": texts[::10]})
    yield Ratio(WORK, name, 10 * _checked(name, theirs, ours[:, ::10]) / seconds, 15)


def _count_products(network: torch.nn.Module, hooks: ExitStack) -> Counter[str]:
    """Add up the operations and the seconds of the linear layers, until the hooks are removed."""
    sums: Counter[str] = Counter()

    def before(*_: Any) -> None:
        sums["seconds"] -= time.perf_counter()

    def after(layer: Any, inputs: Any, output: torch.Tensor) -> None:
        sums["seconds"] += time.perf_counter()
        sums["operations"] += 2 * output.numel() * layer.in_features

    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear):
            hooks.enter_context(layer.register_forward_pre_hook(before))
            hooks.enter_context(layer.register_forward_hook(after))
    return sums


@torch.inference_mode()
def _peak() -> float:
    """Operations a second in the best of several large products, by either kernel."""
    plain, tuned, rows = (
        torch.nn.Linear(2048, 2048),
        torch.nn.Linear(2048, 2048),
        torch.ones(2048, 2048),
    )
    use_fast_kernels(tuned)
    return 2 * 2048**3 / min(timed(partial(layer, rows))[1] for layer in [plain, tuned] * 8)


def _checked(name: str, theirs: dict[str, Any], ours: np.ndarray) -> float:
    """Return a baseline's seconds, if it gave our replies."""
    equal = np.array(theirs["answers"]) == ours
    print(f"{name}: {theirs['seconds']:.1f} s; {equal.sum()} of {equal.size} replies equal ours.")
    if equal.mean() < LEAST_EQUAL:
        raise AssertionError("the two sides do not give the same replies")
    return theirs["seconds"]
