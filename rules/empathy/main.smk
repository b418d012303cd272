"""Empathy: probe, steer, score, control."""

from undertone.empathy.facets import FACETS
from undertone.empathy.settings import CLASSIFIER

EMPATHY = RESULTS / "empathy"
PER_MODEL = EMPATHY / "models" / "{model}"
PER_FACET = EMPATHY / "classifier" / "{facet}"
INSTRUMENTS = EMPATHY / "instruments"
SHEETS = EMPATHY / "panel_sheets"
empathy_tables, model_tables = tables_in(EMPATHY), tables_in(PER_MODEL)

PANEL_RESULTS = [EMPATHY / "panel_preferences.parquet"] if SETTINGS.returned_sheets else []
GENERATION_SIDE = (
    {} if OWN.concept else model_tables("completions", "completion_activations", "completion_surface")
)


include: "directions.smk"
include: "replies.smk"
include: "instruments.smk"
include: "analysis.smk"
include: "panel.smk"
include: "examples.smk"


if OWN.concept:

    include: "own.smk"
