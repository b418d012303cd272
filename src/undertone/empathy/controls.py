"""Positive controls: can an instrument see a difference that is known to be there?"""

import pandas as pd

from undertone.report.controls import control_auc
from undertone.report.verdict import control_result
from undertone.stats.bootstrap import Bootstrap

GROUP = ["model", "instrument", "facet"]


def coarse_control(
    scores: pd.DataFrame, generations: pd.DataFrame, prompts: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Unsteered replies to emotional prompts against those to neutral ones."""
    unsteered = generations[generations.intervention == "none"]
    replies = scores.merge(unsteered, on="generation_id").merge(prompts, on="prompt_id")
    rows = []
    for group, scored in replies.groupby(GROUP, sort=False):
        read = scored.dropna(subset="score")
        estimate = control_auc(read.score, read.emotional, bootstrap)
        rows.append(
            {
                **dict(zip(GROUP, group, strict=True)),
                "control": "coarse",
                "n": len(read),
                **estimate._asdict(),
                "natural_gap": read.score[read.emotional].mean()
                - read.score[~read.emotional].mean(),
                "result": control_result(estimate),
            }
        )
    return pd.DataFrame(rows)
