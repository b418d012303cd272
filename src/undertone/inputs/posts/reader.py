"""Reads a user's posts, from a file or a data frame alike, and links them into trees."""

import math
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from undertone.inputs.posts.columns import check_unread, layouts, read_values
from undertone.inputs.posts.links import linked_posts, refuse_as_rootless
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.tables.authors import is_nobody
from undertone.inputs.tables.given import Given, GivenFile, GivenFrame
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import DELETED, MAX_CHARACTERS, UNLABELLED, OwnTable
from undertone.inputs.tables.times import read_times, with_dates

MAX_ROWS = 2_000_000
LONGEST_SELFTEXT = 80_000  # twice Reddit's limit, as its dumps escape signs such as >
LONGEST_POST = MAX_CHARACTERS + 2 + LONGEST_SELFTEXT  # a title, an empty line and its selftext
PLATFORM = "own"
NO_COLUMNS = NamedColumns()


class Threads(NamedTuple):
    """A user's table of posts, as it was read.

    Attributes:
        posts: The rows of `POSTS`, indexed from 0 by thread, depth and id, whatever the order of
            the table's rows. A post that cannot be traced to a root is left out.
        values: Their values in the named columns, with `<name>_confidence` for a model's label.
        table: The table's cells, without repeated rows.
        rows: Each post's row in that table, which is negative for a root that the table lacks.
    """

    posts: pd.DataFrame
    values: pd.DataFrame
    table: OwnTable
    rows: pd.Index

    def note_size(self, detail: str = "") -> None:
        """Say how many posts and threads there are, for the user to check."""
        threads = self.posts.thread_id.nunique()
        self.table.file.note(f"It has {len(self.posts):,} posts in {threads:,} threads{detail}.")


def read_posts(given: OwnFile | pd.DataFrame, columns: NamedColumns = NO_COLUMNS) -> Threads:
    """Read and check a table of posts. Messages call a data frame `posts`.

    Raises:
        InputError: A cell cannot be read, posts reply in a cycle, or no reply reaches a root.
    """
    if isinstance(given, OwnFile):
        stated = {name: at for name, at in given.columns.items() if name not in columns.unused}
        source: Given = GivenFile(replace(given, columns=stated), MAX_ROWS)
    else:
        source = GivenFrame(given, "posts", MAX_ROWS)
    table = with_dates(_without_repeats(source.read(layouts(columns))), "time", "date")
    posts = _posts(table, source, MAX_CHARACTERS if columns.needs_text else math.inf)
    check_unread(table, source)
    in_table = posts[posts.index >= 0]
    if columns.needs_text:
        if (posts.text == "").all():
            remedy = table.file.column_remedy("text")
            table.refuse(f"no post has a text. Name the column that has: {remedy}.")
        table.note_rows(posts.text == "", "Posts without text, which get no label")
    if "time" in table:
        table.note_rows(in_table.time.isna(), "Posts without a time, whose delay is read as 0")
    rows = posts.sort_values(["thread_id", "depth", "post_id"]).index
    posts, values = posts.loc[rows], read_values(table, columns).reindex(rows)
    return Threads(posts.reset_index(drop=True), values.reset_index(drop=True), table, rows)


def _posts(table: OwnTable, given: Given, longest: float) -> pd.DataFrame:
    """Link the rows into trees. A text of over `longest` characters is read as empty."""
    posts = linked_posts(table, given).assign(
        text=_texts(table, longest), time=read_times(table, "time"), author_id=_authors(table)
    )
    lost = posts.depth.isna()[table.cells.index]
    if not (posts.depth > 0).any():
        refuse_as_rootless(table, posts)
    posts = posts.dropna(subset="depth")
    posts = _with_added_roots(table, posts.assign(event=_events(table, posts)))
    table.note_rows(lost, "Posts dropped, as they cannot be traced to a root")
    roots = posts.set_index("post_id").loc[posts.thread_id].set_axis(posts.index)
    return posts.assign(
        event=roots.event.fillna("unnamed"),
        started_thread=posts.author_id == roots.author_id,
        platform=PLATFORM,
        **dict.fromkeys(["split", "verified", "followers", "stance", "veracity"]),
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
    """Give each root that the table lacks the event and title of its first comment."""
    if not (added := posts.index < 0).any():
        return posts
    titles = table.text("thread_title", may_be_empty=True).replace("", None)
    of_thread = posts.assign(text=titles).sort_values(["depth", "time", "post_id"])
    firsts = of_thread.groupby("thread_id")[["event", "text"]].first()
    firsts = firsts.loc[posts.post_id[added]]
    posts.loc[added, firsts.columns] = firsts.set_axis(posts.index[added])
    text = "its title as its text" if "thread_title" in table else "no text"
    table.file.note(
        f"It has comments only, so each of its {added.sum():,} threads gets a root with {text}."
    )
    return posts.fillna({"text": ""})
