"""threads_subgroups: the effects past the direct reply, early and late, and in each event."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.analysis.effect_claims import SUBJECTS
from undertone.papers.threads.causal.observed import EARLY, LATE, SECOND_HOP
from undertone.papers.threads.figures import effects as headline
from undertone.papers.threads.figures.overview import LOOKS, starred
from undertone.papers.threads.scheme import PLACEBO
from undertone.questions.moves.estimators import ALL
from undertone.report.style import INK, dot_rows, legend_below, panels, say

TABLE = replace(
    headline.TABLE,
    description="A blue point shows an effect only as far as it lies beyond the grey one, as a "
    "move cannot change earlier posts. At the second hop, direct replies with the same labels are "
    "compared by the answers of a third author. An early move is a reply among its thread's first "
    "ten posts, and early and late moves are compared by their direct replies. The estimates are "
    "doubly robust, with 95% intervals that are not widened for their number. A star marks labels "
    "that did not pass their control, and an estimate with too few threads is left out.",
)
# Each panel's title, its tags, and a pattern of its subgroups.
PANELS = {
    "Past the direct reply (T11)": ((*SUBJECTS["T11"], PLACEBO), f"{ALL}|{SECOND_HOP}"),
    "Early and late (T12)": ((*SUBJECTS["T12"], PLACEBO), f"{EARLY}|{LATE}"),
    "In each event (T10)": (SUBJECTS["T10"], "event=.*"),
}
NAMES = {ALL: "all hops", SECOND_HOP: "second hop"}


def tabulate(effects: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Pick the doubly robust estimates of every subgroup, with their negative control."""
    return headline.with_row_labels(effects[effects.estimator.isin(list(LOOKS))], quality)


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each of the three claims: two on the left, and the events on the right."""
    figure, axes = panels(2, 2, height=max(2.1, 0.2 * table.subgroup.nunique()), share_y=False)
    grid = axes[0, 0].get_gridspec()
    grid.set_height_ratios([1, 2])
    axes[0, 1].set_subplotspec(grid[:, 1])
    axes[1, 1].remove()
    names = table.subgroup.replace(NAMES).str.replace(r"^\w+=", "", regex=True)
    table = table.assign(value=table.ate, line=starred(table) + ", " + names)
    for axis, (title, (tags, pattern)) in zip(axes.T.flat, PANELS.items(), strict=False):
        chosen = table[table.subgroup.str.fullmatch(pattern)].dropna(subset="value")
        rows = pd.concat(chosen[chosen.tag == tag] for tag in tags)
        axis.set_title(title)
        if rows.empty:
            say(axis, "too few threads")
            continue
        axis.axvline(0, color=INK, linewidth=0.7)
        dot_rows(axis, rows, "line", list(rows.line.unique()), "estimator", LOOKS, step=0.35)
        axis.locator_params(axis="x", nbins=4)
    for axis in (axes[1, 0], axes[0, 1]):
        axis.set_xlabel("change in negativity")
    legend_below(figure, columns=2)
    return figure
