"""empathy_concept_test: the recommended vector beside its baselines, on the test prompts."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.concept.comparisons import PROBABILITY
from undertone.questions.concept.report_tables import TABLES
from undertone.questions.concept.scores import SCORES
from undertone.questions.concept.settings import Condition
from undertone.report.style import BLUE, GREEN, GREY, INK, ORANGE, Look, dot_rows, panels

TABLE = replace(
    TABLES["concept_comparisons"],
    description="How each way of asking for the concept changes the replies to the test prompts, "
    "beside the unsteered model. Every score runs from 0 to 1, and bars are 95% intervals. "
    "To work, the vector must lie to the right of zero and of the random directions in the first "
    "panel. It costs fluency or relevance if it lies to the left of zero in the others.",
)
COLORS = {
    Condition.VECTOR: BLUE,
    Condition.RANDOM: GREY,
    Condition.PROMPT: ORANGE,
    Condition.BOTH: GREEN,
}
TITLES = {PROBABILITY: "matching A/B answer", **{score.name: score.title for score in SCORES}}


def tabulate(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Keep the comparisons with the unsteered model."""
    return comparisons[
        (comparisons.baseline == Condition.UNSTEERED) & comparisons.score.isin(TITLES)
    ]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a row for each model, with a panel for each score."""
    scores = [score for score in TITLES if score in set(table.score)]
    figure, axes = panels(table.model.nunique(), len(scores), height=1.7)
    order = [condition.value for condition in COLORS]
    for row, (model, rows) in zip(axes, table.groupby("model", sort=False), strict=True):
        row[0].set_ylabel(model)
        for axis, score in zip(row, scores, strict=True):
            if axis is not row[0]:
                axis.sharex(row[0])
            axis.axvline(0, color=INK, linewidth=0.7)
            for condition, color in COLORS.items():
                look = {condition.value: Look(condition.value, color)}
                dot_rows(axis, rows[rows.score == score], "condition", order, "condition", look)
            axis.set(title=TITLES[score], xlabel="change from unsteered")
    return figure
