"""The steering sweep, beside llama.cpp in the same precision, and `steering-vectors`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks import llama_cpp
from benchmarks.ratio import SETTINGS, Ratio, in_precision, sweep_prompts, timed
from benchmarks.sides import peer_python, run_side
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding
from undertone.models.local.decoder import Decoder
from undertone.models.local.decoding import stop_tokens
from undertone.models.local.edits import Addition
from undertone.models.local.precision import cpu_has_bfloat16

PROMPTS, TOKENS, LAYER = 50, 64, 15  # the middle layer: a later one would share more
MODEL, ALPHAS = "smollm2-135m", [-8, -4, -2, 0, 2, 4, 8]
WORK = f"the steering sweep: {PROMPTS} prompts, {len(ALPHAS)} strengths, {TOKENS} tokens"
LEAST_EQUAL = 0.98  # of the replies. Rounding can flip a near tie, and all that follows it
FIRST_CHARACTERS, LEAST_ALIKE = 10, 0.8  # bfloat16 flips many, so only the start is compared


def measure() -> Iterator[Ratio]:
    for dtype in ["float32", "bfloat16"] if cpu_has_bfloat16() else ["float32"]:
        yield from _compare(in_precision(MODEL, dtype))


def _compare(model: Model) -> Iterator[Ratio]:
    decoder, prompts = Decoder(model, SETTINGS.batch_size.generation), sweep_prompts(PROMPTS)
    states = np.stack([reading.layers[LAYER] for reading in decoder.activations(prompts)])
    unit = np.linalg.svd(states - states.mean(axis=0), full_matrices=False).Vh[0]
    vector = (states @ unit).std() * unit
    edits = [Addition(LAYER, a * vector) if a else None for a in ALPHAS for _ in prompts]
    replies, seconds = timed(partial(decoder.steer, prompts * len(ALPHAS), edits, Decoding(TOKENS)))
    ours = np.array([reply.text for reply in replies]).reshape(len(ALPHAS), PROMPTS)
    work = f"{WORK}, in {model.dtype} ({seconds:.0f} s)"
    job = {"vector": vector.tolist(), "alphas": ALPHAS, "layer": LAYER, "tokens": TOKENS}
    job["exact"] = model.dtype == "float32"

    theirs = _by_llama_cpp(decoder, list(map(decoder.chat.encode, prompts)), job)
    yield Ratio(work, "llama.cpp, batched", _checked(theirs, ours, job["exact"]) / seconds, 2)
    if job["exact"]:
        peer = peer_python("steering-vectors", "steering-vectors==0.12.2")
        job |= {"model": model.id, "texts": list(map(decoder.chat.text, prompts))}
        theirs = run_side("plain_sweep.py", job, peer)
        yield Ratio(work, "steering-vectors, batched", _checked(theirs, ours, True) / seconds, 2)


def _by_llama_cpp(decoder: Decoder, prompts: list[Any], job: dict[str, Any]) -> dict[str, Any]:
    python, environment = llama_cpp.build()
    inputs = {"gguf": str(llama_cpp.gguf(python, decoder.spec)), "prompts": prompts}
    inputs |= {"stops": [*decoder.chat.stops | stop_tokens(decoder.network)]}
    inputs |= {"threads": torch.get_num_threads()}
    found = run_side("llama_cpp_sweep.py", job | inputs, python, env=environment)
    read = partial(decoder.tokenizer.batch_decode, skip_special_tokens=True)
    return found | {"answers": [[text.strip() for text in read(row)] for row in found["answers"]]}


def _checked(theirs: dict[str, Any], ours: np.ndarray, exact: bool) -> float:
    """Return a baseline's seconds, if it gave our replies, or in bfloat16 began as they do."""
    kind = str if exact else f"U{FIRST_CHARACTERS}"
    equal = np.array(theirs["answers"]).astype(kind) == ours.astype(kind)
    print(f"{theirs['seconds']:.1f} s; {equal.sum()} of {equal.size} replies agree with ours.")
    if equal.mean() < (LEAST_EQUAL if exact else LEAST_ALIKE):
        raise AssertionError("the two sides do not give the same replies")
    return theirs["seconds"]
