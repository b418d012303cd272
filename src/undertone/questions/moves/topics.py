"""Summarises what each post is about, by latent semantic analysis of its words."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.extmath import randomized_svd

# A word, a sign, or one character of Chinese or Japanese, which put no space between words.
TOKEN = r"[\u3040-\u9fff]|\w+|[^\w\s]"
MOST_WORDS, FEWEST_POSTS = 5000, 5  # the vocabulary, and the posts that a word of it is in
FITTED_POSTS = 20_000  # are enough to find the topics
# A word is the move itself if it agrees with the label as well as two good coders do. So are words
# whose posts nearly always make the move, if together they agree with it that well.
AGREEMENT, PRECISION = 0.7, 0.85
BROAD = 24  # topics
TELLING_Z, MOST_TELLING = 4.0, 30


class Topics(NamedTuple):
    """The posts' texts as numbers.

    Attributes:
        scores: (posts, topics), with the broad topics first.
        words: (posts, words): whether each post has each word that is not a move.
        move_words: For each move, the words that were taken to be that move, commonest first.
    """

    scores: np.ndarray
    words: csr_array
    move_words: dict[str, list[str]]


def find_topics(texts: pd.Series, moves: pd.DataFrame, most: int, posts: int) -> Topics | None:
    """Find the topics of some posts.

    The words that make a move, as "sorry" makes an apology, are left out. Otherwise no post with
    the move would be like any post without it.

    Args:
        texts: The texts that are needed, under their posts' positions. One may be empty.
        moves: Whether each of those posts makes each move: 1, 0 or NaN. A name may repeat, for a
            second labelling of the same move.
        most: The number of topics, if there are words enough.
        posts: The number of all posts. One whose text is not needed has no words.

    Returns:
        The topics, or None if the texts share no words.
    """
    fitted = slice(None, None, 1 + len(texts) // FITTED_POSTS)
    counter = CountVectorizer(token_pattern=TOKEN, max_features=MOST_WORDS, binary=True)
    if not texts.iloc[fitted].str.strip().any():
        return None
    words = csr_array(counter.fit(texts.iloc[fitted]).transform(texts), dtype=np.float32)
    vocabulary, counts = counter.get_feature_names_out(), words.sum(axis=0)
    kept, move_words = counts >= FEWEST_POSTS, dict[str, list[str]]()
    for name, labels in moves.items():
        found = np.flatnonzero(_is_the_move(words, labels.to_numpy(float)))
        kept[found] = False
        move_words.setdefault(name, []).extend(vocabulary[found[np.argsort(-counts[found])]])
    if not kept.any():
        return None
    words = words[:, kept]
    # The broad topics lie in common words. Narrow ones show once each word counts equally in all.
    broad, equal = np.sqrt(np.log(len(texts) / counts[kept])), counts[kept] ** -0.5
    axes = np.vstack(
        [
            randomized_svd(csr_array(words[fitted] * weights), n, n_iter=3, random_state=0)[2]
            * weights
            for weights, n in [(broad, min(most, BROAD)), (equal, most - BROAD)]
            if n > 0
        ]
    ).astype(np.float32)
    places = texts.index, np.arange(len(texts))
    to_posts = csr_array((np.ones(len(texts), np.float32), places), (posts, len(texts)))
    return Topics(to_posts @ (words @ axes.T), to_posts @ words, move_words)


def telling_words(topics: Topics, rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Flag in all posts the single words, such as a name, that clearly predict an outcome.

    Topics blur those. `residuals` is what the move and the covariates leave of the outcome, in the
    flagged `rows` that are compared.
    """
    counts = rows @ topics.words
    spread = np.sqrt(counts * (1 - counts / len(residuals))).clip(min=1)
    z = np.abs(residuals @ topics.words[rows]) / spread
    telling = [n for n in np.argsort(-z)[:MOST_TELLING] if z[n] > TELLING_Z * residuals.std()]
    return np.asarray(topics.words[:, telling].toarray())


def _is_the_move(words: csr_array, labels: np.ndarray) -> np.ndarray:
    words, labels = words[~np.isnan(labels)], labels[~np.isnan(labels)]
    posts, made = len(labels), labels.sum()
    if made in (0, posts):
        return np.zeros(words.shape[1], bool)
    share, having, both = made / posts, words.sum(axis=0), labels @ words

    def agrees(having: np.ndarray, both: np.ndarray) -> np.ndarray:
        spread = np.sqrt(having * (posts - having) * share * (1 - share)).clip(min=1)
        return np.asarray(np.abs(both - having * share) / spread >= AGREEMENT)

    # One imagined post of average kind keeps a rare word from seeming certain.
    is_sure = (both + share) / (having + 1) >= max(PRECISION, 1 - (1 - share) / 4)
    has_any = words @ is_sure > 0
    return np.asarray(agrees(having, both) | is_sure & agrees(has_any.sum(), labels @ has_any))
