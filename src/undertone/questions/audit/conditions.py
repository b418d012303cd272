"""The conditions that may describe a slice of the items, each in words that a person can check."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from undertone.annotation.sici.rating import display_name
from undertone.inputs.items.other_columns import COLUMN
from undertone.inputs.items.stance import MEASURES

FEWEST_ITEMS = 12  # that meet a condition, and that do not
QUANTILES = (0.05, 0.1, 0.25, 0.5)  # from either end, at which a number is cut
MOST_CODES = 12  # distinct numbers of a column, of which each is a condition too
MOST_VALUES, MOST_TERMS = 500, 10_000  # of a column, and of the words and phrases of a text
MOST_FITTED = 20_000  # texts from which the terms and the topics are taken
UNSPACED = r"[\u3040-\u30ff\u4e00-\u9fff]"  # Chinese and Japanese, where a character is a token
LETTERS = r"[\w\u0300-\u036f\u0900-\u0963\u0980-\u0e4e]+"  # \w alone lacks vowel signs
WORD = rf"[#@]?{LETTERS}(?:['\u2019]{LETTERS})?"
TOKEN = rf"{UNSPACED}|{WORD}|[?!]|[^\x00-\u25ff\ufe0f\w\s]"
TOPICS = (6, 12, 24, 48)  # how many each clustering has
ITEMS_FOR_A_TOPIC = 30
TOPIC_WORDS = 4
TEXTS = {"text": "the text", "text_pair": "the second text"}


class Conditions(NamedTuple):
    """Some conditions: their `names`, which items `met` each, and their `costs` in a search."""

    names: list[str]
    met: sparse.csc_array
    costs: np.ndarray


def conditions_of(items: pd.DataFrame, vectors: np.ndarray | None, seed: int) -> Conditions:
    """List the conditions on the items' columns, lengths, words, phrases and any topics."""
    texts = {name: items[column] for column, name in TEXTS.items() if column in items}
    terms = {name: _terms(own) for name, own in texts.items()}
    kinds = [column_conditions(_columns(items, texts))]
    for name, (words, met) in terms.items():
        is_phrase = np.array([" " in word for word in words], bool)
        for own in (~is_phrase, is_phrase):
            shown = (re.sub(f"(?<={UNSPACED}) (?={UNSPACED})", "", word) for word in words[own])
            kinds.append(_kind([f"{name} has '{word}'" for word in shown], met[:, own]))
    if vectors is not None:
        kinds.append(_topics(vectors, *terms[TEXTS["text"]], seed))
    names, met, costs = zip(*kinds, strict=True)
    return Conditions([n for own in names for n in own], sparse.hstack(met), np.hstack(costs))


def column_conditions(columns: pd.DataFrame) -> Conditions:
    """List each column's values, and the ranges from either end of a number or a time.

    A time with a zone counts by its date in UTC.
    """
    found = {
        f"{header} {phrase}": np.flatnonzero(met)
        for header, values in columns.items()
        for phrase, met in _cuts(values)
    }
    return _kind(list(found), _as_matrix(list(found.values()), len(columns)))


def all_of(names: Iterable[str]) -> str:
    """Name the items that meet some conditions. Two bounds that leave one value name that value."""
    return re.sub(
        r"(?s)\A(.+) is at most (\S+) and \1 is at least \2\Z", r"\1 is \2", " and ".join(names)
    )


def _columns(items: pd.DataFrame, texts: Mapping[str, pd.Series]) -> pd.DataFrame:
    columns = {name.removeprefix(COLUMN): items[name] for name in items if name.startswith(COLUMN)}
    columns["the target"] = items.target.astype("category")
    columns |= {
        f"the rating for {display_name(name)}": items[name] for name in MEASURES if name in items
    }
    words = {name: own.str.lower().str.split() for name, own in texts.items()}
    columns |= {f"the number of words in {name}": own.str.len() for name, own in words.items()}
    if len(words) > 1:
        pairs = zip(*words.values(), strict=True)
        shares = [len({*a} & {*b}) / len({*b}) if b else math.nan for a, b in pairs]
        columns["the share of the second text's words that the first has"] = pd.Series(shares)
    return pd.DataFrame(columns)


