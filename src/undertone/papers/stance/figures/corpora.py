"""The figure of abstention at high SICI in each corpus, and of how much the labels cause."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.stance.analysis.errors import ABSTENTION, BOTH, POOLED, RISE, WRONG
from undertone.papers.stance.items import CORPORA
from undertone.report.style import BLUE, INK, ORANGE, Look, dot_rows, legend_below, panels, say
from undertone.status import Status

TABLE = replace(
    ABSTENTION,
    description="A rise of 'none' comes from difficulty only if it stays right of zero in the "
    "lower rows, which hold the gold labels fixed or leave out VAST's synthetic neutrals. The "
    "right panel gives how often a hard item's 'none' is wrong. The models are pooled, and "
    "intervals are 95%, over posts. A point is left out if it had fewer than five posts, or an "
    "interval wider than 0.7.",
)
WIDEST = 0.7
VIEWS = {
    "all": "all items",
    "without_synthetic": "without synthetic\nneutrals",
    "standardised": "gold labels\nheld fixed",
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
    RISE: ("Does 'none' rise?", "its share, hard minus easy"),
    WRONG: ("Is it wrong?", "share wrong, on hard items"),
}


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each measure of the pooled models."""
    figure, axes = panels(1, len(LABELS), height=2.6, share_y=False)
    rows = table[table.model == POOLED].assign(line=table.view.map(VIEWS))
    axes[0, 0].axvline(0, color=INK, linewidth=0.7)
    axes[0, 1].set_xlim(-0.03, 1.03)
    for axis, (measure, (title, label)) in zip(axes.flat, LABELS.items(), strict=True):
        asked = rows[(rows.measure == measure) & rows.corpus.isin(list(LOOKS))]
        points = asked[(asked.status == Status.OK) & (asked.ci_high - asked.ci_low <= WIDEST)]
        axis.set(title=title, xlabel=label)
        if points.empty:
            axis.set_yticks([])
            say(axis, "There are too few items, or the models give one label.")
        else:
            order = [line for line in VIEWS.values() if line in set(points.line)]
            dot_rows(axis, points, "line", order, "corpus", LOOKS)
    legend_below(figure, columns=3)
    return figure
