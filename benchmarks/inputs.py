"""Tables of any size for timing. They hold real tweets, so they need UNDERTONE_DATA."""

import numpy as np
import pandas as pd

from benchmarks.audit import tweets


def posts(size: int) -> pd.DataFrame:
    """Return posts in threads of ten, with a move, an outcome, and a system's labels."""
    rng, pool = np.random.default_rng(size), tweets("sentiment", "test")
    rows = pool.sample(size, replace=size > len(pool), random_state=rng, ignore_index=True)
    number, place = np.arange(size), np.arange(size) % 10
    parents = number - 1 - (rng.random(size) * place).astype(int)
    sure = rng.uniform(0.05, 0.95, size)
    return rows.assign(
        id=number.astype(str),
        parent_id=pd.Series(parents.astype(str)).where(place > 0),
        author=rng.integers(size // 3, size=size).astype(str),
        site=rng.choice(["app", "forum", "web"], size),
        apology=rng.random(size) < 0.2,
        score=rng.normal(size=size).round(2),
        prediction=rows.label.where(rng.random(size) < 0.8, "neutral"),
        polite=sure > 0.5,
        polite_confidence=sure,
        truth=rng.random(size) < sure,
    )


def audited(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[["id", "text", "label", "prediction", "site"]]


def threaded(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[["id", "parent_id", "author", "text", "apology", "score"]]


def measured(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a model's labels, and people's labels of 300 items."""
    rows = rows.rename(columns={"id": "item_id"})
    by_people = rows[["item_id"]].assign(polite=rows.truth).sample(300, random_state=0)
    return rows[["item_id", "site", "polite", "polite_confidence"]], by_people
