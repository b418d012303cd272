"""Fit a vector for each layer as a peer does: `python vectors_side.py PEER JOB RESULT`.

It imports nothing of the project, as it runs in an environment of its own.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

peer, job = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
tokenizer = AutoTokenizer.from_pretrained(job["model"], revision=job["revision"])
model = AutoModelForCausalLM.from_pretrained(
    job["model"], revision=job["revision"], dtype=torch.float32
).eval()
pairs, layers = list(map(tuple, job["pairs"])), job["layers"]
if peer == "repeng":
    np.float64 = np.float64  # it names a type that NumPy 2 removed
    from repeng import ControlVector, DatasetEntry

    entries = [DatasetEntry(*pair) for pair in pairs]
    found = ControlVector.train(model, tokenizer, entries, hidden_layers=layers, batch_size=2)
    vectors = found.directions
else:
    from steering_vectors import train_steering_vector

    vectors = train_steering_vector(model, tokenizer, pairs, layers=layers).layer_activations
Path(sys.argv[3]).write_text(json.dumps({"vectors": [vectors[n].tolist() for n in layers]}))
