"""threads_moves: what each of the user's moves does to their outcome."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.questions.moves.comparison import (
    ASINH,
    CORRECTED,
    CORRECTED_ADJUSTED,
    CORRECTED_CONTROL,
    HUMAN_ONLY,
)
from undertone.questions.moves.estimates import MOVE_EFFECTS, rests_on_damped
from undertone.questions.moves.estimators import ALL, NEGATIVE_CONTROL
from undertone.report.style import (
    BLUE,
    GREEN,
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

TABLE = replace(
    MOVE_EFFECTS,
    description="How much the outcome differs with each move, compared with similar posts without "
    "it. A move changes the outcome if its blue and green points lie on one side of zero, and "
    "beyond the grey one, which is for earlier posts that the move cannot affect. If people "
    "labelled a sample, a further, red point counts in place of the blue one, and the green and "
    "grey ones are corrected too. Bars are 95% intervals, which the answers widen for the number "
    "of moves. If the outcome has a heavy tail, its extreme values may be damped, as the "
    "answer says.",
)
LOOKS = {
    CORRECTED: Look("corrected with people's labels", VERMILION, "D"),
    HUMAN_ONLY: Look("by people's labels alone", ORANGE, "d"),
    "aipw": Look("against posts in a similar context", BLUE),
    "aipw_adjusted": Look("against posts alike in other labels", GREEN, "s"),
    NEGATIVE_CONTROL: Look("earlier posts (should be 0)", GREY, "X"),
}
CORRECTED_CONTROLS = {CORRECTED_ADJUSTED: "aipw_adjusted", CORRECTED_CONTROL: NEGATIVE_CONTROL}


def tabulate(effects: pd.DataFrame) -> pd.DataFrame:
    """Pick the effects that are drawn. Of two versions, that which decides is."""
    rows = effects[effects.subgroup == ALL]
    unused = [move for move, own in rows.groupby("tag") if not rests_on_damped(own)]
    rows = rows[~(rows.tag.isin(unused) & rows.estimator.str.endswith(ASINH))]
    rows = rows.assign(estimator=rows.estimator.str.removesuffix(ASINH).replace(CORRECTED_CONTROLS))
    rows = rows.drop_duplicates(["tag", "estimator"], keep="last")
    return rows[rows.estimator.isin(list(LOOKS))]


def draw(table: pd.DataFrame) -> Figure:
    """Draw a line of points for each move."""
    moves = list(table.tag.unique())
    looks = {name: look for name, look in LOOKS.items() if name in set(table.estimator)}
    figure, axes = panels(1, 1, height=0.7 + 0.17 * len(looks) * len(moves))
    (axis,) = axes.flat
    axis.axvline(0, color=INK, linewidth=0.7)
    dot_rows(axis, table.assign(value=table.ate), "tag", moves, "estimator", looks)
    axis.set_xlabel("difference in the outcome, in its own units")
    if table.ate.isna().all():
        say(axis, "Too few threads have these moves for an estimate.")
    else:
        legend_below(figure, columns=3)
    return figure
