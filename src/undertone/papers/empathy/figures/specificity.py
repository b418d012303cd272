"""empathy_specificity: does a direction move its own facet, and nothing else move it as far?"""

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.empathy.analysis.controls import overall_result
from undertone.papers.empathy.design import facets_by_arm
from undertone.papers.empathy.figures.labels import RANDOMS, SCORES, arms_with_alphas, points
from undertone.report.style import BLUE, INK, ORANGE, Look, dot_rows, legend_below, panels
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

KEY = ("model", "instrument", "arm", "series")
TABLE = Table(
    "The change from the unsteered reply at each direction's largest strength that does not "
    "degenerate, with 95% intervals. A specific effect has its blue point to the right of zero, of "
    "the other facet's and of the matched random directions'; the steering table has the paired "
    "test. A title names each score that did not pass its controls, and so shows nothing.",
    key=KEY,
    columns={
        **dict.fromkeys(KEY, TEXT),
        "facet": TEXT,
        "alpha": Nullable(NUMBER),
        "n": INTEGER,
        **ESTIMATE,
        "control": TEXT,
    },
)
LOOKS = {
    "own": Look("its own facet's score", BLUE),
    "other": Look("the other facet's score", ORANGE, "s"),
    **{kind: look._replace(label=f"its own score: {look.label}") for kind, look in RANDOMS.items()},
}


def tabulate(effects: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """Keep each arm's changes and its random baseline, marked by their controls."""
    own = effects.facet == effects.arm.map(facets_by_arm(effects.arm))
    series = effects.contrast.where(own).mask(
        effects.contrast == "change", own.map({True: "own", False: "other"})
    )
    rows = effects.assign(series=series)[series.isin(list(LOOKS)) & effects.same_as.isna()]
    known = [overall_result(controls, r.model, r.instrument, r.facet) for r in rows.itertuples()]
    return rows.assign(control=known)


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each model and instrument."""
    figure, axes = panels(
        table.model.nunique(), table.instrument.nunique(), height=3.7, share_y="row"
    )
    table = table.assign(line=arms_with_alphas(table))
    pairs = table.groupby(["model", "instrument"], sort=False)
    for axis, ((model, instrument), rows) in zip(axes.flat, pairs, strict=True):
        axis.axvline(0, color=INK, linewidth=0.7)
        dot_rows(axis, rows, "line", list(rows.line.unique()), "series", LOOKS)
        unsure = rows[rows.control != "passed"].drop_duplicates("facet")
        notes = [f"{SCORES[row.facet]} control {row.control}" for row in unsure.itertuples()]
        axis.set(
            xlabel=f"change ({points(instrument)})",
            title="\n".join([f"{model}, by {instrument}", *notes]),
        )
    legend_below(figure, columns=2)
    return figure
