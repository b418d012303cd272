"""The user's own posts, and any labels that came with them."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.inputs.posts.columns import check_unread, layouts, unused_columns
from undertone.inputs.posts.links import linked_posts, refuse_as_rootless, resolved_ids
from undertone.inputs.posts.trees import (
    NO_POST,
    ancestor_rows,
    parent_rows,
    with_ancestors,
)
from undertone.inputs.posts.values import layout_of, read_flags, read_values
from undertone.inputs.settings import OwnFile
from undertone.inputs.tables.authors import is_nobody
from undertone.inputs.tables.given import Given, GivenFile, GivenFrame
from undertone.inputs.tables.table import DELETED, MAX_CHARACTERS, TEXT, UNLABELLED, OwnTable
from undertone.inputs.tables.times import read_times, with_dates
from undertone.papers.threads.counts import own_post_counts
from undertone.papers.threads.own_splits import SPLIT_WORDS, assign_splits
from undertone.papers.threads.scheme import OWN, TAGS
from undertone.papers.threads.seen import SEEN, seen_by
from undertone.questions.moves.plan import NamedColumns
from undertone.report.counts import tally

MAX_ROWS = 2_000_000
LONGEST_SELFTEXT = 80_000  # twice Reddit's limit, as its dumps escape signs such as >
SENTIMENT_WORDS = {"negative": "negative neg", "neutral": "neutral neu", "positive": "positive pos"}
NO_COLUMNS = NamedColumns()


class OwnThreads(NamedTuple):
    """A user's threads, as the study's tables.

    Attributes:
        posts: The rows of `POSTS`.
        splits: The rows of `SPLITS`.
        user_labels: The rows of `USER_LABELS`.
        dropped: The counts of what was left out or missing.
        given_values: The rows of `GIVEN_VALUES`.
    """

    posts: pd.DataFrame
    splits: pd.DataFrame
    user_labels: pd.DataFrame
    dropped: pd.DataFrame
    given_values: pd.DataFrame


def prepare_threads(
    file: OwnFile,
    window: int,
    rng: np.random.Generator,
    columns: NamedColumns = NO_COLUMNS,
    *,
    for_training: bool,
    saved: Path | None = None,
) -> OwnThreads:
    """Read a user's posts, and split their threads.

    Args:
        file: The user's table.
        window: A labelled source that lies more hops up than this is left out, and counted.
        rng: Draws the split, if the table has none.
        columns: The further columns that the user has named.
        for_training: Whether a model is to be trained. Otherwise every thread is a test thread.
        saved: A saved model's weights. The threads that it has learnt from are in the split `SEEN`.

    Returns:
        The tables.
    """
    posts, lost, values = read_posts(file, columns, for_training=for_training)
    posts["split"] = assign_splits(posts, file, rng) if for_training else "test"
    if saved:
        posts.loc[seen_by(saved, posts, file), "split"] = SEEN
    too_far = (posts.source_hops > window).fillna(False)
    return OwnThreads(
        posts,
        posts[posts.depth == 0].assign(setting=OWN),
        posts.assign(source_hops=posts.source_hops.mask(too_far)),
        tally(own_post_counts(posts, lost, too_far)),
        values.set_axis(posts.post_id)
        .melt(var_name="name", ignore_index=False)
        .dropna()
        .reset_index(),
    )


def describe_file(
    file: OwnFile,
    window: int,
    columns: NamedColumns = NO_COLUMNS,
    *,
    for_training: bool,
    saved: Path | None = None,
) -> list[str]:
    """Read and check a user's posts as a run does.

    Args:
        file: The user's table.
        window: As for `prepare_threads`.
        columns: As for `prepare_threads`.
        for_training: As for `prepare_threads`.
        saved: As for `prepare_threads`.

    Returns:
        Sentences on how the table was read. None of them depends on the seed.
    """
    threads = prepare_threads(
        file, window, np.random.default_rng(0), columns, for_training=for_training, saved=saved
    )
    sizes = threads.splits.split.value_counts()
    parts = ", ".join(f"{sizes[split]:,} {split}" for split in SPLIT_WORDS if split in sizes)
    file.note(
        f"It has {len(threads.posts):,} posts in {sizes.sum():,} "
        f"threads{f' ({parts})' * for_training}."
    )
    for what, n, out_of in threads.dropped[threads.dropped.n > 0].itertuples(index=False):
        file.note(f"{what[0].upper()}{what[1:]}: {n:,} of {out_of:,}.")
    return file.notes


def read_posts(
    given: OwnFile | pd.DataFrame,
    columns: NamedColumns = NO_COLUMNS,
    *,
    for_training: bool = False,
) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    """Read a user's posts, from a file or a data frame alike, and link them into trees.

    Args:
        given: The user's table. A frame is called `posts` in messages.
        columns: The further columns that the user has named, and what else the run uses.
        for_training: Whether a model is to be trained, and so a column `split` is read.

    Returns:
        The posts that can be traced to a root, with any labels that came with them; a flag for each
        row of the table that cannot; and the posts' values in the further columns. The posts are
        indexed from 0 by thread, depth and id, whatever the order of the table's rows.

    Raises:
        InputError: If a cell cannot be read, posts reply in a cycle, or no reply reaches a root.
    """
    further = layout_of(columns)
    unused = unused_columns(columns.ours, for_training)
    wanted = layouts(unused, further | {"text": replace(TEXT, required=columns.needs_text)})
    if isinstance(given, OwnFile):
        stated = {name: header for name, header in given.columns.items() if name not in unused}
        source: Given = GivenFile(replace(given, columns=stated), MAX_ROWS)
    else:
        source = GivenFrame(given, "posts", MAX_ROWS)
    longest = MAX_CHARACTERS if columns.needs_text else math.inf
    posts, lost, table = posts_of(source.read(wanted), source, longest)
    check_unread(table, source)
    if columns.needs_text and (posts.text == "").all():
        remedy = table.file.column_remedy("text")
        table.refuse(f"no post has a text. Name the column that has: {remedy}.")
    posts = posts.sort_values(["thread_id", "depth", "post_id"])
    values = read_values(table, columns).reindex(posts.index)
    return posts.reset_index(drop=True), lost, values.reset_index(drop=True)


def posts_of(
    table: OwnTable, given: Given, longest: float
) -> tuple[pd.DataFrame, pd.Series, OwnTable]:
    """Link the rows of a user's file or data frame into trees.

    Args:
        table: Its cells, under the names of one of `LAYOUTS`.
        given: Where they were read from.
        longest: The most characters that a post's text may have. A longer one is read as empty.

    Returns:
        The posts, indexed by their row; which rows lead to no root; and the table without repeats.

    Raises:
        InputError: As for `read_posts`.
    """
    table = with_dates(_without_repeats(table), "time", "date")
    posts = linked_posts(table, given).assign(
        text=_texts(table, longest),
        time=read_times(table, "time"),
        author_id=_authors(table),
        split=table.labels("split", SPLIT_WORDS),
        sentiment=table.labels("sentiment", SENTIMENT_WORDS),
        **{tag: read_flags(table, tag) for tag in TAGS},
    )
    lost = posts.depth.isna()[table.cells.index]
    if not (posts.depth > 0).any():
        refuse_as_rootless(table, posts)
    posts = posts.dropna(subset="depth")
    posts = _with_added_roots(table, posts.assign(event=_events(table, posts)))
    table.note_rows(lost, "Posts dropped, as they cannot be traced to a root")
    roots = posts.set_index("post_id").loc[posts.thread_id].set_axis(posts.index)
    if "split" in table:
        remedy = "Give each thread's first post train, validation or test."
        in_file = posts[posts.index > 0]
        first = in_file.depth == in_file.groupby("thread_id").depth.transform("min")
        table.reject(first & roots.split[in_file.index].isna(), "split", "is empty", remedy)
        differs = posts.split.notna() & (posts.split != roots.split)
        table.reject(differs, "split", "is not its root's", "Keep each thread in one split.")
    return (
        posts.assign(
            event=roots.event.fillna("unnamed"),
            split=roots.split,
            started_thread=posts.author_id == roots.author_id,
            source_hops=_source_hops(table, posts),
            platform=OWN,
            **dict.fromkeys(["verified", "followers", "stance", "veracity"]),
        ),
        lost,
        table,
    )


def _without_repeats(table: OwnTable) -> OwnTable:
    """Drop a row that is empty, or repeats another in all that is read, as overlapping dumps do."""
    if (blank := (table.cells == "").all(axis=1)).any():  # as a file's empty rows are in a frame
        table.note_rows(blank, "Rows dropped, as they are empty in each column that is read")
        table = replace(table, cells=table.cells[~blank])
    repeated = table.cells.duplicated("post_id" if "post_id" in table else None, keep=False)
    repeated[repeated] = table.cells[repeated].duplicated()
    table.note_rows(repeated, "Rows dropped, as they repeat another")
    return replace(table, cells=table.cells[~repeated]) if repeated.any() else table


def _authors(table: OwnTable) -> pd.Series:
    if "author" not in table:
        return table.optional("author")
    nobody = is_nobody(table.cells.author)
    table.note_rows(nobody, "Posts whose author is deleted or unknown, and who count as different")
    return replace(table, cells=table.cells.author.mask(nobody, "").to_frame()).ids("author")


def _events(table: OwnTable, posts: pd.DataFrame) -> pd.Series:
    """Read the events. Without any, a column such as subreddit serves, if threads lie within it."""
    if "event" in table or table.file.columns.get("event") == UNLABELLED:
        return table.groups("event").reindex(posts.index)
    events = table.groups("community").reindex(posts.index)
    if events.nunique() < 2:
        return events
    header = table.headers["community"]
    if (events.groupby(posts.thread_id).nunique() > 1).any():
        table.file.note(f"'{header}' is not read as the event, as it varies within a thread.")
        return events.where(events.isna())
    table.file.note(f"'{header}' is read as the event, so effects are also given for each.")
    return events.groupby(posts.thread_id).transform("first")


def _texts(table: OwnTable, longest: float) -> pd.Series:
    parts = [
        table.text("text", may_be_empty=True, most=longest),
        table.text("title", may_be_empty=True, most=longest),
        table.text("selftext", may_be_empty=True, most=max(longest, LONGEST_SELFTEXT)),
    ]
    # A reply that was merged with its submission's columns has only its own text.
    parts[1:] = [part.where(table.optional("parent_id").isna(), "") for part in parts[1:]]
    deleted = parts[0].isin(DELETED) | parts[2].isin(DELETED)
    table.note_rows(deleted, "Deleted posts, which keep their place and have no text")
    text, title, selftext = (part.mask(part.isin(DELETED), "") for part in parts)
    return text.mask(text == "", (title + "\n\n" + selftext).str.strip())


def _with_added_roots(table: OwnTable, posts: pd.DataFrame) -> pd.DataFrame:
    """Give each root that the table lacks the event, split and title of its first comment."""
    if not (added := posts.index < 0).any():
        return posts
    titles = table.text("thread_title", may_be_empty=True).replace("", None)
    of_thread = posts.assign(text=titles).sort_values(["depth", "time", "post_id"])
    firsts = of_thread.groupby("thread_id")[["event", "split", "text"]].first()
    firsts = firsts.loc[posts.post_id[added]]
    posts.loc[added, firsts.columns] = firsts.set_axis(posts.index[added])
    text = "its title as its text" if "thread_title" in table else "no text"
    table.file.note(
        f"It has comments only, so each of its {added.sum():,} threads gets a root with {text}."
    )
    return posts.fillna({"text": ""})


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


def with_pheme_examples(
    posts: pd.DataFrame, pheme: pd.DataFrame, labelled: pd.Series
) -> pd.DataFrame:
    """Add to a user's posts those of PHEME that fit, calibrate or check the labeller.

    Args:
        posts: The user's posts.
        pheme: PHEME's posts. A thread that shares a post's id with the user's is left out.
        labelled: The ids of PHEME's posts that have labels.

    Returns:
        The user's posts, and then the labelled ones with their ancestors.
    """
    clashing = pheme.thread_id[pheme.post_id.isin(posts.post_id)]
    others = pheme[~pheme.thread_id.isin(clashing) & pheme.split.notna()]
    return pd.concat([posts, with_ancestors(others, others.post_id.isin(labelled))])
