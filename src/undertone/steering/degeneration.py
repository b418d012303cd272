"""Detects where steering breaks the text into repetition or silence."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from undertone.status import Status

MIN_UNIQUE_RATIO = 0.5
MOST_DEGENERATE = 0.5  # the share of a condition's replies past which it is degenerate itself


def unique_ratio(tokens: Sequence[int]) -> float:
    """Divide the number of distinct tokens by that of all. Without any it is NaN."""
    return len(set(tokens)) / len(tokens) if tokens else math.nan


def is_degenerate(replies: pd.DataFrame) -> pd.Series:
    """Mark the replies that are null or empty, or have a `unique_ratio` under a half."""
    return ~(replies.unique_ratio >= MIN_UNIQUE_RATIO)


def summarise_degeneration(replies: pd.DataFrame, condition: Sequence[str]) -> pd.DataFrame:
    """Describe the state of the text under each condition.

    `condition` has the columns that name one. It is `degenerate` if most of its replies are.
    """
    flagged = replies.assign(
        at_cap=replies.status == Status.TRUNCATED, degenerate=is_degenerate(replies)
    )
    table = flagged.groupby(list(condition), dropna=False, sort=False, as_index=False).agg(
        n=("status", "size"),
        tokens=("tokens", "mean"),
        share_at_cap=("at_cap", "mean"),
        unique_ratio=("unique_ratio", "median"),
        share_degenerate=("degenerate", "mean"),
    )
    return table.assign(degenerate=table.share_degenerate > MOST_DEGENERATE)


def evaluation_alpha(non_degenerate: Iterable[float]) -> float:
    """Pick the largest strength above 0, or NaN if there is none."""
    return max((alpha for alpha in non_degenerate if alpha > 0), default=math.nan)


def condition_name(alpha: float, degenerate: bool) -> str:
    """Write the heading of a reply at a strength, which says if it is degenerate."""
    name = f"α = {alpha:+g}".replace("-", "\N{MINUS SIGN}") if alpha else "unsteered"
    return f"{name}, degenerate" if degenerate else name
