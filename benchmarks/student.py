"""Labelling 100,000 posts by three definitions, against the zero-shot pipeline.

It needs UNDERTONE_DATA, and half an hour. The pipeline would take hours, so it is timed on a random
part of the posts, and its AUC is measured on a part of those that people have labelled. None of
those posts, and none of the definitions, had a part in choosing the student's settings.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers as tf
from sklearn.metrics import roc_auc_score

import undertone as ut
from benchmarks.audit import DATA, tweets
from benchmarks.entailment import MODEL
from benchmarks.moves import HUMAN
from benchmarks.ratio import Ratio
from undertone.models.local.precision import cpu_has_bfloat16
from undertone.papers.threads.corpora import read_pheme, read_scheme

DEFINITIONS = {
    "positive": "This text is positive.",
    "offensive": "This text is offensive.",
    "asks": "The author asks for more information.",
}
POSTS, SCORED, TIMED, BATCH = 100_000, 1000, 96, 16
TARGET, MOST_LOST = 10, 0.02
Scorer = Callable[[pd.Series, str], np.ndarray]


def measure() -> Iterator[Ratio]:
    torch.set_num_threads(1)
    texts, by_people = _posts()
    model = ut.load_model(MODEL.name, cache_dir=None)
    started = time.process_time()
    found = ut.annotate(pd.DataFrame({"text": texts}), DEFINITIONS, model).set_index("text")
    seconds = time.process_time() - started

    some = texts.sample(TIMED, random_state=0)
    for dtype in ["float32", "bfloat16"][: 1 + cpu_has_bfloat16()]:
        score = _pipeline(dtype)
        started = time.process_time()
        for definition in DEFINITIONS.values():
            score(some, definition)
        theirs = (time.process_time() - started) * POSTS / TIMED
        work = f"labelling {POSTS:,} posts ({seconds:.0f} s)"
        yield Ratio(work, f"the pipeline in {dtype} ({theirs:.0f} s)", theirs / seconds, TARGET)

    for name, true in by_people.items():
        ours = found[f"{name}_confidence"][true.index].dropna()
        theirs = score(ours.index.to_series(), DEFINITIONS[name])
        own, other = (roc_auc_score(true[ours.index], each) for each in (ours, theirs))
        share, same = (
            (found[f"{name}_labeller"] != MODEL.name).mean(),
            (ours > 0.5) == (theirs > 0.5),
        )
        work = (
            f"the AUC for '{name}' ({own:.3f}; {share:.0%} by the student, {same.mean():.0%} equal)"
        )
        yield Ratio(work, f"the pipeline's ({other:.3f})", own / other, 1 - MOST_LOST / other)


def _posts() -> tuple[pd.Series, dict[str, pd.Series]]:
    """Return distinct texts, and for each definition people's labels of some, by their text."""
    sentiment, offensive = tweets("sentiment", "test"), tweets("offensive", "test")
    pheme = read_pheme(DATA / "pheme/pheme-rnr-dataset.tar.bz2")
    scheme = pheme.merge(read_scheme(DATA / "pheme/pheme-rumour-scheme-dataset.tar.bz2"))
    scheme = scheme.dropna(subset="response_type")
    labelled = {
        "positive": sentiment.assign(true=sentiment.label == "positive"),
        "offensive": offensive.assign(true=offensive.label == "offensive"),
        "asks": scheme.assign(true=scheme.response_type == HUMAN["asks"]),
    }
    by_people = {
        name: rows.drop_duplicates("text")
        .sample(frac=1, random_state=0)[:SCORED]
        .set_index("text")
        .true
        for name, rows in labelled.items()
    }
    rest = [tweets("offensive", "train").text, pheme.text.sample(frac=1, random_state=0)]
    texts = pd.concat([*(rows.text for rows in labelled.values()), *rest]).drop_duplicates()
    return texts[:POSTS].reset_index(drop=True), by_people


def _pipeline(dtype: str) -> Scorer:
    pipeline: Any = tf.pipeline(
        "zero-shot-classification", MODEL.id, revision=MODEL.revision, dtype=dtype, device="cpu"
    )

    def score(texts: pd.Series, definition: str) -> np.ndarray:
        ordered = sorted(texts, key=len)
        found = pipeline(ordered, [definition], hypothesis_template="{}", batch_size=BATCH)
        return pd.Series([one["scores"][0] for one in found], ordered)[texts].to_numpy()

    score(pd.Series(["The weights are read from disk."]), "It is.")
    return score
