"""empathy_overview: what steering does to warmth, in one panel for the report's first screen."""

from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.empathy.design import CONCEPT, RANDOM_MATCHED
from undertone.papers.empathy.figures import dose_response
from undertone.papers.empathy.instruments import scale_of
from undertone.report.style import BLUE, INK, Look, legend_below, small_panel

FACET = "resonance"
TABLE = replace(
    dose_response.TABLE,
    description="If steering controls warmth, the blue line rises, and leaves the random "
    "directions behind. Bars are 95% intervals.",
)
LOOKS = {CONCEPT: Look("the warmth direction", BLUE), RANDOM_MATCHED: Look("random ones", INK, "X")}


def tabulate(doses: pd.DataFrame) -> pd.DataFrame:
    """Keep the first model's doses of warmth, by the first instrument that can be trusted."""
    rows = doses[(doses.model == doses.model.iloc[0]) & (doses.facet == FACET)]
    rows = rows[(rows.arm == FACET) & rows.kind.isin(list(LOOKS))]
    return rows[rows.instrument == dose_response.first_trusted(rows)]


def draw(table: pd.DataFrame) -> Figure:
    """Draw the one panel."""
    figure, axis = small_panel()
    first = table.iloc[0]
    dose_response.draw_curves(axis, table, {FACET: LOOKS[CONCEPT]}, LOOKS[RANDOM_MATCHED])
    axis.set(
        title=f"{first.model}, scored by {first.instrument}{dose_response.warning(table)}",
        xlabel="strength of steering",
        ylabel="change in warmth ({} to {})".format(*scale_of(first.instrument)),
    )
    legend_below(figure, columns=3)
    return figure
