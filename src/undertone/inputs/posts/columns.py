"""The headers under which exports of threads keep each thing that we read."""

from collections.abc import Collection
from dataclasses import replace

from undertone.inputs.tables.authors import PLAIN_AUTHORS, check_author
from undertone.inputs.tables.columns import Column, Layout
from undertone.inputs.tables.given import Given
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.papers.threads.scheme import TAGS
from undertone.questions.moves.plan import NEGATIVITY
from undertone.wording import listed

# What only the paper's labeller and models use.
STUDY_COLUMNS = {name: Column(name) for name in ("split", "sentiment", "source_id", *TAGS)}
COLUMNS = {
    "post_id": Column(
        "post_id",
        "id tweet_id comment_id",
        required=True,
        rare="id_str status_id message_id utterance_id",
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
    **STUDY_COLUMNS,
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


def unused_columns(ours: Collection[str], for_training: bool) -> set[str]:
    """Name the study's columns that a run does not use, so that a table may mean anything by them.

    Args:
        ours: Those of the study's own labels that the run uses: its tags, and negativity.
        for_training: Whether a model is to be trained.

    Returns:
        Some keys of `STUDY_COLUMNS`.
    """
    used = {
        "split": for_training,
        "sentiment": NEGATIVITY in ours,
        "source_id": {NEGATIVITY, *TAGS} <= set(ours),
    }
    return {name for name in STUDY_COLUMNS if not used.get(name, name in ours)}


def check_unread(table: OwnTable, given: Given) -> None:
    """Refuse an author in `given` that `table` did not read, and note what else it may miss."""
    check_author(table, given)
    known = {*table.headers, *table.file.columns, *["text"] * ("selftext" in table)}
    lacking = [name for name in ("author", "time", "text") if name not in known]
    if lacking and table.other_headers:
        table.file.note(
            f"Effects are not adjusted for the {listed(lacking)}, for which no header is known. If "
            f"you have such a column, name it, as in {table.file.column_remedy(lacking[0])}."
        )


def layouts(unused: Collection[str], further: Layout) -> list[Layout]:
    """Return `LAYOUTS` without the `unused` columns, and with the `further` ones."""
    return [
        {name: column for name, column in layout.items() if name not in unused} | dict(further)
        for layout in LAYOUTS
    ]
