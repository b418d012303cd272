"""ATE_m(k): each tag's average effect on later negativity."""

import pandas as pd

from undertone.stats.bootstrap import Bootstrap
from undertone.threads.tables import EFFECTS


def average_effects(post_effects: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """The mean over posts and seeds, with an interval that resamples both threads and seeds."""
    table = []
    for (tag, k), rows in post_effects.groupby(["tag", "k"], sort=False):
        known = rows.dropna(subset="effect")
        estimate = bootstrap.mean(known.effect, clusters=known.thread_id, repeats=known.seed)
        table.append((tag, "c3t", k, "test", "all", *estimate, known.post_id.nunique()))
    return pd.DataFrame(table, columns=list(EFFECTS.columns))
