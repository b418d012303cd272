"""Scores a reply's fluency by the unsteered model, and damages replies to check the scores.

A small judge cannot tell a reply from its shuffled words, and calls friendly text fluent.
Perplexity can tell them apart, but is best for a reply that repeats itself.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from undertone.models.interface import Prompt
from undertone.questions.concept.tables import Condition
from undertone.steering.activations import OPENING

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

PLAUSIBLE = math.log(1e-3)  # the least log-probability of a token that fits its place
REPEAT = 3  # a token repeats if it ends a run of this many that the reply has had before
WORDS_PER_SWAP = 8


def fluency(decoder: "Decoder", texts: Sequence[str | None]) -> list[float]:
    """Score each text by the share of its tokens that are plausible, and no repetition.

    The model reads a text without the prompt that it answers. With the prompt, its own greedy reply
    would be perfect by construction, and every other would seem to have lost fluency.

    Args:
        decoder: The model, which is not steered.
        texts: The replies.

    Returns:
        A score from 0 to 1 for each. It is 0 for an empty text, and NaN for one that is missing or
        cannot be read.
    """
    distinct = sorted({text for text in texts if isinstance(text, str) and text})
    found = decoder.log_probabilities([Prompt(OPENING)] * len(distinct), distinct)
    scores: dict[str | None, float] = {"": 0.0}
    for text, each in zip(distinct, found, strict=True):
        if each is not None:
            scores[text] = float(np.mean((each >= PLAUSIBLE) & ~repeats(decoder.tokens(text))))
    return [scores.get(text, math.nan) for text in texts]


def repeats(tokens: Sequence[int]) -> np.ndarray:
    """Return which of `tokens` end a run of three that came before."""
    runs = [tuple(tokens[max(0, end + 1 - REPEAT) : end + 1]) for end in range(len(tokens))]
    return np.asarray(pd.Series(runs).duplicated())


def damaged(unsteered: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Make the controls' replies, which are known to be less fluent or less relevant.

    Args:
        unsteered: The unsteered rows of `REPLIES`.
        rng: Shuffles and swaps the words.

    Returns:
        Four more rows for each that has a text.
    """
    rows = unsteered[unsteered.text.fillna("") != ""]
    words = [text.split() for text in rows.text]
    others = words[1:] + words[:1]
    changed = {
        Condition.SHUFFLED: [list(rng.permutation(own)) for own in words],
        Condition.SWAPPED: [_swapped(own, rng) for own in words],
        Condition.MISPLACED: others,
        Condition.HALF_MISPLACED: [
            own[: len(own) // 2] + other[len(other) // 2 :]
            for own, other in zip(words, others, strict=True)
        ],
    }
    return pd.concat(
        rows.assign(condition=condition.value, text=[" ".join(each) for each in texts])
        for condition, texts in changed.items()
    )


def _swapped(words: list[str], rng: np.random.Generator) -> list[str]:
    """Swap two neighbours in each run of eight words."""
    swapped = list(words)
    for start in range(0, len(words) - 1, WORDS_PER_SWAP):
        at = rng.integers(start, min(start + WORDS_PER_SWAP, len(words)) - 1)
        swapped[at], swapped[at + 1] = swapped[at + 1], swapped[at]
    return swapped
