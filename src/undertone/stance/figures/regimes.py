"""stance_regimes: accuracy against SICI, with the segmented fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.report.style import BLUE, GREY, INK, VERMILION, intervals
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Table
from undertone.stance.figures.grid import draw_grid
from undertone.stance.outcomes import zero_shot_panels
from undertone.stance.regimes import sici_bins
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.segmented import SegmentedFit
from undertone.status import Status

TABLE = Table(
    "Zero-shot accuracy in bins of SICI, with 95% intervals over posts, and the two-breakpoint fit "
    "to the single items. The control is the grey line, the accuracy of always giving these items' "
    "most common label: where the two move together, SICI follows the gold labels and not the "
    "model. A fit finds breakpoints in any data. These have not been tested, nor has the rater.",
    key=("model", "corpus", "series", "sici"),
    columns={
        "model": TEXT,
        "corpus": TEXT,
        "items": INTEGER,
        "fit_status": TEXT,
        "most_common": TEXT,
        "series": TEXT,
        "sici": NUMBER,
        **ESTIMATE,
    },
)


def tabulate(outcomes: pd.DataFrame, fits: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    table = []
    for panel, rows in zero_shot_panels(outcomes):
        fit = fits.set_index(list(panel)).loc[tuple(panel.values())]
        shared = panel | {
            "items": fit.n,
            "fit_status": fit.status,
            "most_common": rows.gold.mode()[0],
        }
        table += [shared | point for point in _points(rows, fit, bootstrap)]
    return pd.DataFrame(table, columns=list(TABLE.columns))


def _points(rows: pd.DataFrame, fit: pd.Series, bootstrap: Bootstrap) -> Iterator[dict[str, Any]]:
    for group in sici_bins(rows):
        accuracy = bootstrap.mean(group.correct, group.post_id)
        yield {"series": "accuracy", "sici": group.sici.mean(), **accuracy._asdict()}
        majority = (group.gold == rows.gold.mode()[0]).mean()
        yield {"series": "majority", "sici": group.sici.mean(), "value": majority}
    if fit.status == Status.OK:
        line = SegmentedFit(fit.b1, fit.b2, fit.intercept, fit.slope, fit.bend1, fit.bend2, np.nan)
        corners = np.array([rows.sici.min(), fit.b1, fit.b2, rows.sici.max()])
        for sici, value in zip(corners, line.predict(corners), strict=True):
            yield {"series": "fit", "sici": sici, "value": value}


def draw(table: pd.DataFrame) -> Figure:
    return draw_grid(table, _draw_panel, "accuracy", legend=4)


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    bins, majority, fit = (rows[rows.series == name] for name in ("accuracy", "majority", "fit"))
    intervals(axis, bins.sici, bins, BLUE, "the model")
    axis.plot(majority.sici, majority.value, ".--", color=GREY, label="most common label")
    axis.set_title(f"{axis.get_title()}\nmost common label: {rows.most_common.iloc[0]}")
    if fit.empty:
        axis.set_title(f"{axis.get_title()}; no fit: {rows.fit_status.iloc[0].replace('_', ' ')}")
        return
    axis.plot(fit.sici, fit.value, color=VERMILION, label="segmented fit")
    for boundary in fit.sici.iloc[1:-1]:
        axis.axvline(boundary, color=INK, linestyle=":", linewidth=1, label="breakpoints, untested")
