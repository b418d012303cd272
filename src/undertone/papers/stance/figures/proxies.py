"""The figure of SICI against the surface features, as predictors of a correct answer."""

from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.stance.analysis.outcomes import REASONS
from undertone.papers.stance.analysis.proxies import AUC_GAIN, PROXIES
from undertone.papers.stance.analysis.raters import control_results
from undertone.papers.stance.figures.grid import draw_grid
from undertone.report.style import BLUE, GREY, INK, ORANGE, Look, distrust, dot_rows, say
from undertone.report.verdict import CHANCE_AUC, Control
from undertone.schema import TEXT
from undertone.status import Status

TABLE = replace(
    PROXIES,
    description="SICI is worth its calls where the lead in the title lies above zero. "
    "Each point is how well a set of features tells a model's right answers from its wrong ones, "
    "among items of one gold label and target, with 95% intervals. SICI is under 0.5 if harder "
    "items are answered better. The surface features are the control, and are cross-validated. "
    "Each title gives SICI's paired lead over all four. A model that rated the items itself is "
    "shown again with each other rater's SICI, on the items that this rater saw. A shaded "
    "panel's rater did not pass its control.",
    columns={**PROXIES.columns, "control": TEXT},
)
LINES = {
    "sici": "SICI",
    "surface": "all surface features",
    "length": "length",
    "diversity": "lexical diversity",
    "negation": "negation density",
    "overlap": "overlap with the target",
    "both": "SICI and surface",
}
LOOKS = {
    "sici": Look("SICI", BLUE),
    "surface": Look("surface", GREY, "s"),
    "both": Look("both", ORANGE, "^"),
}


def tabulate(proxies: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """Add to each row the result of its rater's control."""
    return proxies.assign(control=[control_results(controls, r).coarse for r in proxies.rater])


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each model, rater and corpus."""
    again = table.rater != table.rater.iloc[0]
    models = table.model.mask(again, "rated by " + table.rater + ":\n" + table.model)
    return draw_grid(table.assign(model=models, items=table.n), _draw_panel, "", 3, height=2.2)


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    lead, aucs = rows[rows.features == AUC_GAIN].iloc[0], rows[rows.features != AUC_GAIN]
    kinds = aucs.features.where(aucs.features.isin(list(LOOKS)), "surface")
    lines = aucs.assign(line=aucs.features.map(LINES), kind=kinds)
    axis.axvline(CHANCE_AUC, color=INK, linewidth=0.7)
    for kind, look in LOOKS.items():
        dot_rows(axis, lines, "line", list(LINES.values()), "kind", {kind: look})
    axis.set(xlabel="AUC", xlim=(0, 1))
    if (control := lead.get("control", Control.PASSED)) != Control.PASSED:
        distrust(axis)
        axis.set_xlabel(f"AUC (the rater's control: {control})")
    if lead.status != Status.OK:
        say(axis, REASONS[lead.status])
        return
    note = f"lead {lead.value:+.2f} ({lead.ci_low:+.2f} to {lead.ci_high:+.2f})".replace("-", "−")
    axis.set_title(f"{axis.get_title()}\n{note}")
