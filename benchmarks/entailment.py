"""Labelling by a definition, against transformers' zero-shot pipeline. It needs UNDERTONE_DATA.

Both sides run on one thread, and are timed in CPU time. The pipeline gets its texts sorted by
length, and the batch size that was fastest on a part of them.
"""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers as tf

import undertone as ut
from benchmarks.ratio import SETTINGS, Ratio
from undertone.models.local.precision import cpu_has_bfloat16
from undertone.papers.stance.corpora import read_semeval

MODEL = SETTINGS.model("deberta-v3-base-nli")
DEFINITION = "The author is upset."
BATCH_SIZES = (1, 4, 8, 16, 32)
TARGET, LEAST_SAME = 3, 0.99


def measure() -> Iterator[Ratio]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        for kind, texts in _texts().items():
            yield from _compare(f"{len(texts)} {kind}", texts)
    finally:
        torch.set_num_threads(threads)


def _texts() -> dict[str, list[str]]:
    if "UNDERTONE_DATA" not in os.environ:
        raise SystemExit("Set UNDERTONE_DATA to the folder of the real corpora.")
    data = Path(os.environ["UNDERTONE_DATA"])
    tweets = read_semeval(data / "semeval2016/stancedataset.zip").query("split == 'train'").text
    posts = pd.read_csv(data / "epitome/emotional-reactions-reddit.csv").response_post
    posts = posts[posts.str.split().str.len().between(60, 200)]
    drawn = {"tweets": (tweets, 200), "posts of 60 to 200 words": (posts, 100)}
    return {
        kind: sorted(texts.drop_duplicates().sample(number, random_state=0), key=len)
        for kind, (texts, number) in drawn.items()
    }


def _compare(what: str, texts: list[str]) -> Iterator[Ratio]:
    labels, seconds = {}, {}
    for dtype in ["float32", "bfloat16"] if cpu_has_bfloat16() else ["float32"]:
        labels["ours", dtype], seconds["ours", dtype] = _ours(texts, dtype)
        labels["theirs", dtype], seconds["theirs", dtype] = _theirs(texts, dtype)
    exact = labels["theirs", "float32"]
    # A model that always gave one label would agree with anything like it.
    print(f"Of {what}, the pipeline says yes to {exact.mean():.0%}. Seconds: {seconds}")
    baseline = "the zero-shot pipeline in {}".format
    for own in (dtype for side, dtype in seconds if side == "ours"):
        work = f"{what} in {own}"
        for other in dict.fromkeys(["float32", own]):
            gain = seconds["theirs", other] / seconds["ours", own]
            target = TARGET if other == "float32" else None
            yield Ratio(f"labelling {work}", baseline(other), gain, target)
        same = float((labels["ours", own] == exact).mean())
        yield Ratio(f"the share of equal labels of {work}", baseline("float32"), same, LEAST_SAME)


def _ours(texts: list[str], dtype: Any) -> tuple[np.ndarray, float]:
    model = ut.load_model(MODEL.name, dtype=dtype, cache_dir=None)

    def label(texts: list[str]) -> np.ndarray:
        posts = pd.DataFrame({"text": texts})
        return ut.annotate(posts, {"label": DEFINITION}, model).label.to_numpy(bool)

    label(texts[:1])  # the weights are read from disk
    return _timed(partial(label, texts))


def _theirs(texts: list[str], dtype: str) -> tuple[np.ndarray, float]:
    pipeline = tf.pipeline(
        "zero-shot-classification", MODEL.id, revision=MODEL.revision, dtype=dtype, device="cpu"
    )

    def label(texts: list[str], size: int) -> np.ndarray:
        found = pipeline(texts, [DEFINITION], hypothesis_template="{}", batch_size=size)
        return np.array([one["scores"][0] > 0.5 for one in found])

    label(texts[:2], 1)
    trial = texts[len(texts) // 3 :][: max(BATCH_SIZES)]
    best = min(BATCH_SIZES, key=lambda size: _timed(partial(label, trial, size))[1])
    print(f"In {dtype}, the pipeline's best batch size is {best}.")
    return _timed(partial(label, texts, best))


def _timed(work: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    started = time.process_time()
    return work(), time.process_time() - started
