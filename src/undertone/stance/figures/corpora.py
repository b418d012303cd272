"""The figure of abstention at high SICI in each corpus, and of how much the labels cause."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.report.style import BLUE, INK, ORANGE, Look, dot_rows, legend_below, panels, say
from undertone.stance.analysis.abstention import POOLED, RISE, WRONG
from undertone.stance.analysis.errors import BOTH
from undertone.stance.analysis.tables import ABSTENTION
from undertone.stance.names import CORPORA, REASONS

TABLE = replace(
    ABSTENTION,
    description="Left: the share of 'none' in the high regime minus that in the low one. Right: "
    "how often the high regime's 'none' is wrong. Intervals are 95%, over posts. The rows under "
    "the first are its controls: a rise that is gone within each gold label, or without VAST's "
    "synthetic neutrals, came from the labels and not from difficulty. A missing point had fewer "
    "than five posts, and within one gold label 'none' is always wrong or never.",
)
VIEWS = {
    "all": "all items",
    "without_synthetic": "without synthetic neutrals",
    "standardised": "standardised for gold labels",
    "gold_favor": "gold favor only",
    "gold_against": "gold against only",
    "gold_none": "gold none only",
}
LOOKS = {
    BOTH: Look(CORPORA[BOTH], INK, "D"),
    "semeval": Look(CORPORA["semeval"], BLUE),
    "vast": Look(CORPORA["vast"], ORANGE, "s"),
}
LABELS = {
    RISE: "share of 'none', high minus low",
    WRONG: "share of high-regime 'none' that is wrong",
}


def draw(table: pd.DataFrame) -> Figure:
    """Return the figure of `table`, with a row of two panels for each model."""
    if table.model.nunique() == 2:  # the pool of one model is that model
        table = table[table.model != POOLED]
    figure, axes = panels(table.model.nunique(), len(LABELS), height=2.4)
    models = table.assign(line=table.view.map(VIEWS)).groupby("model", sort=False)
    for (rise, wrong), (model, rows) in zip(axes, models, strict=True):
        rise.axvline(0, color=INK, linewidth=0.7)
        wrong.set_xlim(-0.03, 1.03)
        for axis, (measure, label) in zip((rise, wrong), LABELS.items(), strict=True):
            points = rows[rows.measure == measure]
            dot_rows(axis, points, "line", list(VIEWS.values()), "corpus", LOOKS)
            axis.set(title=model, xlabel=label)
            if points.value.isna().all():
                say(axis, REASONS[points.status.iloc[0]])
    legend_below(figure, columns=3)
    return figure
