"""Turns what is known of a post into covariates, whatever its shape or tail."""

from collections.abc import Mapping
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy.special import ndtri

from undertone.inputs.posts.trees import NO_POST, author_features, parent_rows
from undertone.questions.moves.topics import BROAD, Topics
from undertone.stats.balance import MOST_SHARE
from undertone.stats.confounders import Confounders

AUTHOR, TIME, TOPIC = "the author", "the time", "the topic"
ADDRESSEE, DAY = "the author who is answered", f"{TIME}: day"
COSTLY = (AUTHOR, ADDRESSEE, DAY)  # categories so fine that they leave few posts to compare
AUTHOR_COLUMNS = ["verified", "log_followers", "started_thread"]
PROLIFIC = 20  # posts, at the least
THREADS_A_DAY = 3  # with fewer, a day is hardly more than a thread
OUTLIERS = 0.005  # of a covariate's values at each end, which are drawn in
MOST_LEVELS = 20  # of a category, that each get a covariate of their own
MOST_CROSSED = 8  # covariates, whose products are covariates too
TOPIC_SETS = (0, 8, BROAD, 100)  # each stretch of topics is kept or left out as one
UNITS_PER_KNOT, MOST_KNOTS = 100, 24


def pre_treatment_covariates(posts: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """Collect as numbers what is settled before a post is written.

    That is its depth, delay, author and event, and its parent's and root's rows of `own`, which has
    each post's labels as numbers. The posts are whole threads, indexed from 0.
    """
    parents = parent_rows(posts)
    roots = pd.Index(posts.post_id).get_indexer(posts.thread_id)
    is_reply = parents != NO_POST
    above = [
        own.iloc[rows].reset_index(drop=True).mul(is_reply, axis=0).add_prefix(name)
        for name, rows in {"parent_": parents, "root_": roots}.items()
    ]
    waited = (posts.time - posts.time.iloc[roots].array).dt.total_seconds()
    place = {
        "is_reply": is_reply,
        "log_depth": np.log1p(posts.depth),
        "log_seconds_since_root": np.arcsinh(waited.fillna(0)),
    }
    author = pd.DataFrame(author_features(posts), columns=AUTHOR_COLUMNS).add_prefix("author_")
    events = pd.get_dummies(posts.event, prefix="event")  # one may be named as a label is
    parts = [pd.DataFrame(place), author, events, *above]
    return pd.concat(parts, axis=1).astype(float)


def as_numbers(values: pd.DataFrame) -> pd.DataFrame:
    """Draw outliers in, and give a missing value the mean and a flag of its own."""
    columns = {}
    for name, column in values.items():
        if column.nunique() > 2:
            column = column.clip(*column.quantile([OUTLIERS, 1 - OUTLIERS]))
        columns[name] = column.fillna(column.mean()).fillna(0)
        if column.isna().any():
            columns[f"{name} (unknown)"] = column.isna()
    return pd.DataFrame(columns, values.index, dtype=float)


def main_terms(values: pd.DataFrame) -> pd.DataFrame:
    """Encode the user's covariates for a linear model.

    One with a few values may be categories, so each value gets a flag. Any other may have a heavy
    tail, so it is replaced by the normal scores of its ranks.
    """
    parts = [
        pd.get_dummies(column, prefix=f"your {name}", prefix_sep="=", dummy_na=column.hasnans)
        if column.nunique() <= MOST_LEVELS
        else as_numbers(ndtri(_ranks(column)).to_frame(f"your {name}"))
        for name, column in values.items()
    ]
    return pd.concat([values[[]], *parts], axis=1).astype(float)


def prolific_authors(posts: pd.DataFrame, moves: pd.DataFrame) -> pd.DataFrame:
    """Make a flag for each author of over a twentieth of the posts, or of one move."""
    counts = moves.assign(**{"(posts)": 1}).groupby(posts.author_id).sum()
    names = counts.index[((counts > MOST_SHARE * counts.sum()) & (counts >= PROLIFIC)).any(axis=1)]
    flags = {f"prolific author {n}": posts.author_id == name for n, name in enumerate(names, 1)}
    return pd.DataFrame(flags, posts.index, dtype=float)


def author_clusters(posts: pd.DataFrame, prolific: pd.DataFrame) -> np.ndarray:
    """Number each post's author as a cluster.

    A prolific one, such as a moderator, is a cluster in each thread. As a whole they would be one
    of a few observations, and their level is a covariate.
    """
    authors, threads = _codes(posts.author_id), pd.factorize(posts.thread_id)[0]
    is_prolific = prolific.any(axis=1).to_numpy()
    return np.asarray(pd.factorize(authors + len(authors) * is_prolific * (1 + threads))[0])


def candidates(
    posts: pd.DataFrame, given: pd.DataFrame, topics: Topics | None, order: np.ndarray, units: int
) -> Confounders:
    """List what may confound a move, beyond the main terms.

    Args:
        posts: Whole threads, indexed from 0.
        given: The user's covariates.
        topics: The posts' topics, if they have texts.
        order: Each post's place in its thread.
        units: How many posts are compared, which limits how finely a curve may bend.

    Returns:
        The sets. Each name starts with what a sentence calls it, and may go on after a colon.
    """
    seconds, parents = (
        (posts.time - pd.Timestamp(0, tz="UTC")).dt.total_seconds(),
        parent_rows(posts),
    )
    threads, places = pd.factorize(posts.thread_id)[0], pd.Series(order)
    curved = {"the depth": posts.depth.astype(float)}
    if seconds.notna().any():
        curved |= {
            f"{TIME}: date": seconds,
            f"{TIME}: since the root": seconds - seconds.groupby(threads).transform("min"),
            f"{TIME}: since the parent": (seconds - seconds.to_numpy()[parents]).where(
                parents >= 0
            ),
            f"{TIME}: among the thread": places.groupby(threads).rank(),
            f"{TIME}: among siblings": places.groupby(parents).rank().where(parents >= 0),
        }
    curved |= {name: column for name, column in given.items() if column.nunique() > MOST_LEVELS}
    columns = curves(curved, units)
    if seconds.nunique() > 1:
        for name, period in {"hour": 86_400, "weekday": 7 * 86_400}.items():
            columns[f"{TIME}: {name}"] = _spline(seconds % period / period, units)
    if 1 < given.shape[1] <= MOST_CROSSED:
        scores = ndtri(_ranks(given)).fillna(0).to_numpy().T
        products = [a * b for a, b in combinations(scores, 2)]
        columns["your covariates together"] = np.column_stack(products)
    if topics:
        for start, end in pairwise(TOPIC_SETS):
            columns[f"{TOPIC}: {start}"] = topics.scores[:, start:end]
        above = topics.scores[parents, :BROAD]
        columns[f"{TOPIC}: parent"] = above * (parents >= 0)[:, None]
    lengths = {"words": posts.text.str.count(r"\S+"), "characters": posts.text.str.len()}
    columns |= curves({f"{TOPIC}: {unit}": n.astype(float) for unit, n in lengths.items()}, units)
    groups = {"the event": posts.event, **dict(given.items())}
    if (days := seconds // 86_400).nunique() * THREADS_A_DAY <= threads.max():
        groups[DAY] = days
    many = {name: _codes(each) for name, each in groups.items() if each.nunique() > MOST_LEVELS}
    if posts.author_id.nunique() > 1:
        many[AUTHOR] = authors = _codes(posts.author_id)
        many[ADDRESSEE] = np.where(parents < 0, 0, 1 + authors[parents])
    return Confounders(order, columns, many)


def curves(values: Mapping[str, pd.Series], units: int) -> dict[str, np.ndarray]:
    """Make a line and a spline of each value that varies, as fine as so many `units` allow."""
    return {
        name: np.column_stack(
            [as_numbers(column.to_frame()), _spline(_ranks(column), units)]
        ).astype(np.float32)
        for name, column in values.items()
        if column.nunique() > 2
    }


def _spline(places: pd.Series, units: int) -> np.ndarray:
    """A basis of piecewise linear curves over `places`, which run from 0 to 1, or are NaN."""
    pieces = int(np.clip(units // UNITS_PER_KNOT, 4, MOST_KNOTS))
    distances = pieces * places.to_numpy(np.float32)[:, None] - np.arange(
        pieces + 1, dtype=np.float32
    )
    return np.asarray(np.fmax(1 - np.abs(distances), 0))


def _ranks(values: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    return (values.rank() - 0.5) / values.count()


def _codes(values: pd.Series) -> np.ndarray:
    """Number the categories. A missing value is like no other."""
    codes = pd.factorize(values)[0]
    return np.asarray(np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes))
