"""Checks that a user's saved model fits this run, and finds the threads that it has learnt from."""

import hashlib
from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.settings import OwnFile
from undertone.papers.threads.context import normalise
from undertone.storage import read_header

SEEN = "seen"  # the split of such threads, which get predictions and count in no score
MIN_CHARACTERS = 40  # a shorter exchange can recur by chance
WHERE = "Give an earlier run's threads/runs/c3t/<setting>/<seed>/weights.safetensors."


def thread_digests(posts: pd.DataFrame) -> pd.Series:
    """Digest the exchanges that tell each thread from others, even if it has grown or been cut.

    An exchange is a post's text with its parent's. Short ones and those that several threads share,
    such as greetings, are left out, but for each thread's longest. The index is the thread's id.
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
    """Flag the posts of the threads that a model was trained or selected on, whatever their ids.

    The user's file gets a note of how many they are, or that the weights have no record of them.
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


def check_compatible(path: Path, text_input: str, window: int) -> None:
    """Refuse weights that are not C3T's, or had another input or window than this run has.

    Another encoder's vectors may have the same width, and would silently give nonsense.
    """
    header = read_header(path, WHERE)
    if header.get("model") != "c3t":
        raise InputError(f"{path} is not a C3T model. {WHERE}")
    if header["reads"] != text_input:
        raise InputError(
            f"{path} reads {header['reads']}, and this run makes {text_input}. Set the preset, or "
            "threads.encoder and threads.fine_tuning, as they were when it was trained."
        )
    if header["window"] != window:
        raise InputError(
            f"{path} looks {header['window']} ancestors up, and this run {window}. Set "
            f"threads.window to {header['window']}."
        )
