"""A steering sweep by llama.cpp: `python llama_cpp_sweep.py JOB RESULT`.

A control vector holds for a whole context, so a batch has every prompt at one strength. What the
prompts begin with is read once, and finished replies leave the batch. It is twice as fast with one
KV cache and flash attention as with either turned off. Beside bfloat16, the cache is in float16.
"""

import ctypes
import json
import sys
import time
from itertools import takewhile
from pathlib import Path

import llama_cpp as ll
import numpy as np

job = json.loads(Path(sys.argv[1]).read_text())
prompts, vector = job["prompts"], np.array(job["vector"], np.float32)
columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
own = [len(prompt) - shared + job["tokens"] for prompt in prompts]

ll.llama_backend_init()
model = ll.llama_model_load_from_file(job["gguf"].encode(), ll.llama_model_default_params())
settings = ll.llama_context_default_params()
settings.kv_unified, settings.n_seq_max = True, len(prompts)
settings.n_ctx = settings.n_batch = len(prompts) * (shared + max(own))
settings.n_threads = settings.n_threads_batch = job["threads"]
settings.type_k = settings.type_v = ll.GGML_TYPE_F32 if job["exact"] else ll.GGML_TYPE_F16
settings.flash_attn_type = ll.LLAMA_FLASH_ATTN_TYPE_ENABLED
context = ll.llama_init_from_model(model, settings)
memory, batch = ll.llama_get_memory(context), ll.llama_batch_init(settings.n_batch, 0, 1)
vocabulary = ll.llama_vocab_n_tokens(ll.llama_model_get_vocab(model))


def read(texts: dict[int, list[int]], start: dict[int, int]) -> dict[int, int]:
    """Read each sequence's tokens from its start on, and return its likeliest next token."""
    size, last = 0, {}
    for sequence, tokens in texts.items():
        for position in range(start[sequence], len(tokens)):
            batch.token[size], batch.pos[size] = tokens[position], position
            batch.n_seq_id[size], batch.seq_id[size][0] = 1, sequence
            batch.logits[size], last[sequence] = position == len(tokens) - 1, size
            size += 1
    batch.n_tokens = size
    if ll.llama_decode(context, batch):
        raise RuntimeError("llama.cpp could not read a batch")
    logits = {sequence: ll.llama_get_logits_ith(context, at) for sequence, at in last.items()}
    return {s: int(np.ctypeslib.as_array(row, (vocabulary,)).argmax()) for s, row in logits.items()}


def generate(alpha: float) -> list[list[int]]:
    layer, offsets = job["layer"], np.zeros((job["layer"], len(vector)), np.float32)
    offsets[-1] = alpha * vector  # the first row is for layer 1
    data = offsets.ctypes.data_as(ctypes.POINTER(ctypes.c_float))
    ll.llama_set_adapter_cvec(context, data, offsets.size, len(vector), layer, layer)
    ll.llama_memory_clear(memory, False)
    read({0: prompts[0][:shared]}, {0: 0})
    for sequence in range(1, len(prompts)):
        ll.llama_memory_seq_cp(memory, 0, sequence, -1, -1)
    texts = [list(prompt) for prompt in prompts]
    start = dict.fromkeys(range(len(prompts)), shared)
    for _ in range(job["tokens"]):
        following = read({sequence: texts[sequence] for sequence in start}, start)
        start = {s: len(texts[s]) for s, token in following.items() if token not in job["stops"]}
        for sequence in start:
            texts[sequence].append(following[sequence])
        if not start:
            break
    return [text[len(prompt) :] for text, prompt in zip(texts, prompts, strict=True)]


read({0: prompts[0]}, {0: 0})  # the weights are read from disk
started = time.perf_counter()
replies = list(map(generate, job["alphas"]))
seconds = time.perf_counter() - started
Path(sys.argv[2]).write_text(json.dumps({"answers": replies, "seconds": seconds}))
