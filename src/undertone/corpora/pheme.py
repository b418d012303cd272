"""PHEME (Zubiaga et al. 2016): Twitter threads about breaking news."""

import html
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from undertone.corpora.corpus import Corpus
from undertone.corpora.files import CorpusError, decode, members, parse_json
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
TIME_FORMAT = "%a %b %d %H:%M:%S %z %Y"


def read_pheme(archive: Path) -> pd.DataFrame:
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
    is_reply = folder in REPLY_FOLDERS
    return {
        "post_id": tweet["id_str"],  # the numeric ids do not fit a float
        "thread_id": thread_id,
        "parent_id": tweet["in_reply_to_status_id_str"] if is_reply else None,
        "event": event,
        "rumour": IS_RUMOUR[kind],
        "is_reply": is_reply,
        "time": datetime.strptime(tweet["created_at"], TIME_FORMAT),
        "text": html.unescape(tweet["text"]),
        "author_id": tweet["user"]["id_str"],
        "verified": tweet["user"]["verified"],
        "followers": tweet["user"]["followers_count"],
    }


CORPUS = Corpus(TABLE, read_pheme, published={"post_id == thread_id": 5802, "text != ''": 102_440})
