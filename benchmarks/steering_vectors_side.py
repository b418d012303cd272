"""Train a vector as `steering-vectors` does: `python steering_vectors_side.py JOB RESULT`.

It imports nothing of the project, as it runs in an environment of its own.
"""

import json
import sys
from pathlib import Path

import torch
from steering_vectors import train_steering_vector
from transformers import AutoModelForCausalLM, AutoTokenizer

job = json.loads(Path(sys.argv[1]).read_text())
tokenizer = AutoTokenizer.from_pretrained(job["model"], revision=job["revision"])
model = AutoModelForCausalLM.from_pretrained(
    job["model"], revision=job["revision"], dtype=torch.float32
).eval()
pairs = list(map(tuple, job["pairs"]))
vector = train_steering_vector(model, tokenizer, pairs, layers=[job["layer"]])
found = vector.layer_activations[job["layer"]].tolist()
Path(sys.argv[2]).write_text(json.dumps({"vector": found}))
