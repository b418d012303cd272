"""The audit's slices beside `sliceline`'s, its suspect labels beside `cleanlab`'s, and its scale.

python -m benchmarks.audit slices | labels | speed | scale | real
"""

import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline

import undertone as ut
from benchmarks.sides import peer_python, run_side
from undertone.models.load import CACHE_DIR, load_encoder
from undertone.papers.stance.corpora import read_semeval
from undertone.questions.audit.conditions import column_conditions
from undertone.stats.dependence import Dependence
from undertone.stats.subgroups import Events, Search, halves

DATA = Path(os.environ.get("UNDERTONE_DATA", "data"))
DRAWS = int(os.environ.get("UNDERTONE_DRAWS", 100))
FIRST_SEED = int(os.environ.get("UNDERTONE_SEED", 100_000))  # no method was developed on these
PEERS = "sliceline==0.3.0", "cleanlab==2.9.0"
ITEMS, PLANTED, ERROR_RATE, FLIPPED = 2000, 100, 0.15, 0.05
WORDS = ["just", "like", "new", "now", "people", "what", "can", "about", "out", "all"]


def tweets(task: str, part: str) -> pd.DataFrame:
    folder = DATA / "tweeteval" / task
    names = [line.split("\t")[1] for line in (folder / "mapping.txt").read_text().splitlines()]
    texts = (folder / f"{part}_text.txt").read_text("utf-8").split("\n")[:-1]
    labels = np.take(names, np.loadtxt(folder / f"{part}_labels.txt", int))
    rows = pd.DataFrame({"text": texts, "label": labels})
    return rows.assign(text=rows.text.str.strip()).query("text != ''")


def semeval(part: str) -> pd.DataFrame:
    rows = read_semeval(DATA / "semeval2016" / "stancedataset.zip")
    return rows[rows.split == part].reset_index(drop=True)


