"""A steering sweep as it is written without Undertone: `python plain_sweep.py WAY JOB RESULT`.

It imports nothing of the project, as the peer runs it in an environment of its own.
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

way, job = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
tokenizer = AutoTokenizer.from_pretrained(job["model"], padding_side="left")
model = AutoModelForCausalLM.from_pretrained(job["model"], dtype=torch.float32).eval()
vector = torch.tensor(job["vector"])


def generate(texts: list[str]) -> list[str]:
    batch = tokenizer(texts, padding=True, add_special_tokens=False, return_tensors="pt")
    output = model.generate(**batch, max_new_tokens=job["tokens"], do_sample=False)
    replies = tokenizer.batch_decode(
        output[:, batch.input_ids.shape[1] :], skip_special_tokens=True
    )
    return [reply.strip() for reply in replies]


def one_at_a_time(alpha: float) -> list[str]:
    layer = model.model.layers[job["layer"]]
    with layer.register_forward_hook(lambda _, inputs, output: output + alpha * vector):
        return [generate([text])[0] for text in job["texts"]]


def with_the_peer(alpha: float) -> list[str]:
    """It takes one strength at a time, so a batch holds every prompt."""
    from steering_vectors import SteeringVector

    with SteeringVector({job["layer"]: vector}).apply(model, multiplier=alpha):
        return generate(job["texts"])


with torch.inference_mode():
    model(torch.tensor([[1]]))  # the weights are read from disk
    started = time.perf_counter()
    replies = list(map({"single": one_at_a_time, "peer": with_the_peer}[way], job["alphas"]))
    seconds = time.perf_counter() - started
Path(sys.argv[3]).write_text(json.dumps({"answers": replies, "seconds": seconds}))
