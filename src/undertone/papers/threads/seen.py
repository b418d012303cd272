"""Recognises the threads that a saved model was trained or selected on, whatever their ids."""

import hashlib
from pathlib import Path

import pandas as pd

from undertone.inputs.settings import OwnFile
from undertone.papers.threads.text import normalise
from undertone.storage import read_header

SEEN = "seen"  # the split of such threads, which get predictions and count in no score
MIN_CHARACTERS = 40  # a shorter exchange can recur by chance


def thread_digests(posts: pd.DataFrame) -> pd.Series:
    """Digest the exchanges that tell each thread from others, even if it has grown or been cut.

    An exchange is a post's text with its parent's. Short ones and those that several threads share,
    such as greetings, are left out, but for each thread's longest.

    Args:
        posts: Whole threads.

    Returns:
        One or more digests for each thread, indexed by its id.
    """
    posts = posts.reset_index(drop=True)
    texts = normalise(posts.text)
    exchanges = posts.parent_id.map(texts.set_axis(posts.post_id)).fillna("") + "\n" + texts
    length, threads = exchanges.str.len(), posts.thread_id
    telling = (length >= MIN_CHARACTERS) & (threads.groupby(exchanges).transform("nunique") == 1)
    kept = telling | (length == length.groupby(threads).transform("max"))
    digests = [hashlib.sha256(text.encode()).hexdigest()[:16] for text in exchanges[kept]]
    return pd.Series(digests, threads[kept], dtype="str")


def seen_by(weights: Path, posts: pd.DataFrame, file: OwnFile) -> pd.Series:
    """Flag the posts of the threads that a saved model has learnt from, and say how many they are.

    Args:
        weights: The model's file.
        posts: The user's threads.
        file: Their table, which takes the note.

    Returns:
        A flag for each post. None is set if the file has no record of its threads.
    """
    if (record := read_header(weights).get("seen")) is None:
        file.note(
            f"{weights.name} does not record the threads that it was trained on, so the run cannot "
            "check for them. If any are here, its scores and effects are too good: train it again."
        )
        return pd.Series(False, posts.index)
    digests = thread_digests(posts)
    seen = digests.index[digests.isin(record.split())].unique()
    file.note(
        "Threads that the saved model was trained or selected on, which get predictions but count "
        f"in none of its scores or effects: {len(seen):,} of {posts.thread_id.nunique():,}."
    )
    return posts.thread_id.isin(seen)
