"""empathy_dose_response: the change in each score as steering grows stronger."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.empathy.analysis.by_prompt import ByPrompt
from undertone.empathy.analysis.controls import control_results
from undertone.empathy.analysis.effects import share_at_ceiling
from undertone.empathy.arms import Arm, arms_named
from undertone.empathy.conditions import by_condition
from undertone.empathy.facets import CONCEPT, RANDOM_EQUAL_NORM
from undertone.empathy.figures.labels import RANDOMS, arm_looks, points, score_name
from undertone.empathy.instruments import fully_scored
from undertone.report.style import INK, VERMILION, legend_below, panels
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap

CURVE = ["model", "instrument", "facet", "arm", "kind"]
TABLE = Table(
    "The mean change in a score from each prompt's unsteered reply, with 95% intervals over "
    "prompts. A direction that controls its facet rises from left to right in that facet's panel, "
    "and leaves the grey band: random directions of the same norm at the same layer. Each title "
    "gives the instrument's coarse control; where it failed, the panel shows nothing of the facet.",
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
        steered = by_condition(replies).query("intervention == 'steer'")
        doses = steered.groupby(["arm", "kind", "alpha"], sort=False).degenerate.any()
        for facet in scores.facet.unique():
            score = ByPrompt(replies, facet)
            control = control_results(controls, model, instrument, facet).coarse
            for (arm, kind, alpha), degenerate in doses.items():
                change = score.change(arm, alpha, kind).dropna()
                ceiling = share_at_ceiling(score.steered(arm, alpha, kind), instrument)
                dose = (model, instrument, facet, arm, kind, alpha, degenerate)
                rows.append((*dose, len(change), *bootstrap.mean(change), ceiling, control))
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
    for kind, look in RANDOMS.items():
        curve = _curve(rows, Arm(facet).name, kind)
        axis.plot(curve.alpha, curve.value, "--x", color=look.color, lw=0.8, label=look.label)
        if kind == RANDOM_EQUAL_NORM:
            axis.fill_between(curve.alpha, curve.ci_low, curve.ci_high, color=INK, alpha=0.12, lw=0)
    looks = arm_looks(rows.arm)
    shown = [arm for arm in arms_named(rows.arm).values() if arm.is_main or arm.facet == facet]
    nudge = rows.alpha.abs().max() / 60
    for number, arm in enumerate(shown):
        curve, look = _curve(rows, arm.name, CONCEPT), looks[arm.name]
        x = curve.alpha + nudge * (number - (len(shown) - 1) / 2) * (curve.alpha != 0)
        line, width = ("-", 1.5) if arm.is_main else (":", 0.9)
        axis.vlines(x, curve.ci_low, curve.ci_high, color=look.color, linewidth=width * 0.8)
        axis.plot(x, curve.value, line + look.marker, color=look.color, lw=width, label=look.label)
        if (broken := curve.degenerate.astype(bool)).any():
            ring = {"mfc": "none", "mec": VERMILION, "ms": 10, "label": "degenerate text"}
            axis.plot(x[broken], curve.value[broken], "o", **ring)  # type: ignore[arg-type]
    first = rows.iloc[0]
    axis.set(
        xticks=sorted({0.0, *rows.alpha}),
        xlabel="strength α (standard deviations)",
        title=f"{first.model}: {score_name(facet)} score, by {first.instrument}\n"
        f"coarse control {first.control}; n = {rows.n.max()} prompts",
    )


def _curve(rows: pd.DataFrame, arm: str, kind: str) -> pd.DataFrame:
    origin = pd.DataFrame([dict.fromkeys(["alpha", *ESTIMATE], 0.0) | {"degenerate": False}])
    curve = rows[(rows.arm == arm) & (rows.kind == kind)]
    return pd.concat([curve, origin], ignore_index=True).sort_values("alpha")
