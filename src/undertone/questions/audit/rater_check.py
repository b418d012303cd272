"""The positive control of an audit's rater: whether it tells the items that people find hard."""

import pandas as pd

from undertone.annotation.controls import control_auc
from undertone.inputs.items.stance import DIMENSIONS
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.stats.estimate import UNKNOWN, Estimate

DRAWS = 2000


def check_rater(items: pd.DataFrame, ratings: pd.DataFrame | None, seed: int) -> Estimate:
    """Measure how well SICI separates the items that people rated hard from those rated easy.

    Items are compared within their gold label and their third of the lengths, so that a rater earns
    little by detecting those.

    Args:
        items: The items, with `gold` and `sici`.
        ratings: People's scores for some of them, on any of the dimensions, or None.
        seed: Draws the resamples.

    Returns:
        The AUC between the hardest third and the easiest, which is unknown with too few ratings.
    """
    if ratings is None or "sici" not in items:
        return UNKNOWN
    scores = ratings.set_index("item_id")[list(DIMENSIONS)]
    # People may have rated different dimensions of different items.
    hardness = (scores - scores.mean()).mean(axis="columns")
    rows = items.assign(hard=items.item_id.map(hardness)).dropna(subset=["hard", "sici"])
    rows = rows.assign(hard=rows.hard.rank(pct=True), long=rows.text.str.len().rank(pct=True))
    rows = rows[(rows.hard - 0.5).abs() > 1 / 6]
    strata = rows.groupby([rows.gold, (3 * rows.long).clip(upper=2.5) // 1]).ngroup()
    bootstrap = Bootstrap(random_stream(seed, "stance_audit"), DRAWS)
    return control_auc(rows.sici, rows.hard > 0.5, bootstrap, rows.text, strata)
