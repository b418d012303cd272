"""empathy_ablation: what is lost when a direction is taken out of every layer."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from undertone.empathy.analysis.controls import control_results
from undertone.empathy.facets import CONCEPT, MEAN_ABLATION, ZERO_ABLATION
from undertone.empathy.figures.labels import arm_looks, points, score_name
from undertone.report.style import BLUE, INK, ORANGE, Look, dot_rows, legend_below, panels
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

KEY = ("model", "instrument", "arm", "facet", "contrast")
TABLE = Table(
    "How far holding a direction at its mean, or at zero, lowers each score, against doing so to "
    "random ones, with 95% intervals. Right of zero, the model needs the direction for that score. "
    "Orange is what a change of length does not explain, and is blind where most replies reach the "
    "token cap. Degenerate replies are left out, and an ablation with mostly those has no point. A "
    "score whose coarse control did not pass is marked.",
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
    """Return the ablation rows of `effects`, marked by their `controls` and `conditions`."""
    rows = effects[effects.contrast.isin(list(LOOKS))]
    known = [control_results(controls, r.model, r.instrument, r.facet) for r in rows.itertuples()]
    ablated = conditions[conditions.intervention.isin(list(TARGETS))]
    at_cap = (ablated.share_at_cap * ablated.n).groupby(ablated.model).sum()
    own = ablated[ablated.kind == CONCEPT].set_index(["model", "arm", "intervention"], drop=False)
    names = (own.direction + " to " + own.intervention.map(TARGETS))[own.degenerate]
    broken = names.groupby(level="model").agg(", ".join)
    how = np.where(rows.contrast.str.startswith("mean"), MEAN_ABLATION, ZERO_ABLATION)
    return rows.assign(
        control=[facet.coarse for facet in known],
        share_at_cap=rows.model.map(at_cap / ablated.groupby("model").n.sum()),
        share_degenerate=list(
            map(own.share_degenerate.get, zip(rows.model, rows.arm, how, strict=True))
        ),
        degenerate=[broken.get(model, "") for model in rows.model],
    )


def draw(table: pd.DataFrame) -> Figure:
    """Return the figure of `table`, with a panel for each model and instrument."""
    figure, axes = panels(table.model.nunique(), table.instrument.nunique(), height=3.7)
    looks = arm_looks(table.arm)
    lines = [
        f"without {looks[r.arm].label}:\n{score_name(r.facet)} score" for r in table.itertuples()
    ]
    pairs = table.assign(line=lines).groupby(["model", "instrument"], sort=False)
    order = sorted(set(lines), key=lambda line: ("Recognition" in line, line))
    for axis, ((model, instrument), rows) in zip(axes.flat, pairs, strict=True):
        axis.axvline(0, color=INK, linewidth=0.7)
        dot_rows(axis, rows, "line", order, "contrast", LOOKS)
        for row in rows[rows.control != "passed"].drop_duplicates("line").itertuples():
            where = (0.01, order.index(row.line) - 0.36)
            axis.annotate(
                f"control {row.control}", where, xycoords=("axes fraction", "data"), fontsize=7
            )
        first = rows.iloc[0]
        axis.set(
            xlabel=f"drop ({points(instrument)})",
            title=f"{model}, by {instrument} (n = {rows.n.max()})\n"
            f"{first.share_at_cap:.0%} of replies reach the cap{_degeneration(rows)}",
        )
    legend_below(figure, columns=2)
    return figure


def _degeneration(rows: pd.DataFrame) -> str:
    """Return a line for each kind of ablation, with each arm's share of degenerate replies."""
    if "share_degenerate" not in rows:  # a table of the first release
        return f"\ndegenerate: {broken}" if (broken := rows.degenerate.iloc[0]) else ""
    lines, looks = [], arm_looks(rows.arm)
    for contrast in ("mean_ablation_drop", "ablation_drop"):
        shares = rows[rows.contrast == contrast].groupby("arm", sort=False).share_degenerate.first()
        each = [f"{looks[arm].label} {share:.0%}" for arm, share in shares.dropna().items()]
        lines += [f"\ndegenerate {LOOKS[contrast].label}:\n{', '.join(each)}"] if each else []
    return "".join(lines)
