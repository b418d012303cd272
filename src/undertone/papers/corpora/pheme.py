"""PHEME (Zubiaga et al. 2016): Twitter threads about breaking news."""

import html
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from undertone.inputs.tables.text_files import CorpusError, decode, members, parse_json
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import FLAG, INTEGER, TEXT, TIME, Nullable, Table

TABLE = Table(
    "Every distinct post of PHEME. A reply's parent_id is as given, and may name a missing post.",
    key=("post_id",),
    columns={
        "post_id": TEXT,
        "thread_id": TEXT,
        "parent_id": Nullable(TEXT),
        "event": TEXT,
        "rumour": FLAG,
        "time": TIME,
        "text": TEXT,
        "author_id": TEXT,
        "verified": FLAG,
        "followers": INTEGER,
    },
)
SOURCE_FOLDERS = {"source-tweet", "source-tweets"}
REPLY_FOLDERS = {"reactions", "replies"}
IS_RUMOUR = {"rumours": True, "non-rumours": False}
EVENT_SUFFIX = "-all-rnr-threads"
# By the annotation's `misinformation` and `true`.
VERACITY = {
    ("1", "0"): "false",
    ("1", "None"): "false",
    ("0", "1"): "true",
    ("0", "0"): "unverified",
}
TIME_FORMAT = "%a %b %d %H:%M:%S %z %Y"


def read_pheme(archive: Path) -> pd.DataFrame:
    """Return each distinct post in PHEME's `archive`, by event and thread, the source first."""
    posts = []
    for path, content in members(archive, _is_post):
        where = f"{archive} ({path})"
        try:
            posts.append(_post(path, parse_json(decode(content, where), where)))
        except (KeyError, TypeError, ValueError) as error:
            raise CorpusError(where, f"it is not a whole tweet ({error!r})") from error
    if not posts:
        raise CorpusError(archive, "it holds no <event>/rumours/<thread>/source-tweet/*.json")
    # Some threads repeat their source among the reactions.
    frame = pd.DataFrame(posts).sort_values(["event", "thread_id", "is_reply", "time", "post_id"])
    return frame.drop_duplicates("post_id", ignore_index=True).drop(columns="is_reply")


def _is_post(path: PurePosixPath) -> bool:
    match path.parts:
        case [*_, _, kind, _, folder, name] if name.endswith(".json"):
            return kind in IS_RUMOUR and folder in SOURCE_FOLDERS | REPLY_FOLDERS
    return False


def _post(path: PurePosixPath, tweet: Mapping[str, Any]) -> dict[str, Any]:
    event, kind, thread_id, folder, _ = path.parts[-5:]
    return tweet_fields(tweet, folder in REPLY_FOLDERS) | {
        "thread_id": thread_id,
        "event": event.removesuffix(EVENT_SUFFIX),
        "rumour": IS_RUMOUR[kind],
    }


def tweet_fields(tweet: Mapping[str, Any], is_reply: bool) -> dict[str, Any]:
    """Return the fields that we keep of a `tweet`'s JSON. It has a parent only if `is_reply`."""
    return {
        "post_id": tweet["id_str"],  # the numeric ids do not fit a float
        "parent_id": tweet["in_reply_to_status_id_str"] if is_reply else None,
        "is_reply": is_reply,
        "time": datetime.strptime(tweet["created_at"], TIME_FORMAT),
        "text": html.unescape(tweet["text"]),
        "author_id": tweet["user"]["id_str"],
        "verified": tweet["user"]["verified"],
        "followers": tweet["user"]["followers_count"],
    }


def read_veracity(archive: Path) -> pd.Series:
    """Read whether each rumour turned out to be true.

    Args:
        archive: PHEME's veracity release.

    Returns:
        By thread id, true, false or unverified. It is null where the annotation does not say.
    """
    veracities = {}
    for path, content in members(archive, lambda p: p.match("rumours/*/annotation.json")):
        where = f"{archive} ({path})"
        note = parse_json(decode(content, where), where)
        flags = str(note.get("misinformation")), str(note.get("true"))
        veracities[path.parent.name] = VERACITY.get(flags)
    if not veracities:
        raise CorpusError(archive, "it holds no rumours/<thread>/annotation.json")
    return pd.Series(veracities, dtype="str")


# The releases differ in their other events and non-rumours, and agree on these.
RUMOUR_THREADS = {
    "charliehebdo": 458,
    "ferguson": 284,
    "germanwings-crash": 238,
    "ottawashooting": 470,
    "sydneysiege": 522,
}
CORPUS = Corpus(
    TABLE,
    read_pheme,
    published={
        f"post_id == thread_id and rumour and event == '{event}'": count
        for event, count in RUMOUR_THREADS.items()
    },
)
