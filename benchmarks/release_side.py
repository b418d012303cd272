"""The first release's sweep and rating: `python release_side.py WAY JOB RESULT`, in its folder.

The imports are of that release's library, whose modules had other names.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from undertone.models.decoder import Decoder
from undertone.models.edits import Addition
from undertone.settings import load_settings
from undertone.stance.rating import rate_items

from undertone.models.interface import Decoding, Prompt
from undertone.models.local import LocalModel

way, job = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
settings = load_settings(Path("presets"), {"preset": "laptop", "models": {"it": job["entry"]}})


def sweep(prompts: list[dict[str, str]]) -> list[list[str]]:
    vector, alphas = np.array(job["vector"]), job["alphas"]
    edits = [Addition(job["layer"], a * vector) if a else None for a in alphas for _ in prompts]
    asked = [Prompt(**prompt) for prompt in prompts] * len(alphas)
    replies = model.steer(asked, edits, Decoding(job["tokens"]))
    return np.array([reply.text for reply in replies]).reshape(len(alphas), -1).tolist()


def rating(items: list[dict[str, str]]) -> list[float]:
    return rate_items(model, pd.DataFrame(items)).sici.tolist()


if way == "sweep":
    model, work = Decoder(settings.model("it"), settings.batch_size.generation), sweep
else:
    model, work = LocalModel(settings.model("it"), settings.batch_size.scoring), rating
model.choose([Prompt("Is it warm?")], ["yes", "no"])  # the weights are read from disk
started = time.perf_counter()
answers = work(job["inputs"])
seconds = time.perf_counter() - started
Path(sys.argv[3]).write_text(json.dumps({"answers": answers, "seconds": seconds}))
