"""The headers under which exports of threads keep each thing, and the columns that users name."""

from dataclasses import replace

import pandas as pd

from undertone.inputs.posts.named_columns import FROM_TREES, NamedColumns
from undertone.inputs.tables.authors import PLAIN_AUTHORS, check_author
from undertone.inputs.tables.columns import Column, Layout, normalised
from undertone.inputs.tables.given import Given
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.inputs.tables.values import (
    CONFIDENCE,
    check_values,
    read_covariate,
    read_flags,
    read_number_or_flag,
)
from undertone.wording import listed

COLUMNS = {
    "post_id": Column(
        "post_id",
        "id tweet_id comment_id",
        required=True,
        rare="id_str status_id message_id msg_id utterance_id",
    ),
    "parent_id": Column(
        "parent_id parent",
        "reply_to in_reply_to in_reply_to_status_id",
        required=True,
        rare="referenced_tweets.replied_to.id in_reply_to_status_id_str in_reply_to_tweet_id "
        "in_reply_to_id reply_to_id reply_to_message_id reply_to_status_id parent_comment_id",
        otherwise="If each post answers the one before it, give conversation_id and turn instead.",
    ),
    "text": TEXT,
    "title": Column("title"),
    "time": Column(
        "time timestamp created_at created_utc datetime",
        "date created",
        rare="created_time posted_at published_at sent_at snippet.publishedAt creation_date "
        "create_time created_date date_created comment_date post_date date_posted",
    ),
    "date": Column("date"),  # beside a time that is only a clock
    "event": Column("event"),
    "community": Column("", rare="subreddit community subforum forum board channel"),
    "author": Column(
        "author_id user_id",
        "author user",
        rare=PLAIN_AUTHORS,
    ),
}
WITHOUT_PARENTS = {name: COLUMNS[name] for name in COLUMNS if name not in {"parent_id", "title"}}
LAYOUTS = [
    # Pushshift's submissions, beside its comments.
    COLUMNS | {"selftext": Column("selftext", required=True)},
    COLUMNS,
    # RedditExtractoR, whose ids are paths within a url.
    WITHOUT_PARENTS
    | {
        "post_id": Column("structure", "comment_id", required=True),
        "url": Column("url", required=True),
        "thread_title": Column("thread_title", "title"),
    },
    # Chats and dialogues, in which each turn answers the one before it.
    WITHOUT_PARENTS
    | {
        "post_id": replace(COLUMNS["post_id"], required=False),
        "conversation_id": Column(
            "conversation_id conv_id dialogue_id dialog_id chat_id",
            "thread_id conversation",
            required=True,
            rare="thread dialogue dialog chat session_id",
        ),
        "turn": Column(
            "turn turn_number turn_index turn_idx",
            "turn_id utterance_idx utterance_index message_index",
        ),
    },
]


def layouts(columns: NamedColumns) -> list[Layout]:
    """Add to each of `LAYOUTS` the named columns, with the confidence that a label may have."""
    labels = [*columns.flags, *columns.numbers]
    optional = [*(name + CONFIDENCE for name in labels), *set(columns.numbers) & set(FROM_TREES)]
    required = dict.fromkeys(labels, True) | dict.fromkeys(optional, False)
    required |= dict.fromkeys(columns.covariates, True)
    further = {name: Column(name) for name in columns.extra}
    for name, is_required in required.items():
        further[_key(name, columns)] = Column(normalised(name), required=is_required)
    further["text"] = replace(TEXT, required=columns.needs_text)
    return [layout | further for layout in LAYOUTS]


def read_values(table: OwnTable, columns: NamedColumns) -> pd.DataFrame:
    """Read the flags, numbers and covariates that the table has, as floats or NaN.

    A label that came with a confidence is a model's, and stands in where that is missing.
    """
    readers = dict.fromkeys(columns.covariates, read_covariate)
    readers |= dict.fromkeys(columns.numbers, read_number_or_flag)
    readers |= dict.fromkeys(columns.flags, read_flags)
    values = {}
    for name, read in readers.items():
        if (key := _key(name, columns)) not in table:
            continue
        values[name] = read(table, key).astype(float)
        if values[name].isna().all():
            table.refuse(f"the column '{name}' is empty. Give it yes or no, or a number.")
        check_values(table, key, values[name], name in columns.covariates)
        if (companion := name + CONFIDENCE) in table and companion not in readers:
            given = pd.to_numeric(table.cells[companion].str.replace(",", "."), errors="coerce")
            values[companion] = given.astype(float).fillna(values[name]).where(values[name].notna())
    return pd.DataFrame(values, table.cells.index, dtype=float)


def check_unread(table: OwnTable, given: Given) -> None:
    """Refuse a column of authors that was not read, and note what else may have been missed."""
    check_author(table, given)
    known = {*table.headers, *table.file.columns, *["text"] * ("selftext" in table)}
    lacking = [name for name in ("author", "time", "text") if name not in known]
    if lacking and table.other_headers:
        table.file.note(
            f"Effects are not adjusted for the {listed(lacking)}, for which no header is known. If "
            f"you have such a column, name it, as in {table.file.column_remedy(lacking[0])}."
        )


def _key(name: str, columns: NamedColumns) -> str:
    """Keep a user's column apart from one of ours that has the same name."""
    return f"{name} (yours)" if any(name in ours for ours in (*LAYOUTS, columns.extra)) else name
