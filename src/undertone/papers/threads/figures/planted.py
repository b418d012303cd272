"""threads_planted: the estimators on trees where the truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.causal.simulator import PLANTED_RESULTS
from undertone.papers.threads.variants import FORECASTER, model_name
from undertone.report.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    Look,
    dot_rows,
    legend_below,
    panels,
)

TABLE = replace(
    PLANTED_RESULTS,
    description="Simulated trees with planted effects and sources, with 95% intervals over "
    "threads. Each estimate should lie on its black bar. A thread's heat confounds toxicity and "
    "denial, which misleads the plain difference. Where the text reveals a post's sentiment, as "
    "real text does, the paper's C3T need not look up the thread, and its effects shrink. The "
    "forecasting C3T reads no text, and names no source. Sarcasm has the small effect.",
)
LOOKS = {
    "hidden c3t": Look("the paper's C3T, the text hides the labels", VERMILION, "v"),
    "revealing c3t": Look("the paper's C3T, the text reveals them", GREEN, "^"),
    f"revealing {FORECASTER}": Look("forecasting C3T, the text reveals them", BLUE),
    "hidden aipw": Look("doubly robust", ORANGE, "D"),
    "hidden plain": Look("plain difference, or a rule", GREY, "s"),
}


def draw(table: pd.DataFrame) -> Figure:
    """Draw the estimates of effects and of sources, each beside the truth."""
    figure, axes = panels(1, 2, height=3.6, share_y=False)
    table = table.assign(series=table.world + " " + table.estimator)
    effects, sources = table[table.tag != "source"], table[table.tag == "source"]
    truths = effects.groupby("tag", sort=False).truth.mean()
    axis = axes[0, 0]
    axis.axvline(0, color=INK, linewidth=0.7)
    lines = np.arange(len(truths))
    axis.vlines(truths, lines - 0.45, lines + 0.45, color=INK, label="the truth")
    dot_rows(axis, effects, "tag", list(truths.index), "series", LOOKS)
    axis.set(title="Planted effects", xlabel="change in negativity")
    rules = sources.estimator != "c3t"
    sources = sources.assign(
        line=sources.estimator.map(model_name),
        series=sources.series.mask(rules, sources.world + " plain"),
    )
    dot_rows(axes[0, 1], sources, "line", list(sources.line.unique()), "series", LOOKS)
    axes[0, 1].set(
        title="Planted sources", xlabel="Top-1, with two or more ancestors", xlim=(0, 1.03)
    )
    legend_below(figure, columns=2)
    return figure
