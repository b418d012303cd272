"""empathy_dose_response: the change in each score as steering grows stronger."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.empathy.analysis.by_prompt import (
    UNSTEERED,
    ByPrompt,
    average,
    prompts_read,
    steering,
)
from undertone.empathy.analysis.controls import control_results
from undertone.empathy.analysis.effects import share_at_ceiling
from undertone.empathy.arms import Arm, arms_named
from undertone.empathy.conditions import repeated_arms
from undertone.empathy.facets import CONCEPT
from undertone.empathy.figures.labels import RANDOMS, arm_looks, points, score_name
from undertone.empathy.instruments import fully_scored
from undertone.report.style import INK, VERMILION, Look, legend_below, panels
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.degeneration import summarise_degeneration

CURVE = ["model", "instrument", "facet", "arm", "kind"]
DOSE = ["arm", "kind", "alpha"]
TABLE = Table(
    "The mean change in a score from each prompt's unsteered reply, with 95% intervals. A "
    "direction that controls its facet rises from left to right in that facet's panel, and leaves "
    "the black crosses: random directions that disturb the model as much. Degenerate replies are "
    "left out, except at a ringed point, where most are. Each title gives the instrument's coarse "
    "control; where it failed, the panel shows nothing of the facet.",
    key=(*CURVE, "alpha"),
    columns={
        **dict.fromkeys(CURVE, TEXT),
        "alpha": NUMBER,
        "degenerate": FLAG,
        "n": INTEGER,
        **ESTIMATE,
        "at_ceiling": Nullable(NUMBER),
        "control": TEXT,
    },
)


def tabulate(
    scores: pd.DataFrame, generations: pd.DataFrame, controls: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Average the change in each score at each strength.

    Args:
        scores: The rows of `SCORES`.
        generations: The rows of `GENERATIONS`.
        controls: The rows of `CONTROLS`.
        bootstrap: Resamples the prompts.

    Returns:
        The rows of `TABLE`.
    """
    rows = []
    for model, instrument, replies in fully_scored(scores, generations):
        steered = replies[
            (replies.intervention == "steer") & ~replies.arm.isin(repeated_arms(replies))
        ]
        doses = summarise_degeneration(steered, DOSE).set_index(DOSE).degenerate
        for facet in scores.facet.unique():
            fluent, whole = ByPrompt(replies, facet), ByPrompt(replies, facet, keep_degenerate=True)
            control = control_results(controls, model, instrument, facet).coarse
            for (arm, kind, alpha), degenerate in doses.items():
                score, where = whole if degenerate else fluent, steering(arm, alpha, kind)
                change = score.difference(where, UNSTEERED)
                ceiling = share_at_ceiling(score.under(where), instrument)
                dose = (model, instrument, facet, arm, kind, alpha, degenerate)
                rows.append(
                    (*dose, prompts_read(change), *average(change, bootstrap), ceiling, control)
                )
    return pd.DataFrame(rows, columns=list(TABLE.columns))


def draw(table: pd.DataFrame) -> Figure:
    """Return the figure of `table`: a row for each model and instrument, a column for a facet."""
    pairs = table.groupby(["model", "instrument"], sort=False)
    figure, axes = panels(len(pairs), table.facet.nunique(), share_y="row")
    for row, ((_, instrument), pair) in zip(axes, pairs, strict=True):
        for axis, facet in zip(row, table.facet.unique(), strict=True):
            _draw_panel(axis, pair[pair.facet == facet], facet)
        row[0].set_ylabel(f"change ({points(instrument)})")
    legend_below(figure, columns=3)
    return figure


def _draw_panel(axis: Axes, rows: pd.DataFrame, facet: str) -> None:
    axis.axhline(0, color=INK, linewidth=0.7)
    looks = arm_looks(rows.arm)
    shown = [arm for arm in arms_named(rows.arm).values() if arm.is_main or arm.facet == facet]
    nudge = rows.alpha.abs().max() / 60
    for number, (kind, look) in enumerate(RANDOMS.items(), 1):
        if len(random := rows[(rows.arm == Arm(facet).name) & (rows.kind == kind)]):
            x = random.alpha + nudge * (len(shown) / 2 + number)
            _draw_points(axis, x, random, look, line="", width=1)
    for number, arm in enumerate(shown):
        curve, look = _curve(rows, arm.name), looks[arm.name]
        x = curve.alpha + nudge * (number - (len(shown) - 1) / 2) * (curve.alpha != 0)
        _draw_points(axis, x, curve, look, *(("-", 1.5) if arm.is_main else (":", 0.9)))
    first = rows.iloc[0]
    axis.set(
        xticks=sorted({0.0, *rows.alpha}),
        xlabel="strength α (standard deviations)",
        title=f"{first.model}: {score_name(facet)} score, by {first.instrument}\n"
        f"coarse control {first.control}; n = {rows.n.max()} prompts",
    )


def _draw_points(
    axis: Axes, x: pd.Series, rows: pd.DataFrame, look: Look, line: str, width: float
) -> None:
    axis.vlines(x, rows.ci_low, rows.ci_high, color=look.color, linewidth=width * 0.8)
    axis.plot(x, rows.value, line + look.marker, color=look.color, lw=width, label=look.label)
    if (broken := rows.degenerate.astype(bool)).any():
        ring = {"mfc": "none", "mec": VERMILION, "ms": 10, "label": "degenerate text"}
        axis.plot(x[broken], rows.value[broken], "o", **ring)  # type: ignore[arg-type]


def _curve(rows: pd.DataFrame, arm: str) -> pd.DataFrame:
    origin = pd.DataFrame([dict.fromkeys(["alpha", *ESTIMATE], 0.0) | {"degenerate": False}])
    curve = rows[(rows.arm == arm) & (rows.kind == CONCEPT)]
    return pd.concat([curve, origin], ignore_index=True).sort_values("alpha")
