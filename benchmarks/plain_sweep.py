"""A steering sweep by `steering-vectors`: `python plain_sweep.py JOB RESULT`.

It imports nothing of the project, as the peer runs it in an environment of its own.
"""

import json
import sys
import time
from pathlib import Path

import torch
from steering_vectors import SteeringVector
from transformers import AutoModelForCausalLM, AutoTokenizer

job = json.loads(Path(sys.argv[1]).read_text())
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


def with_the_peer(alpha: float) -> list[str]:
    """It takes one strength at a time, so a batch holds every prompt."""
    with SteeringVector({job["layer"]: vector}).apply(model, multiplier=alpha):
        return generate(job["texts"])


with torch.inference_mode():
    model(torch.tensor([[1]]))  # the weights are read from disk
    started = time.perf_counter()
    replies = list(map(with_the_peer, job["alphas"]))
    seconds = time.perf_counter() - started
Path(sys.argv[2]).write_text(json.dumps({"answers": replies, "seconds": seconds}))
