"""A user's threads as the tree models need them: split, and with the labels that came along."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.posts.links import resolved_ids
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.reader import Threads, read_posts
from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.inputs.settings import OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.tables.values import read_flags
from undertone.papers.threads.saved_model import SEEN, seen_by
from undertone.papers.threads.scheme import OWN, TAGS
from undertone.report.tables import tally
from undertone.stats.shares import MIN_UNITS

MIN_THREADS = 20  # with a reply, to train on
HELD_OUT_SHARE = 0.15  # of the threads, for validation, and as many for the test
SPLIT_WORDS = {"train": "train training", "validation": "validation val valid dev", "test": "test"}

SENTIMENT_WORDS = {"negative": "negative neg", "neutral": "neutral neu", "positive": "positive pos"}


class UserPosts(NamedTuple):
    """A user's threads, with their rows of `SPLITS` and `USER_LABELS`, and what was dropped."""

    threads: Threads
    splits: pd.DataFrame
    user_labels: pd.DataFrame
    dropped: pd.DataFrame


def read_user_posts(
    file: OwnFile,
    columns: NamedColumns,
    window: int,
    rng: np.random.Generator,
    saved: Path | None = None,
) -> UserPosts:
    """Read a user's posts with their labels, split their threads, and note what was done.

    Args:
        file: The user's table.
        columns: What `columns_to_read` gave. Without `split` among them no model is trained, and
            every thread is a test thread.
        window: A labelled source that lies more hops up than this is left out, and counted.
        rng: Draws the split, if the table has none. No note depends on it.
        saved: A saved model's weights. The threads that it has learnt from are in the split `SEEN`.
    """
    threads, trains = with_study_columns(read_posts(file, columns)), "split" in columns.extra
    posts, table = threads.posts, threads.table
    posts["split"] = assign_splits(posts, file, rng) if trains else "test"
    if saved:
        posts.loc[seen_by(saved, posts, file), "split"] = SEEN
    splits = posts[posts.depth == 0].assign(setting=OWN)
    sizes = splits.split.value_counts()
    parts = ", ".join(f"{sizes[split]:,} {split}" for split in SPLIT_WORDS if split in sizes)
    threads.note_size(f" ({parts})" * trains)
    too_far = (posts.source_hops > window).fillna(False)
    labelled = posts[["sentiment", "source_hops", *TAGS]].notna().any(axis=1)
    lost = ~table.cells.index.to_series().isin(threads.rows)
    noted_by_reader = {
        "posts dropped, as they cannot be traced to a root": lost,
        "posts without text, which get no label": posts.text == "",
        "posts without a time, whose delay the model reads as 0": posts.time.isna(),
    }
    given = {
        "posts that came with a label": labelled,
        "given sources left out, as they lie beyond threads.window": too_far,
    }
    for what, flags in given.items():
        table.note_rows(flags, what.capitalize())
    user_labels = posts.assign(source_hops=posts.source_hops.mask(too_far))
    return UserPosts(threads, splits, user_labels, tally(noted_by_reader | given))


def with_study_columns(threads: Threads) -> Threads:
    """Add to the posts the split, sentiment, tags and source that their table gives, or nulls."""
    table, posts = threads.table, threads.posts.set_axis(threads.rows).sort_index()
    posts = posts.assign(
        split=_stated_splits(table, posts),
        sentiment=table.labels("sentiment", SENTIMENT_WORDS),
        **{tag: read_flags(table, tag) for tag in TAGS},
        source_hops=_source_hops(table, posts),
    )
    return threads._replace(posts=posts.loc[threads.rows].reset_index(drop=True))


def assign_splits(posts: pd.DataFrame, file: OwnFile, rng: np.random.Generator) -> pd.Series:
    """Put each post in a split: the user's own if the table has one, or else by thread at random.

    In a random split, a thread without a reply is a training thread.

    Raises:
        InputError: Too few threads have a reply, or one of the user's splits has none.
    """
    threads = np.sort(posts.thread_id[posts.depth > 0].unique())
    if len(threads) < MIN_THREADS:
        raise InputError(
            f"{file.path} has {len(threads)} threads with a reply, and training needs "
            f"{MIN_THREADS}. Add threads, or give a saved model as own.threads_model."
        )
    if posts.split.notna().all():
        if lacking := set(SPLIT_WORDS) - set(posts.split[posts.depth > 0]):
            raise InputError(
                f"{file.path} has no reply in the split {' or '.join(sorted(lacking))}. Put "
                "threads in each of the three, or leave the column out."
            )
        return posts.split
    size = max(MIN_UNITS, round(HELD_OUT_SHARE * len(threads)))  # fewer give no effect
    held_out = pd.Series(
        np.repeat(["validation", "test"], size), rng.permutation(threads)[: 2 * size]
    )
    return posts.thread_id.map(held_out).fillna("train")


def _stated_splits(table: OwnTable, posts: pd.DataFrame) -> pd.Series:
    """Give each post its root's split. A root that the table lacks has its first comment's."""
    stated = table.labels("split", SPLIT_WORDS).reindex(posts.index)
    if "split" not in table:
        return stated
    rows = posts[posts.index >= 0].assign(split=stated)
    deciding = rows[(rows.depth == 0) | ~rows.thread_id.isin(rows.post_id)]
    firsts = deciding.sort_values(["depth", "time", "post_id"]).groupby("thread_id").split.first()
    splits = posts.thread_id.map(firsts)
    of_root = splits[rows.index]
    is_first = rows.depth == rows.groupby("thread_id").depth.transform("min")
    remedy = "Give each thread's first post train, validation or test."
    table.reject(is_first & of_root.isna(), "split", "is empty", remedy)
    differs = rows.split.notna() & (rows.split != of_root)
    table.reject(differs, "split", "is not its root's", "Keep each thread in one split.")
    return splits


def _source_hops(table: OwnTable, posts: pd.DataFrame) -> pd.Series:
    named = table.ids("source_id").reindex(posts.index)
    if named.isna().all():
        return pd.Series(pd.NA, posts.index, dtype="Int64")
    rows = pd.Index(posts.post_id).get_indexer(resolved_ids(named, posts.post_id))
    found = (ancestor_rows(parent_rows(posts), 64) == rows[:, None]) & (rows != NO_POST)[:, None]
    hops = pd.Series(found.argmax(axis=1) + 1, posts.index, dtype="Int64").where(found.any(axis=1))
    remedy = "Name a post above it in its own branch, or leave it empty."
    table.reject(named.notna() & hops.isna(), "source_id", "is no near ancestor", remedy)
    return hops
