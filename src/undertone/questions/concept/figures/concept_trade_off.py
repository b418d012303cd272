"""empathy_concept_trade_off: what a stronger vector gains in the concept, and what it loses."""

from dataclasses import replace
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from undertone.questions.concept.report_tables import TABLES
from undertone.questions.concept.scores import COSTS
from undertone.questions.concept.settings import Round
from undertone.report.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    VERMILION,
    intervals,
    legend_below,
    panels,
)
from undertone.schema import NUMBER

_SEARCH = TABLES["concept_search"]
TABLE = replace(
    _SEARCH,
    description="What the chosen vector gains and loses as its strength α grows, on the validation "
    "prompts. A loss of 100% is as bad as shuffled words for fluency, and as another prompt's "
    "reply for relevance. A reply is degenerate if it is empty or mostly repeats itself. The "
    "recommended strength gains most among those that keep all three under the dashed limit. A "
    "loss may pass that if it is the concept itself. The mildest strength that gains about as much "
    "is then recommended. It was chosen on these prompts, so its gain here is too high: the test "
    "gives the fair one.",
    columns={**_SEARCH.columns, "max_loss": NUMBER},
)
LOOKS = cycle([(ORANGE, "o-"), (GREEN, "s-"), (GREY, "D-"), (INK, "v-")])
LOSSES = {
    **{score.loss: (f"{score.name} lost", *next(LOOKS)) for score in COSTS},
    "degenerate_rise": ("further degenerate replies", VERMILION, "^-"),
}


def tabulate(search: pd.DataFrame, max_loss: float) -> pd.DataFrame:
    """Keep each model's chosen candidate, at every strength."""
    chosen = search.loc[search.recommended, ["model", "candidate"]]
    return search[search.stage == Round.VALIDATION].merge(chosen).assign(max_loss=max_loss)


def draw(table: pd.DataFrame) -> Figure:
    """Draw each model's gain beside its losses."""
    figure, axes = panels(table.model.nunique(), 2, height=2.5, share_y=False)
    for (gain, loss), (model, rows) in zip(axes, table.groupby("model", sort=False), strict=True):
        (choice,) = rows[rows.recommended].itertuples()
        intervals(gain, rows.alpha, rows, BLUE, "gain, with its 95% interval", "-")
        for column, (label, color, style) in LOSSES.items():
            if column in rows:  # a stored table may be older than a score
                loss.plot(rows.alpha, rows[column], style, color=color, label=label)
        loss.axhline(choice.max_loss, color=INK, linestyle="--", linewidth=0.8, label="limit")
        loss.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        for axis in (gain, loss):
            axis.axhline(0, color=INK, linewidth=0.7)
            axis.axvline(choice.alpha, color=BLUE, alpha=0.2, linewidth=8, label="recommended")
            axis.set(xlabel="strength α", xlim=(0, None))
        gain.set(title=f"{model}: gain in the concept", ylabel="change from unsteered")
        loss.set_title("losses")
    legend_below(figure, columns=3)
    return figure
