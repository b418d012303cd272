"""threads_calibration: do a tag's probabilities mean what they say?"""

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.scheme import TAGS
from undertone.report.style import BLUE, GREY, INK, legend_below, panels, say
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Table
from undertone.stats.calibration import calibration_error, probability_bins

TABLE = Table(
    "A probability means what it says where it lies on the diagonal. Each panel has a tag's stated "
    "probability against its observed frequency, before and after Platt scaling, on replies that "
    "were neither fitted nor calibrated on. A point's area follows its count, and the dotted line "
    "is the threshold. Each title gives the expected calibration error before and after, and whose "
    "labels these are. An inverted tag is one whose confidence the scaling reversed, which fails "
    "its control.",
    key=("tag", "stage", "stated"),
    columns={
        **dict.fromkeys(["tag", "stage", "origin"], TEXT),
        **dict.fromkeys(["stated", "observed", "error", "threshold"], NUMBER),
        "n": INTEGER,
        "inverted": FLAG,
    },
)
STAGES = {"before": ("confidence", GREY), "after": ("probability", BLUE)}


def tabulate(checks: pd.DataFrame, calibration: pd.DataFrame) -> pd.DataFrame:
    """Bin each tag's held-out examples by their probability, before and after scaling.

    A tag is checked on the kind of labels that it was calibrated on.
    """
    table = []
    for fit in calibration.dropna(subset="threshold").itertuples():
        rows = checks[(checks.task == fit.tag) & (checks.origin == fit.origin)]
        for stage, (column, _) in STAGES.items():
            stated = rows[column].to_numpy(float)
            error = calibration_error(stated, rows.positive.to_numpy(float))
            for _, part in rows.groupby(probability_bins(stated)):
                point = part[column].mean(), part.positive.mean(), error, fit.threshold, len(part)
                table.append((fit.tag, stage, fit.origin, *point, fit.slope <= 0))
    return pd.DataFrame(table, columns=list(TABLE.columns))


def draw(table: pd.DataFrame) -> Figure:
    """Draw a reliability diagram for each tag."""
    figure, axes = panels(2, len(TAGS) // 2, height=2.2)
    for axis, tag in zip(axes.flat, TAGS, strict=True):
        rows = table[table.tag == tag]
        axis.set(title=tag, xlim=(0, 1), ylim=(-0.04, 1.04), xticks=[0, 0.5, 1])
        if rows.empty:
            say(axis, "too few labels")
            continue
        axis.plot([0, 1], [0, 1], color=INK, linewidth=0.7)
        axis.axvline(rows.threshold.iloc[0], color=INK, linewidth=0.7, linestyle=":")
        for stage, (_, color) in STAGES.items():
            points = rows[rows.stage == stage]
            axis.plot(
                points.stated, points.observed, color=color, linewidth=1, label=f"{stage} scaling"
            )
            axis.scatter(points.stated, points.observed, 4 + 120 * points.n / points.n.sum(), color)
        before, after = rows.groupby("stage", sort=False).error.first()
        whose = "model-labelled" if "model" in rows.origin.iloc[0] else "human labels"
        count = rows.n.sum() // len(STAGES)
        outcome = (
            "inverted, so failed"
            if rows.inverted.any()
            else f"error {before:.2f}, then {after:.2f}"
        )
        axis.set_title(f"{tag}\n{outcome}\n{whose}, n = {count:,}", fontsize=8.5)
    for axis in axes[:, 0]:
        axis.set_ylabel("observed frequency")
    for axis in axes[-1]:
        axis.set_xlabel("stated probability")
    legend_below(figure, columns=2)
    return figure