def _cuts(values: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    yield "is empty", values.isna().to_numpy()
    counts = values.value_counts()
    if values.dtype == "category":
        codes, categories = values.cat.codes.to_numpy(), values.cat.categories
        for name in sorted(counts.index[counts >= FEWEST_ITEMS][:MOST_VALUES]):
            yield f"is '{name}'", codes == categories.get_loc(name)
        return
    is_time = values.dtype.kind == "M"
    values = values.dt.floor("D") if is_time else values

    def shown(value: pd.Timestamp | float) -> str:
        return f"{value:%Y-%m-%d}" if is_time else f"{value:.12g}"

    for value in sorted(counts.index) if len(counts) <= MOST_CODES and not is_time else []:
        yield f"is {shown(value)}", (values == value).to_numpy()
    if len(counts) > 2:
        ends = np.array(QUANTILES)
        for phrase, cuts, meets in [
            ("at most", values.quantile(ends, "lower"), values.le),
            ("at least", values.quantile(1 - ends, "higher"), values.ge),
        ]:
            for cut in cuts.unique():
                cut = cut if is_time else _rounded(cut, values)
                yield f"is {phrase} {shown(cut)}", meets(cut).to_numpy()


def _rounded(cut: float, values: pd.Series) -> float:
    """Keep the digits that matter beside the values' spread."""
    spread = float(values.quantile(0.75) - values.quantile(0.25)) or float(values.std())
    return float(round(cut, 1 - math.floor(math.log10(spread))))


def _terms(texts: pd.Series) -> tuple[np.ndarray, sparse.csc_array]:
    """Find the frequent words and phrases of two words, and the texts that have each."""
    counter = CountVectorizer(
        token_pattern=TOKEN,
        ngram_range=(1, 2),
        binary=True,
        dtype=np.float32,
        min_df=FEWEST_ITEMS,
        max_features=MOST_TERMS,
    )
    try:
        met = counter.fit_transform(some := texts[:: 1 + len(texts) // MOST_FITTED])
    except ValueError:  # no word is frequent
        return np.array([], object), sparse.csc_array((len(texts), 0))
    met = met if len(some) == len(texts) else counter.transform(texts)
    return counter.get_feature_names_out(), sparse.csc_array(met)


def _topics(vectors: np.ndarray, words: np.ndarray, has: sparse.csc_array, seed: int) -> Conditions:
    """Cluster the embeddings at several grains, and name each cluster by its typical words."""
    some, clusters = vectors[:: 1 + len(vectors) // MOST_FITTED], []
    distinct = len(np.unique(some[:, 0]))
    for count in (count for count in TOPICS if count * ITEMS_FOR_A_TOPIC <= distinct):
        found = KMeans(count, max_iter=30, random_state=seed).fit(some).predict(vectors)
        clusters += [np.flatnonzero(found == each) for each in np.unique(found)]
    met = _as_matrix(clusters, len(vectors))
    is_plain = np.array(
        [w.strip("#@").isalpha() and w not in ENGLISH_STOP_WORDS for w in words], bool
    )
    words, has = words[is_plain], has[:, is_plain]
    inside = (met.T @ has).toarray() / met.sum(axis=0)[:, None]
    typical = inside * np.log((inside + 1e-9) / has.mean(axis=0))
    named = (", ".join(words[np.argsort(-row, kind="stable")[:TOPIC_WORDS]]) for row in typical)
    names = (
        f"the text is in topic {n} ({own})".removesuffix(" ()") for n, own in enumerate(named, 1)
    )
    return _kind(list(names), met)


def _kind(names: list[str], met: sparse.csc_array) -> Conditions:
    """Keep the conditions of one kind that tell enough items from the rest."""
    sizes = np.diff(met.indptr)
    kept = np.flatnonzero((sizes >= FEWEST_ITEMS) & (sizes <= met.shape[0] - FEWEST_ITEMS))
    return Conditions(
        [names[n] for n in kept], met[:, kept], np.full(len(kept), math.log(len(kept) or 1))
    )


def _as_matrix(positions: list[np.ndarray], items: int) -> sparse.csc_array:
    rows, ends = np.hstack([[], *positions]).astype(np.int32), np.cumsum([0, *map(len, positions)])
    parts = np.ones(len(rows), np.float32), rows, ends.astype(np.int32)
    return sparse.csc_array(parts, shape=(items, len(positions)))
