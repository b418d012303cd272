"""ATE_m(k): each tag's average effect on later negativity."""

import pandas as pd

from undertone.stats.bootstrap import Bootstrap
from undertone.stats.repeats import widen_for_seeds
from undertone.threads.tables import EFFECTS


def average_effects(post_effects: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """The mean over posts and seeds, with an interval that allows for both threads and seeds."""
    table = []
    for (tag, k), rows in post_effects.groupby(["tag", "k"], sort=False):
        known = rows.dropna(subset="effect")
        over_threads = bootstrap.mean(known.effect, clusters=known.thread_id)
        estimate = widen_for_seeds(over_threads, known.groupby("seed").effect.mean())
        table.append((tag, "c3t", k, "test", "all", *estimate, known.post_id.nunique()))
    return pd.DataFrame(table, columns=list(EFFECTS.columns))
