"""empathy_dose_response: the change in each score as steering grows stronger."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.empathy.dose import CURVE, paired_changes
from undertone.report.style import BLUE, INK, ORANGE, intervals, legend_below, panels
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Table
from undertone.stats.bootstrap import Bootstrap

TABLE = Table(
    "The mean change in a judge's score from each prompt's unsteered reply, with 95% intervals "
    "over prompts. A direction that controls its facet rises from left to right in that facet's "
    "panel. Each title gives the judge's coarse control: where it failed, a flat line shows "
    "nothing. There is no random-direction baseline, so a change may be that of any disturbance.",
    key=(*CURVE, "alpha"),
    columns={
        **dict.fromkeys(CURVE, TEXT),
        "alpha": NUMBER,
        "n": INTEGER,
        **ESTIMATE,
        "control": TEXT,
    },
)
PANEL = ["model", "instrument", "facet"]
COLORS = {"resonance": BLUE, "recognition": ORANGE}
SCORE_NAMES = {"resonance": "Affective", "recognition": "Cognitive"}


def tabulate(
    scores: pd.DataFrame, generations: pd.DataFrame, controls: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    points = paired_changes(scores, generations).groupby(list(TABLE.key), sort=False).change
    rows = [(*key, change.count(), *bootstrap.mean(change.dropna())) for key, change in points]
    results = controls[controls.control == "coarse"].set_index(PANEL).result.rename("control")
    return pd.DataFrame(rows, columns=[*TABLE.key, "n", *ESTIMATE]).join(results, on=PANEL)


def draw(table: pd.DataFrame) -> Figure:
    pairs = table.groupby(["model", "instrument"], sort=False)
    figure, axes = panels(len(pairs), len(SCORE_NAMES))
    for row, (_, pair) in zip(axes, pairs, strict=True):
        for axis, facet in zip(row, SCORE_NAMES, strict=True):
            _draw_panel(axis, pair[pair.facet == facet])
        row[0].set_ylabel("change in score (points, scale 1 to 7)")
    legend_below(figure, columns=2)
    return figure


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    axis.axhline(0, color=INK, linewidth=0.7)
    origin = pd.DataFrame([{"alpha": 0.0, "value": 0.0}])
    nudge = rows.alpha.abs().max() / 80
    for side, (direction, color) in zip((-1, 1), COLORS.items(), strict=True):
        curve = pd.concat([rows[rows.direction == direction], origin]).sort_values("alpha")
        label = f"steering {direction.capitalize()}"
        intervals(axis, curve.alpha + side * nudge, curve, color, label, line="-")
    first = rows.iloc[0]
    axis.set(
        xticks=sorted({0.0, *rows.alpha}),
        xlabel="strength α (standard deviations)",
        title=f"{SCORE_NAMES[first.facet]} score of {first.model}, by {first.instrument}\n"
        f"coarse control {first.control}; n = {rows.n.max()} prompts",
    )