def bag_of_words(training: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """Fit a logistic regression to TF-IDF, and return its probabilities."""
    steps = TfidfVectorizer(ngram_range=(1, 2), min_df=2), LogisticRegression(C=3, max_iter=300)
    model = make_pipeline(*steps).fit(training.text, training.label)
    return pd.DataFrame(model.predict_proba(texts), columns=model.classes_)


def of_peer(way: str, **tables: pd.DataFrame) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        return run_side(f"audit_side.py {way}", {"folder": folder}, _python())


@cache
def _python() -> Path:
    return peer_python("audit", *PEERS, with_torch=False)


def drawn(kind: str, rng: np.random.Generator) -> pd.DataFrame:
    """Draw tweets with four columns. The first hundred are `planted`, by this `kind` of trait."""
    others, by_target = _pools()
    if kind == "topic":  # which SemEval's organisers gave, and the audit is not told
        some = by_target[rng.integers(len(by_target))]
    elif kind == "word":
        has = _has(others.text, rng.choice(WORDS))
        some, others = others[has], others[~has]
    else:
        some, others = others[:500], others[500:]
    parts = some.sample(PLANTED, random_state=rng), others.sample(ITEMS - PLANTED, random_state=rng)
    items = pd.concat(parts, ignore_index=True).assign(planted=np.arange(ITEMS) < PLANTED)
    for name, values in {"site": 20, "region": 8, "device": 3, "year": 5}.items():
        items[name] = rng.choice([f"{name} {n}" for n in range(values)], ITEMS)
    if kind == "column":
        items["site"] = items.site.replace("site 0", "site 1").mask(items.planted, "site 0")
    return items


def _has(texts: pd.Series, word: str) -> pd.Series:
    return texts.str.contains(rf"(?i)(?<![#@\w'’]){word}(?![\w'’])")  # noqa: RUF001


@cache
def _pools() -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    rows = semeval("test").sample(frac=1, random_state=0).assign(label=lambda each: each.sentiment)
    rows["text"] = rows.text.str.strip()
    by_target = [own[["text", "label"]].head(160) for _, own in rows.groupby("target")]
    return tweets("sentiment", "test").sample(5000, random_state=0), by_target


def slices() -> None:
    """A slice is found if one that is reported has half its items, and half of those are its."""
    from undertone.models.local.embedding_cache import CachedEncoder  # torch would count in `scale`

    plain, (others, by_target) = load_encoder("minilm", batch_size=64), _pools()
    texts = pd.Index(pd.concat([others, *by_target]).text.unique())
    vectors = CachedEncoder(plain, Path(CACHE_DIR), depends_on="benchmark").embed(list(texts))
    encoder = SimpleNamespace(spec=plain.spec, embed=lambda some: vectors[texts.get_indexer(some)])
    for kind in ("nothing", "column", "word", "topic"):
        ours, tables = [], {}
        for seed in range(FIRST_SEED, FIRST_SEED + DRAWS):
            items = drawn(kind, rng := np.random.default_rng(seed))
            planted = items.pop("planted") & (kind != "nothing")
            is_wrong = rng.random(ITEMS) < ERROR_RATE * (1 + 2 * planted)
            said = items.label.mask(
                is_wrong, np.where(items.label == "neutral", "negative", "neutral")
            )
            found = ut.audit(items, list(said), encoder=encoder, seed=seed).slice_items
            ours.append([list(ids.astype(int) - 1) for _, ids in found.groupby("slice").item_id])
            words = {word: _has(items.text, word) for word in WORDS}
            tables[str(seed)] = items.drop(columns=["text", "label"]).assign(
                wrong=is_wrong, **words
            )
        theirs = of_peer("slices", **tables)["slices"]
        for name, draws in {"ours": ours, "sliceline": theirs}.items():
            reported, found = (
                np.mean(list(map(bool, draws))),
                np.mean([any(map(_is_planted, d)) for d in draws]),
            )
            print(
                f"{kind}, {name}: some slice in {reported:.0%}, the planted one in {found:.0%}",
                flush=True,
            )


def _is_planted(members: list[int]) -> bool:
    return sum(each < PLANTED for each in members) >= max(PLANTED, len(members)) / 2


def classified() -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    for task, training in {"sentiment": "val", "offensive": "train", "irony": "train"}.items():
        items = tweets(task, "test").head(3000).reset_index(drop=True)
        yield task, items, bag_of_words(tweets(task, training), items.text)
    items = semeval("test").query("target != 'Donald Trump'").reset_index(drop=True)
    yield "stance", items[["text", "label"]], bag_of_words(semeval("train"), items.text)


def labels(draws: int = 20) -> None:
    """An item that we do not list ranks last. cleanlab ranks all, by each of its three scores."""
    for task, items, shares in classified():
        ours, flips, tables = [], [], {}
        for seed in range(FIRST_SEED, FIRST_SEED + draws):
            rng, classes = np.random.default_rng(seed), shares.shape[1]
            flips.append(rng.random(len(items)) < FLIPPED)
            codes = shares.columns.get_indexer(items.label)
            codes = (codes + flips[-1] * rng.integers(1, classes, len(items))) % classes
            found = ut.audit(
                items.assign(label=shares.columns[codes]), shares, encoder=None, rater=None
            )
            scores = found.suspect_labels.score.set_axis(found.suspect_labels.item_id.astype(int))
            ours.append(scores.reindex(range(1, len(items) + 1), fill_value=0))
            tables[str(seed)] = shares.assign(given=codes)
        sides = {"ours": ours, **of_peer("labels", **tables)}
        means = {
            name: np.mean(list(map(average_precision_score, flips, each)))
            for name, each in sides.items()
        }
        print(task, ", ".join(f"{name} {value:.3f}" for name, value in means.items()), flush=True)


def speed() -> None:
    """Time the search of ten columns and their pairs, from the columns to the slices."""
    for size in (2000, 20_000, 200_000):
        rng = np.random.default_rng(size)
        columns = pd.DataFrame({f"c{n}": rng.integers(2 + 2 * n, size=size) for n in range(10)})
        wrong = rng.random(size) < ERROR_RATE * (1 + 2 * (columns.c9 == 0)).to_numpy()
        for _ in range(2):  # each side's second run counts
            started = time.process_time()
            _, met, costs = column_conditions(columns.astype("category"))
            events = Events(wrong, np.ones(size, bool), np.zeros(size, int), Dependence())
            Search(met, costs, halves([], size, rng)).confirmed(events)
            own = time.process_time() - started
        theirs = of_peer("speed", items=columns.assign(wrong=wrong))["seconds"]
        print(
            f"{size:,} items: {own:.3f} s, and sliceline {theirs:.3f} s, {theirs / own:.1f} times"
        )


def scale(size: str = "", systems: int = 30) -> None:
    """Audit one long table of predictions, with confidences, in a process for each size."""
    if not size:
        for each in ("20000", "200000"):
            subprocess.check_call([sys.executable, "-m", "benchmarks.audit", "scale", each])
        return
    rng, pool = np.random.default_rng(0), tweets("sentiment", "test")
    first, second = (
        pool.sample(int(size), replace=True, random_state=rng, ignore_index=True) for _ in range(2)
    )
    items = first.assign(text=first.text.str[:60] + " " + second.text.str[-60:], id=first.index)
    items = items.assign(
        site=rng.integers(20, size=len(items)), age=rng.uniform(18, 80, len(items))
    )
    gold, parts = items.label.astype("category"), []
    for n in range(systems):
        is_wrong = rng.random(len(items)) < 0.1 + 0.005 * n + 0.2 * (items.site == n % 20)
        said = pd.Categorical.from_codes((gold.cat.codes + is_wrong) % 3, gold.cat.categories)
        sure = rng.uniform(0.6, 1, len(items))
        parts.append(items[["id"]].assign(system=f"s{n}", prediction=said, confidence=sure))
    predictions = pd.concat(parts, ignore_index=True)
    del parts
    started = time.process_time()
    found = ut.audit(items, predictions, encoder=None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    seconds = time.process_time() - started
    print(f"{len(items):,} items: {seconds:.0f} s, {peak:.2f} GiB, {len(found.slices)} slices")


def real() -> None:
    """Print the findings on DistilBERT for TweetEval, and on a bag of words there and SemEval."""
    polar = (
        tweets("sentiment", "test").query("label != 'neutral'").head(3000).reset_index(drop=True)
    )
    training = tweets("sentiment", "val").query("label != 'neutral'")
    stances = semeval("test").drop(columns=["split", "task"])
    for items, shares, model in [
        (polar, bag_of_words(training, polar.text), "sst-2"),
        (stances, bag_of_words(semeval("train"), stances.text), None),
    ]:
        found = ut.audit(items, {"words": shares}, model=model, rater=None)
        for finding, rows in found.highlights.groupby("finding", sort=False):
            print(finding, *(rows.text + " (" + rows.note + ")"), sep="\n    ")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    ways = {way.__name__: way for way in (slices, labels, speed, scale, real)}
    ways.get("".join(sys.argv[1:2]), lambda *_: sys.exit(__doc__))(*sys.argv[2:])
