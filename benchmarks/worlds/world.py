"""A simulated world, in which a user's question has a known answer."""

from collections.abc import Callable
from typing import NamedTuple


class World(NamedTuple):
    """A kind of data set, which is drawn with the effect that the question asks about, or without.

    Attributes:
        question: The question's id, as in `answers.parquet`.
        name: What may mislead the answer there, as a phrase for a table.
        answer: Takes a seed and whether the effect is real. It draws a data set, asks Undertone,
            and returns "yes", "no" or "cannot tell". A yes of the wrong sign is "wrong sign".
    """

    question: str
    name: str
    answer: Callable[[int, bool], str]
