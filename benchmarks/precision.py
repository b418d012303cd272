"""How far bfloat16 and int8 agree with float32, on real tweets. It needs UNDERTONE_DATA."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from benchmarks.ratio import Ratio
from undertone import load_model
from undertone.annotation.sici.rating import rate_items
from undertone.models import config
from undertone.papers.stance.corpora import read_semeval
from undertone.papers.stance.prediction import zero_shot

ITEMS, LEAST_CORRELATION, LEAST_SAME = 300, 0.98, 0.95
TRIED = {
    "flan-t5-small": ["bfloat16", "int8"],
    "flan-t5-base": ["bfloat16", "int8"],
    "flan-t5-large": ["bfloat16", "int8"],
    "smollm2-135m": ["bfloat16"],
    "smollm2-360m": ["bfloat16"],
}


def measure() -> Iterator[Ratio]:
    with patch.object(config, "NARROWEST_FOR_INT8", 0):  # to show why flan-t5-small is refused
        for name in TRIED:
            yield from agreement(name)


def agreement(name: str) -> Iterator[Ratio]:
    if "UNDERTONE_DATA" not in os.environ:
        raise SystemExit("Set UNDERTONE_DATA to the folder of the real corpora.")
    tweets = read_semeval(Path(os.environ["UNDERTONE_DATA"], "semeval2016/stancedataset.zip"))
    items = tweets[tweets.split == "train"].sample(ITEMS, random_state=0)
    exact = _answers(name, "float32", items)
    # A model that always gives one label would agree with itself for nothing.
    print(f"{name} in float32 gives the labels {exact.label.value_counts().to_dict()}.")
    for dtype in TRIED[name]:
        reduced, of = _answers(name, dtype, items), f"of {ITEMS} tweets by {name} in {dtype}"
        correlation = reduced.sici.corr(exact.sici, method="spearman", min_periods=ITEMS)
        yield Ratio(f"the rank correlation of SICI {of}", "float32", correlation, LEAST_CORRELATION)
        same = (reduced.label == exact.label).sum() / ITEMS
        yield Ratio(f"the share of equal stance labels {of}", "float32", same, LEAST_SAME)


def _answers(name: str, dtype: str, items: pd.DataFrame) -> pd.DataFrame:
    model = load_model(name, dtype=dtype, cache_dir=None)
    return rate_items(model, items).assign(label=zero_shot(model, items).label)
