"""Splits a user's threads into those for training, validation and the test."""

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.settings import OwnFile
from undertone.stats.shares import MIN_UNITS

MIN_THREADS = 20  # with a reply, to train on
HELD_OUT_SHARE = 0.15  # of the threads, for validation, and as many for the test
SPLIT_WORDS = {"train": "train training", "validation": "validation val valid dev", "test": "test"}


def assign_splits(posts: pd.DataFrame, file: OwnFile, rng: np.random.Generator) -> pd.Series:
    """Put each thread in the training, validation or test split.

    Args:
        posts: What `read_posts` gave.
        file: The user's table, for messages.
        rng: Draws the held-out threads.

    Returns:
        Each post's split: the user's own if the table has one, and otherwise by thread at random. A
        thread without a reply is then a training thread.

    Raises:
        InputError: If too few threads have a reply, or one of the user's splits has none.
    """
    threads = np.sort(posts.thread_id[posts.depth > 0].unique())
    if len(threads) < MIN_THREADS:
        raise InputError(
            f"{file.path} has {len(threads)} threads with a reply, and training needs "
            f"{MIN_THREADS}. Add threads, or give a saved model as own.threads_model."
        )
    if posts.split.notna().all():
        if lacking := set(SPLIT_WORDS) - set(posts.split[posts.depth > 0]):
            raise InputError(
                f"{file.path} has no reply in the split {' or '.join(sorted(lacking))}. Put "
                "threads in each of the three, or leave the column out."
            )
        return posts.split
    size = max(MIN_UNITS, round(HELD_OUT_SHARE * len(threads)))  # fewer give no effect
    held_out = pd.Series(
        np.repeat(["validation", "test"], size), rng.permutation(threads)[: 2 * size]
    )
    return posts.thread_id.map(held_out).fillna("train")
