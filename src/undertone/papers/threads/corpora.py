"""Reads the threads paper's corpora.

PHEME (Zubiaga et al. 2016) has Twitter threads about breaking news, some with people's labels of
response type and evidence. RumourEval 2019 (Gorrell et al. 2019) adds threads from Reddit.
TweetEval (Barbieri et al. 2020) has people's labels of sentiment, offence and irony.
"""

import html
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from undertone.papers.corpus_files import (
    Corpus,
    CorpusError,
    Sheet,
    decode,
    members,
    parse_json,
    read_text,
)
from undertone.schema import FLAG, INTEGER, TEXT, TIME, Nullable, Table

PHEME_TABLE = Table(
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
    """Read each distinct post of PHEME, by event and thread, the source first."""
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
    return _tweet_fields(tweet, folder in REPLY_FOLDERS) | {
        "thread_id": thread_id,
        "event": event.removesuffix(EVENT_SUFFIX),
        "rumour": IS_RUMOUR[kind],
    }


def _tweet_fields(tweet: Mapping[str, Any], is_reply: bool) -> dict[str, Any]:
    """Pick the fields that we keep of a tweet's JSON. Only a reply has a parent."""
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
    """Read whether each rumour was true, false or unverified, by thread id, or null if unsaid."""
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
PHEME = Corpus(
    PHEME_TABLE,
    read_pheme,
    published={
        f"post_id == thread_id and rumour and event == '{event}'": count
        for event, count in RUMOUR_THREADS.items()
    },
)

PHEME_SCHEME_TABLE = Table(
    "Human annotations of English PHEME posts. A source has no response type, and the annotators "
    "were not asked for the evidence of a plain comment.",
    key=("post_id",),
    columns={"post_id": TEXT, "response_type": Nullable(TEXT), "evidentiality": Nullable(TEXT)},
)
ANNOTATIONS = "en-scheme-annotations.json"


def read_scheme(archive: Path) -> pd.DataFrame:
    """Read the response type and the evidence of each annotated English post."""
    files = list(members(archive, lambda path: path.name == ANNOTATIONS))
    if not files:
        raise CorpusError(archive, f"it holds no {ANNOTATIONS}")
    path, content = files[0]
    rows = []
    for number, line in enumerate(decode(content, archive).splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        where = f"{archive} ({path}), line {number}"
        match parse_json(line, where):
            case {"tweetid": str(post_id), **rest}:
                rows.append(
                    (post_id, rest.get("responsetype-vs-source"), rest.get("evidentiality"))
                )
            case _:
                raise CorpusError(where, "the annotation has no 'tweetid' text")
    return pd.DataFrame(rows, columns=list(PHEME_SCHEME_TABLE.columns))


PHEME_SCHEME = Corpus(PHEME_SCHEME_TABLE, read_scheme, published={"post_id != ''": 4560})

GONE = {"[deleted]", "[removed]"}


def read_rumoureval(archive: Path, key: Path | None) -> pd.DataFrame:
    """Read RumourEval's test threads, packed or not. The key has their stance and veracity.

    Reddit's "more" stubs stand for comments that were not fetched, and have no time or text.
    """
    posts = []
    for path, content in members(archive, _is_rumoureval_post):
        where = f"{archive} ({path})"
        try:
            posts.append(_rumoureval_post(path, parse_json(decode(content, where), where)))
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise CorpusError(where, f"it is no whole tweet or Reddit post ({error!r})") from error
    if not posts:
        raise CorpusError(archive, "it holds no <thread>/source-tweet/*.json")
    frame = pd.DataFrame(posts).sort_values(["thread_id", "is_reply", "time", "post_id"])
    frame = frame.drop_duplicates("post_id", ignore_index=True).drop(columns="is_reply")
    stances, veracities = ({}, {}) if key is None else _read_key(key)
    return frame.assign(stance=frame.post_id.map(stances), veracity=frame.thread_id.map(veracities))


def _is_rumoureval_post(path: PurePosixPath) -> bool:
    return path.suffix == ".json" and path.parent.name in SOURCE_FOLDERS | REPLY_FOLDERS


def _rumoureval_post(path: PurePosixPath, content: Mapping[str, Any]) -> dict[str, Any]:
    is_reply, platform = path.parent.name in REPLY_FOLDERS, "twitter"
    if "kind" in content:
        platform, fields = "reddit", _reddit_fields(content, is_reply)
    else:
        fields = _tweet_fields(content, is_reply)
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


TWEETEVAL_TABLE = Table(
    "TweetEval's tweets for sentiment, offence and irony.",
    key=("task", "split", "row"),
    columns={"task": TEXT, "split": TEXT, "row": INTEGER, "text": TEXT, "label": TEXT},
)
TWEETEVAL_LABELS = {
    "sentiment": {"0": "negative", "1": "neutral", "2": "positive"},
    "offensive": {"0": "not-offensive", "1": "offensive"},
    "irony": {"0": "non_irony", "1": "irony"},
}


def read_tweeteval(*files: Path) -> pd.DataFrame:
    """Read TweetEval from, in turn, a <task>/<split>_text.txt and its <split>_labels.txt."""
    pairs = zip(files[::2], files[1::2], strict=True)
    return pd.concat([_tweeteval_split(*pair) for pair in pairs], ignore_index=True)


def _tweeteval_split(text_file: Path, label_file: Path) -> pd.DataFrame:
    task, split = text_file.parent.name, text_file.name.removesuffix("_text.txt")
    texts, labels = _lines(text_file), _lines(label_file)
    if len(texts.cells) != len(labels.cells):
        problem = f"it has {len(texts.cells):,} lines, and {label_file} {len(labels.cells):,}"
        raise CorpusError(text_file, problem)
    rows = pd.DataFrame(
        {"text": texts.text("line"), "label": labels.coded("line", TWEETEVAL_LABELS[task])}
    )
    return rows.assign(task=task, split=split, row=range(len(rows)))


def _lines(path: Path) -> Sheet:
    # Not splitlines(): a tweet may hold a Unicode line separator.
    lines = [line.strip() for line in re.split(r"\r\n?|\n", read_text(path).rstrip())]
    return Sheet(str(path), pd.DataFrame({"line": lines}, index=range(1, len(lines) + 1)))


TWEETEVAL = Corpus(
    TWEETEVAL_TABLE,
    read_tweeteval,
    published={
        "task == 'sentiment'": 14_284,
        "task == 'offensive'": 12_776,
        "task == 'irony'": 3646,
    },
)
