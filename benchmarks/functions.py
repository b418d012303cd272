"""Each public function on a small input and a large one, beside a peer or the plain way.

Few baselines do the same work: ours also check their input, and run their controls.
"""

import logging
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import doubleml
import numpy as np
import pandas as pd
import ppi_py
import torch
import transformers as tf
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score

import undertone as ut
from benchmarks import inputs
from benchmarks.ratio import SETTINGS, Ratio, in_turns
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.local.precision import cpu_has_bfloat16

WRITER, LABELLER = "smollm2-135m", "deberta-v3-base-nli"
BATCH, TOKENS, ALPHAS = 16, 24, [0, 2, 4]
Pair = tuple[Callable[[], Any], Callable[[], Any]]


@cache
def _ours(name: str) -> Any:
    return ut.load_model(name, cache_dir=None)


def _pipeline(task: str, name: str) -> Any:
    """Load a model as transformers' own pipeline, in the precision in which ours multiplies."""
    spec, dtype = SETTINGS.model(name), "bfloat16" if cpu_has_bfloat16() else "float32"
    return tf.pipeline(task, spec.id, revision=spec.revision, dtype=dtype, batch_size=BATCH)


_theirs = cache(_pipeline)


def _chats(texts: pd.Series) -> list[list[dict[str, str]]]:
    return [[{"role": "user", "content": text}] for text in sorted(texts, key=len)]


@torch.inference_mode()
def _last_states(texts: pd.Series) -> np.ndarray:
    """Read every layer at each text's last token, in padded batches, as `repeng` does."""
    writer, chats, found = _theirs("text-generation", WRITER), _chats(texts), []
    for start in range(0, len(chats), BATCH):
        batch = writer.tokenizer.apply_chat_template(
            chats[start : start + BATCH], padding=True, return_tensors="pt"
        )
        states = writer.model.model(**batch, output_hidden_states=True).hidden_states
        found.append(torch.stack(states)[1:, :, -1].float())
    return torch.cat(found, dim=1).numpy()


def _classes(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[["text"]].assign(label=np.arange(len(rows)) % 2)


def load_model(_: pd.DataFrame) -> Pair:
    return lambda: ut.load_model(WRITER).network, partial(_pipeline, "text-generation", WRITER)


def fit_direction(rows: pd.DataFrame) -> Pair:
    ours = partial(ut.fit_direction, _ours(WRITER), _classes(rows))
    return ours, partial(_last_states, rows.text)


def probe(rows: pd.DataFrame) -> Pair:
    texts = _classes(rows)
    score = partial(cross_val_score, LogisticRegression(), y=texts.label)
    return partial(ut.probe, _ours(WRITER), texts), lambda: [*map(score, _last_states(texts.text))]


def steer(rows: pd.DataFrame) -> Pair:
    direction = ut.fit_direction(_ours(WRITER), pd.read_csv("examples/politeness.csv"))
    writer = _theirs("text-generation", WRITER)

    def plain() -> None:
        for alpha in ALPHAS:
            with direction.applied(writer.model, alpha):
                writer(_chats(rows.text), max_new_tokens=TOKENS, do_sample=False)

    given = _ours(WRITER), list(rows.text), direction, ALPHAS
    return partial(ut.steer, *given, max_new_tokens=TOKENS), plain


def _zero_shot(rows: pd.DataFrame, statements: list[str]) -> Callable[[], Any]:
    label = _theirs("zero-shot-classification", LABELLER)
    return partial(label, sorted(rows.text, key=len), statements, hypothesis_template="{}")


def annotate(rows: pd.DataFrame) -> Pair:
    asked = {word: f"The author is {word}." for word in ("upset", "polite", "joking")}
    ours = partial(ut.annotate, rows[["text"]], asked, _ours(LABELLER))
    return ours, _zero_shot(rows, list(asked.values()))


def sici(rows: pd.DataFrame) -> Pair:
    ours = partial(ut.sici, rows[["text"]], _ours(LABELLER), target="the news", light=False)
    return ours, _zero_shot(rows, [f"The text shows {each}." for each in DIMENSIONS])


def audit(rows: pd.DataFrame) -> Pair:
    def plain() -> None:
        words = CountVectorizer(ngram_range=(1, 2), min_df=2).fit_transform(rows.text)
        LogisticRegression().fit(words, rows.label != rows.prediction)

    return partial(ut.audit, inputs.audited(rows), encoder=None), plain


def effects(rows: pd.DataFrame) -> Pair:
    def peer() -> None:
        words = TfidfVectorizer(max_features=100).fit_transform(rows.text).toarray()
        data = doubleml.DoubleMLData.from_arrays(words, rows.score, rows.apology.astype(int))
        doubleml.DoubleMLIRM(data, LinearRegression(), LogisticRegression()).fit()

    return partial(ut.effects, inputs.threaded(rows), ["apology"], "score"), peer


def labelling_sheet(rows: pd.DataFrame) -> Pair:
    table, _ = inputs.measured(rows)
    plain = partial(table.sample, 100, weights="polite_confidence")
    return partial(ut.labelling_sheet, table, "polite ~ site", 100), plain


def measure_(rows: pd.DataFrame) -> Pair:
    table, people = inputs.measured(rows)

    def peer() -> None:
        x, said = pd.get_dummies(table.site).to_numpy(float), table.polite.to_numpy(float)
        known, true = people.index, people.polite.to_numpy(float)
        ppi_py.ppi_ols_ci(x[known], true, said[known], x, said)

    return partial(ut.measure, table, "polite ~ site", human_labels=people), peer


def load_run(_: pd.DataFrame) -> Pair:
    plain = partial(pd.read_parquet, "results/published/claims.parquet")
    return lambda: ut.load_run("results/published").claims, plain


CASES = [
    (load_model, [10], "loading a pipeline"),
    (fit_direction, [24, 200], "padded forward passes"),
    (probe, [24, 200], "those, and scikit-learn's logistic regression at each layer"),
    (steer, [4, 48], "the text-generation pipeline"),
    (annotate, [10, 200], "the zero-shot pipeline"),
    (sici, [10, 100], "the zero-shot pipeline, with seven statements"),
    (audit, [1000, 100_000], "a logistic regression of the errors on words"),
    (effects, [1000, 100_000], "DoubleML on 100 words"),
    (labelling_sheet, [1000, 1_000_000], "pandas' weighted sample"),
    (measure_, [1000, 1_000_000], "`ppi_py`"),
    (load_run, [10], "pandas' `read_parquet`"),
]


def measure() -> Iterator[Ratio]:
    logging.disable(logging.WARNING)
    for case, sizes, baseline in CASES:
        in_turns(case(inputs.posts(sizes[0])), 1)  # both sides import and load what they need
        for size in sizes:
            (_, ours), (_, theirs) = in_turns(case(inputs.posts(size)), 1)
            work = f"`{case.__name__.rstrip('_')}` on {size:,} rows ({ours:.2f} s)"
            yield Ratio(work, baseline, theirs / ours)
