"""Stance: rate, predict, fit, intervene."""

STANCE = RESULTS / "stance"
RATER = STANCE / "raters" / "{model}.parquet"
PREDICTOR = STANCE / "predictors" / "{model}.parquet"
INDEX = expand(RATER, model=SETTINGS.stance.rater)  # the SICI that every analysis uses
ZERO_SHOT = expand(PREDICTOR, model=SETTINGS.stance.predictors)
FIRST_PREDICTOR = SETTINGS.stance.predictors[0]
INTERVENTIONS = SETTINGS.stance.interventions
stance_tables = tables_in(STANCE)
OWN_PASSAGES = stance_tables("passages") if SETTINGS.own.passages else {}

STANCE_EXHIBITS = [
    FIGURES / "stance_reliability.png",
    STANCE / "metrics.parquet",
    FIGURES / "stance_regimes.png",
    FIGURES / "stance_proxies.png",
    FIGURES / "stance_dimensions.png",
    FIGURES / "stance_prediction_mix.png",
    FIGURES / "stance_errors.png",
    FIGURES / "stance_corpora.png",
    FIGURES / "stance_interventions.png",
    STANCE / "best_methods.parquet",
    STANCE / "counts.parquet",
]


include: "stance/ratings.smk"
include: "stance/predictions.smk"
include: "stance/analysis.smk"
include: "stance/figures.smk"


rule stance:
    input:
        STANCE_EXHIBITS,
        STANCE / "evidence.parquet",
