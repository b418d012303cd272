"""The steering sweep and the rating on a GPU, against plain transformers.

The models have the real architectures and random weights. It needs a CUDA GPU of 40 GB or more,
and 19 GB in the temporary folder.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from benchmarks.random_models import DECODERS, OPEN, SHAPES, require_gpu, save_random
from benchmarks.ratio import Ratio, sweep_prompts
from undertone.resources import load_prompts

MODELS = ["qwen2.5-7b", "llama-3.1-8b", "gemma-2-9b", "flan-t5-large"]
PLAIN = "transformers, in padded batches"
PROMPTS = 50
FIRST_WORDS = 2  # of a reply, which are compared


def measure() -> Iterator[Ratio]:
    card = require_gpu()
    for name in MODELS:
        with tempfile.TemporaryDirectory() as folder:
            (job := Path(folder, "job.json")).write_text(json.dumps(_prepare(name, Path(folder))))
            ours, plain = _side("gpu_side", job), _side("gpu_plain", job)
        for work, (answers, seconds) in ours.items():
            theirs, their_seconds = plain[work]
            _check_alike(answers, theirs)
            yield Ratio(f"{work} by {name}, on an {card}", PLAIN, their_seconds / seconds)


def _prepare(name: str, folder: Path) -> dict[str, Any]:
    """Write the model, and set the work: the paper's sweep, and the sample's items."""
    prompts = [(prompt.user, prompt.system) for prompt in sweep_prompts(PROMPTS)]
    items = pd.concat(map(pd.read_csv, sorted(Path("sample/source/semeval").glob("*.csv"))))
    items = items.rename(columns={"Tweet": "text", "Target": "target"})[["text", "target"]]
    rubrics = load_prompts("annotation/sici/rubric.yaml").values()
    texts = [*items.text, *items.target, *(part for p in prompts for part in p if part)]
    texts += [rubric[way] for rubric in rubrics for way in ("scale", "yes_no")]
    entry = {"name": name, "id": save_random(name, folder, texts), "min_option_mass": 0}
    torch.cuda.empty_cache()
    rating = {
        "items": items.assign(item_id=range(len(items))).to_dict("records"),
        "scoring_rows": OPEN.batch_size.scoring,
    }
    if name not in DECODERS:
        return rating | {"model": entry | {"rates_by": "yes_no", "encoder_decoder": True}}
    return rating | {
        "model": entry | {"rates_by": "scale"},
        "prompts": prompts,
        "alphas": OPEN.empathy.steering.alphas,
        "tokens": OPEN.empathy.steering.max_new_tokens,
        "layer": SHAPES[name]["num_hidden_layers"] // 2,
        "vector": np.random.default_rng(0).normal(size=SHAPES[name]["hidden_size"]).tolist(),
        "generation_rows": OPEN.batch_size.generation,
    }


def _side(module: str, job: Path) -> dict[str, tuple[list[Any], float]]:
    """Each work's answers and seconds, from a process of its own."""
    result = job.with_name("result.json")
    command = [sys.executable, "-m", f"benchmarks.{module}", job, result]
    subprocess.check_call(command)
    return json.loads(result.read_text())


def _check_alike(ours: list[Any], theirs: list[Any]) -> None:
    """Random weights leave many near ties, which bfloat16 breaks differently in each batch.

    So the two sides must be far closer than they are once one side's rows are shuffled.
    tests/test_gpu.py holds the fast paths to equality, in float32.
    """

    def distance(rows: list[Any]) -> float:
        if not isinstance(ours[0], str):
            return float(np.abs(np.subtract(ours, rows)).mean())
        pairs = zip(ours, rows, strict=True)
        return float(
            np.mean([a.split()[:FIRST_WORDS] != b.split()[:FIRST_WORDS] for a, b in pairs])
        )

    order = np.random.default_rng(0).permutation(len(theirs))
    apart, by_chance = distance(theirs), distance([theirs[row] for row in order])
    print(f"The sides' answers are {apart:.3f} apart, and {by_chance:.3f} once shuffled.")
    if not apart < by_chance / 2:
        raise AssertionError("the two sides do not give the same answers")
