"""empathy_concept_search: how well each method and layer steers."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.concept.report_tables import TABLES
from undertone.questions.concept.search import promising
from undertone.report.style import BLUE, GREY, INK, Look, dot_rows, legend_below, panels

TABLE = replace(
    TABLES["concept_search"],
    description="Every candidate vector's gain in the concept at its first strength, on a "
    "few validation prompts, with 95% intervals. A candidate is a method, a layer, and whether the "
    "model read the texts as a user's message or as its own reply. They are ordered by gain less "
    "damage, and the best went on to be refined, and to more strengths and prompts.",
)
LOOKS = {
    "sound": Look("replies stay sound", BLUE),
    "damaged": Look("replies are damaged", GREY, "X"),
}


def tabulate(search: pd.DataFrame) -> pd.DataFrame:
    """Keep each candidate's best row of the first round, the best first."""
    return promising(search).drop_duplicates(["model", "candidate"])


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each model."""
    height = 0.6 + 0.18 * table.model.value_counts().max()
    figure, axes = panels(table.model.nunique(), 1, height, share_y=False)
    marked = table.assign(state=table.sound.map({True: "sound", False: "damaged"}))
    for axis, (model, rows) in zip(axes.flat, marked.groupby("model", sort=False), strict=True):
        axis.axvline(0, color=INK, linewidth=0.7)
        for state, look in LOOKS.items():
            dot_rows(axis, rows, "candidate", list(rows.candidate), "state", {state: look})
        axis.set(title=model, xlabel="gain in the concept")
    legend_below(figure, columns=2)
    return figure
