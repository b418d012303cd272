"""empathy_concept_test: gain against cost, for the recommended vector and its baselines."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.concept.comparisons import PROBABILITY
from undertone.questions.concept.report_tables import TABLES
from undertone.questions.concept.scores import COSTS, SCORES
from undertone.questions.concept.settings import Condition
from undertone.report.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, legend_below, panels

TABLE = replace(
    TABLES["concept_comparisons"],
    description="What each way of asking for the concept gains and costs on the test prompts, "
    "beside the unsteered model at zero. Higher and further left is better. Every score runs from "
    "0 to 1, and bars are 95% intervals. To work, the vector must lie above zero and above the "
    "random directions. The best untrained vector was fitted to the texts' activations alone.",
)
LOOKS = {  # the recommended vector is drawn last, as it may be the untrained one
    Condition.RANDOM: (GREY, "X"),
    Condition.PROMPT: (ORANGE, "s"),
    Condition.BOTH: (GREEN, "D"),
    Condition.UNTRAINED: (PURPLE, "^"),
    Condition.VECTOR: (BLUE, "o"),
}
GAINS = {PROBABILITY: "gain in the A/B answer", "concept": "gain in the concept's score"}


def tabulate(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Keep the comparisons with the unsteered model."""
    shown = comparisons.score.isin([PROBABILITY, *(score.name for score in SCORES)])
    return comparisons[shown & (comparisons.baseline == Condition.UNSTEERED)]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a row for each model, with a panel for each cost."""
    gained = next(score for score in GAINS if score in set(table.score))
    costs = [score for score in COSTS if score.name in set(table.score)]
    figure, axes = panels(table.model.nunique(), len(costs), height=2.7)
    for row, (model, rows) in zip(axes, table.groupby("model", sort=False), strict=True):
        found = {(one.condition, one.score): one for one in rows.itertuples()}
        row[0].set_ylabel(GAINS[gained])
        for axis, score in zip(row, costs, strict=True):
            axis.axhline(0, color=INK, linewidth=0.7)
            axis.axvline(0, color=INK, linewidth=0.7)
            for condition, (color, marker) in LOOKS.items():
                if gain := found.get((condition, gained)):
                    cost = found[condition, score.name]
                    axis.vlines(-cost.value, gain.ci_low, gain.ci_high, color, linewidth=1)
                    axis.hlines(gain.value, -cost.ci_high, -cost.ci_low, color, linewidth=1)
                    look = {"color": color, "markersize": 7, "label": condition.value}
                    axis.plot(-cost.value, gain.value, marker, **look)
            axis.set(title=model, xlabel=f"loss of {score.title}")
    legend_below(figure, columns=len(LOOKS))
    return figure
