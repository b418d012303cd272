"""RumourEval 2019 (Gorrell et al. 2019): rumour threads from Twitter and Reddit."""

import html
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from undertone.inputs.tables.text_files import CorpusError, decode, members, parse_json, read_text
from undertone.papers.corpora.pheme import REPLY_FOLDERS, SOURCE_FOLDERS, tweet_fields

GONE = {"[deleted]", "[removed]"}


def read_rumoureval(archive: Path, key: Path | None) -> pd.DataFrame:
    """Read RumourEval's test threads.

    Args:
        archive: The test data, packed or unpacked.
        key: The file of gold labels, or None to leave stance and veracity null.

    Returns:
        A row for each post, with its platform. Reddit's "more" stubs stand for comments that were
        not fetched, and have no time or text.
    """
    posts = []
    for path, content in members(archive, _is_post):
        where = f"{archive} ({path})"
        try:
            posts.append(_post(path, parse_json(decode(content, where), where)))
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise CorpusError(where, f"it is no whole tweet or Reddit post ({error!r})") from error
    if not posts:
        raise CorpusError(archive, "it holds no <thread>/source-tweet/*.json")
    frame = pd.DataFrame(posts).sort_values(["thread_id", "is_reply", "time", "post_id"])
    frame = frame.drop_duplicates("post_id", ignore_index=True).drop(columns="is_reply")
    stances, veracities = ({}, {}) if key is None else _read_key(key)
    return frame.assign(stance=frame.post_id.map(stances), veracity=frame.thread_id.map(veracities))


def _is_post(path: PurePosixPath) -> bool:
    return path.suffix == ".json" and path.parent.name in SOURCE_FOLDERS | REPLY_FOLDERS


def _post(path: PurePosixPath, content: Mapping[str, Any]) -> dict[str, Any]:
    is_reply, platform = path.parent.name in REPLY_FOLDERS, "twitter"
    if "kind" in content:
        platform, fields = "reddit", _reddit_fields(content, is_reply)
    else:
        fields = tweet_fields(content, is_reply)
    return fields | {"thread_id": path.parts[-3], "platform": platform}


def _reddit_fields(content: Mapping[str, Any], is_reply: bool) -> dict[str, Any]:
    post = content["data"] if is_reply else content["data"]["children"][0]["data"]
    parent = post["parent_id"].partition("_")[2] if is_reply else None  # t1_<id> or t3_<id>
    fields = {"post_id": post["id"], "parent_id": parent, "is_reply": is_reply}
    if content["kind"] == "more":
        return fields
    parts = [post["body"]] if is_reply else [post["title"], post["selftext"]]
    return fields | {
        "time": datetime.fromtimestamp(float(post["created_utc"]), UTC),
        "text": html.unescape("\n".join(part for part in parts if part not in GONE)).strip(),
        "author_id": None if post["author"] in GONE else post["author"],
    }


def _read_key(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    match parse_json(read_text(path), path):
        case {"subtaskaenglish": dict(stances), "subtaskbenglish": dict(veracities)}:
            return stances, veracities
    raise CorpusError(path, "it has no 'subtaskaenglish' and 'subtaskbenglish'")
