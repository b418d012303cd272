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
EMPATHY_EXHIBITS = [
    FIGURES / "empathy_layers.png",
    EMPATHY / "generation_side.parquet",
    FIGURES / "empathy_controls.png",
    FIGURES / "empathy_classifier.png",
    EMPATHY / "classifier_metrics.parquet",
    EMPATHY / "agreement.parquet",
    FIGURES / "empathy_text_change.png",
    EMPATHY / "words.parquet",
    FIGURES / "empathy_dose_response.png",
    FIGURES / "empathy_specificity.png",
    EMPATHY / "steering.parquet",
    FIGURES / "empathy_ablation.png",
    *PANEL_RESULTS,
    EMPATHY / "examples.parquet",
    EMPATHY / "counts.parquet",
]
# These need EPITOME's labels, or a second facet.
OF_EMPATHY_ALONE = {"generation_side", "empathy_classifier", "classifier_metrics", "empathy_specificity"}
if OWN.concept:
    EMPATHY_EXHIBITS = [path for path in EMPATHY_EXHIBITS if path.stem not in OF_EMPATHY_ALONE]
GENERATION_SIDE = (
    {} if OWN.concept else model_tables("completions", "completion_activations", "completion_surface")
)


include: "empathy/directions.smk"
include: "empathy/replies.smk"
include: "empathy/instruments.smk"
include: "empathy/analysis.smk"
include: "empathy/panel.smk"
include: "empathy/figures.smk"
include: "empathy/words.smk"


if OWN.concept:

    include: "empathy/own.smk"


rule empathy:
    input:
        EMPATHY_EXHIBITS,
        EMPATHY / "findings.parquet",
        [] if OWN.concept else EMPATHY / "evidence.parquet",
