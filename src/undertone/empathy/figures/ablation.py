"""empathy_ablation: what is lost when a direction is taken out of every layer."""

import pandas as pd
from matplotlib.figure import Figure

from undertone.empathy.analysis.controls import control_results
from undertone.empathy.figures.labels import arm_looks, points, score_name
from undertone.report.style import BLUE, INK, ORANGE, Look, dot_rows, legend_below, panels
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

KEY = ("model", "instrument", "arm", "facet", "contrast")
TABLE = Table(
    "How far removing a direction lowers each score, against removing random ones, with 95% "
    "intervals over prompts. Right of zero, the model needs the direction for that score. Orange "
    "is what a change of length does not explain; where most replies reach the token cap, lengths "
    "hardly vary and that control is blind. A score whose coarse control did not pass is marked.",
    key=KEY,
    columns={
        **dict.fromkeys(KEY, TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "p_permutation": Nullable(NUMBER),
        "p_wilcoxon": Nullable(NUMBER),
        "share_at_cap": NUMBER,
        "degenerate": TEXT,
        "control": TEXT,
    },
)
LOOKS = {
    "ablation_drop": Look("the drop", BLUE),
    "ablation_drop_after_length": Look("after the length control", ORANGE, "s"),
}


def tabulate(
    effects: pd.DataFrame, controls: pd.DataFrame, conditions: pd.DataFrame
) -> pd.DataFrame:
    """Return the ablation rows of `effects`, marked by their `controls` and `conditions`."""
    rows = effects[effects.contrast.isin(list(LOOKS))]
    known = [control_results(controls, r.model, r.instrument, r.facet) for r in rows.itertuples()]
    ablated = conditions[conditions.intervention == "ablate"]
    broken = ablated[ablated.degenerate].groupby("model").direction.agg(", ".join)
    return rows.assign(
        control=[facet.coarse for facet in known],
        share_at_cap=rows.model.map(ablated.groupby("model").share_at_cap.mean()),
        degenerate=[broken.get(model, "") for model in rows.model],
    )


def draw(table: pd.DataFrame) -> Figure:
    """Return the figure of `table`, with a panel for each model and instrument."""
    figure, axes = panels(table.model.nunique(), table.instrument.nunique())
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
            where = (0.01, order.index(row.line) - 0.33)
            axis.annotate(
                f"control {row.control}", where, xycoords=("axes fraction", "data"), fontsize=7
            )
        first = rows.iloc[0]
        axis.set(
            xlabel=f"drop ({points(instrument)})",
            title=f"{model}, by {instrument} (n = {rows.n.max()})\n"
            f"{first.share_at_cap:.0%} of replies reach the cap"
            + (f"\ndegenerate: {first.degenerate}" if first.degenerate else ""),
        )
    legend_below(figure, columns=2)
    return figure
