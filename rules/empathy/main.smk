"""The empathy study: probe the models, steer them, score the replies, and check each score."""

from undertone.papers.empathy.design import FACETS
from undertone.papers.empathy.settings import CLASSIFIER

EMPATHY = RESULTS / "empathy"
PER_MODEL = EMPATHY / "models" / "{model}"
PER_FACET = EMPATHY / "classifier" / "{facet}"
INSTRUMENTS = EMPATHY / "instruments"
EXPORT = EMPATHY / "export"
SHEETS = not_filled_in(EMPATHY / "panel_sheets")
empathy_tables, model_tables = tables_in(EMPATHY), tables_in(PER_MODEL)

PANEL_RESULTS = [EMPATHY / "panel_preferences.parquet"] if SETTINGS.returned_sheets else []
INSTRUMENT_NAMES = [CLASSIFIER, *SETTINGS.empathy.judges]
COMPLETION_TABLES = model_tables("completions", "completion_activations", "completion_surface")


include: "directions.smk"
include: "replies.smk"
include: "instruments.smk"
include: "analysis.smk"
include: "panel.smk"
