"""How a score follows the steering strength. Everything is paired by prompt."""

import pandas as pd

CURVE = ["model", "instrument", "facet", "direction"]


def paired_changes(scores: pd.DataFrame, generations: pd.DataFrame) -> pd.DataFrame:
    """Each steered reply's score minus that of its prompt's unsteered reply; null if either is."""
    replies = scores.merge(generations, on="generation_id")
    pair = ["model", "instrument", "facet", "prompt_id"]
    baseline = replies[replies.intervention == "none"].set_index(pair).score.rename("baseline")
    steered = replies[replies.intervention == "steer"].join(baseline, on=pair)
    return steered.assign(change=steered.score - steered.baseline)[
        [*CURVE, "prompt_id", "alpha", "change"]
    ]


def prompt_slopes(curve: pd.DataFrame) -> pd.Series:
    """Each prompt's least-squares slope of score on α, with its unsteered reply as a point."""
    read = curve.dropna(subset="change")
    origin = read.drop_duplicates("prompt_id").assign(alpha=0.0, change=0.0)
    points = pd.concat([origin, read], ignore_index=True)
    centred = points.alpha - points.groupby("prompt_id").alpha.transform("mean")
    by_prompt = points.prompt_id
    return (centred * points.change).groupby(by_prompt).sum() / (centred**2).groupby(
        by_prompt
    ).sum()
