"""empathy_ablation: what is lost when a direction is taken out of every layer."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.empathy.analysis.controls import overall_result
from undertone.papers.empathy.design import CONCEPT, MEAN_ABLATION, ZERO_ABLATION, facets_by_arm
from undertone.papers.empathy.figures.labels import arm_looks, points
from undertone.report.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    Look,
    dot_rows,
    legend_below,
    panels,
    say,
)
from undertone.report.verdict import Control
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

KEY = ("model", "instrument", "arm", "facet", "contrast")
TABLE = Table(
    "Right of zero, the model needs a direction for that direction's own score. Each point is how "
    "far the score drops when the direction is held at its mean or at zero, beside doing so to "
    "random ones, with its 95% interval. Orange is what a change of length does not explain. The "
    "last panel gives the replies that degenerate, which are left out; an ablation with mostly "
    "those has no point.",
    key=KEY,
    columns={
        **dict.fromkeys(KEY, TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "p_permutation": Nullable(NUMBER),
        "p_wilcoxon": Nullable(NUMBER),
        "share_at_cap": NUMBER,
        "share_degenerate": Nullable(NUMBER),
        "degenerate": TEXT,
        "control": TEXT,
    },
)
TARGETS = {MEAN_ABLATION: "the mean", ZERO_ABLATION: "zero"}
LOOKS = {
    "mean_ablation_drop": Look("to the mean", BLUE),
    "mean_ablation_drop_after_length": Look("to the mean, after the length control", ORANGE),
    "ablation_drop": Look("to zero", BLUE, "x"),
    "ablation_drop_after_length": Look("to zero, after the length control", ORANGE, "x"),
}


def tabulate(
    effects: pd.DataFrame, controls: pd.DataFrame, conditions: pd.DataFrame
) -> pd.DataFrame:
    """Keep the effects of ablation, each marked by its controls and its degenerate replies."""
    rows = effects[effects.contrast.isin(list(LOOKS))]
    known = [overall_result(controls, r.model, r.instrument, r.facet) for r in rows.itertuples()]
    ablated = conditions[conditions.intervention.isin(list(TARGETS))]
    at_cap = (ablated.share_at_cap * ablated.n).groupby(ablated.model).sum()
    own = ablated[ablated.kind == CONCEPT].set_index(["model", "arm", "intervention"], drop=False)
    names = (own.direction + " to " + own.intervention.map(TARGETS))[own.degenerate]
    broken = names.groupby(level="model").agg(", ".join)
    how = np.where(rows.contrast.str.startswith("mean"), MEAN_ABLATION, ZERO_ABLATION)
    return rows.assign(
        control=known,
        share_at_cap=rows.model.map(at_cap / ablated.groupby("model").n.sum()),
        share_degenerate=list(
            map(own.share_degenerate.get, zip(rows.model, rows.arm, how, strict=True))
        ),
        degenerate=[broken.get(model, "") for model in rows.model],
    )


def draw(table: pd.DataFrame) -> Figure:
    """Draw for each model a panel for each instrument, and one for degeneration."""
    table = table[table.facet == table.arm.map(facets_by_arm(table.arm))]
    figure, axes = panels(table.model.nunique(), table.instrument.nunique() + 1, height=2.6)
    looks = arm_looks(table.arm)
    table = table.assign(line=[f"without\n{looks[arm].label}" for arm in table.arm])
    order = list(table.line.unique())
    for (*row, last), (model, own) in zip(axes, table.groupby("model", sort=False), strict=True):
        for axis, (name, rows) in zip(row, own.groupby("instrument", sort=False), strict=True):
            axis.axvline(0, color=INK, linewidth=0.7)
            dot_rows(axis, rows, "line", order, "contrast", LOOKS)
            for weak in rows[rows.control != Control.PASSED].drop_duplicates("line").itertuples():
                where, note = (0.01, order.index(weak.line) - 0.42), f"control {weak.control}"
                axis.annotate(note, where, xycoords=("axes fraction", "data"), color=VERMILION)
            axis.set(xlabel=f"drop ({points(name)})", title=f"{model}\nby {name}")
        _draw_degeneration(last, own, order)
    legend_below(figure, columns=2)
    return figure


def _draw_degeneration(axis: Axes, rows: pd.DataFrame, order: list[str]) -> None:
    axis.set(title="Degenerate replies", xlabel="% of replies", xlim=(0, 100))
    axis.grid(axis="y", visible=False)
    if "share_degenerate" not in rows:  # a table of the first release
        say(axis, rows.degenerate.iloc[0] or "Most are not.")
        return
    for contrast, offset in {"mean_ablation_drop": -0.2, "ablation_drop": 0.2}.items():
        shares = rows[rows.contrast == contrast].groupby("line").share_degenerate.first().dropna()
        y = shares.index.map(order.index) + offset
        bars = axis.barh(y, 100 * shares, height=0.3, color=GREY)
        axis.bar_label(bars, [f"{s:.0%} {LOOKS[contrast].label}" for s in shares], padding=3)
