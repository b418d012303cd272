"""empathy_classifier: where the trained instrument goes wrong."""

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.empathy.design import LEVELS
from undertone.papers.empathy.figures.labels import SCORES
from undertone.report.style import INK, panels
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table

TABLE = Table(
    "The classifier against EPITOME's human levels, on seekers that it has not seen. Each cell has "
    "its count and its share of the row, and a good classifier is dark on the diagonal. The "
    "control is the macro-F1 of always predicting the majority class.",
    key=("facet", "level", "predicted"),
    columns={
        "facet": TEXT,
        **dict.fromkeys(["level", "predicted", "n"], INTEGER),
        "share": Nullable(NUMBER),
        "macro_f1": NUMBER,
        "majority_macro_f1": NUMBER,
    },
)


def tabulate(predictions: pd.DataFrame, metrics: pd.DataFrame) -> pd.DataFrame:
    """Count each facet's confusion matrix, with a row for each cell."""
    cells = pd.MultiIndex.from_product([metrics.facet, LEVELS, LEVELS], names=TABLE.key)
    counts = predictions.groupby(list(TABLE.key)).size().reindex(cells, fill_value=0)
    shares = counts / counts.groupby(["facet", "level"]).transform("sum")
    table = pd.DataFrame({"n": counts, "share": shares}).reset_index()
    return table.merge(metrics.drop(columns="n"), on="facet")


def draw(table: pd.DataFrame) -> Figure:
    """Draw a confusion matrix for each facet."""
    figure, axes = panels(1, table.facet.nunique(), share_y=False)
    for axis, (facet, cells) in zip(axes.flat, table.groupby("facet", sort=False), strict=True):
        shares = cells.pivot(index="level", columns="predicted", values="share")
        axis.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for cell in cells.itertuples():
            text = f"{cell.n}\n{cell.share:.0%}" if pd.notna(cell.share) else "0"
            color = "white" if cell.share > 0.55 else INK
            axis.text(cell.predicted, cell.level, text, ha="center", va="center", color=color)
        first = cells.iloc[0]
        axis.grid(visible=False)
        axis.set(
            xticks=LEVELS,
            xlabel="predicted level",
            yticks=LEVELS,
            ylabel="labelled level",
            title=f"{facet.capitalize()} ({SCORES[facet]}), n = {cells.n.sum()}\n"
            f"macro-F1 {first.macro_f1:.2f}; majority class {first.majority_macro_f1:.2f}",
        )
    return figure
