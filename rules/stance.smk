"""Stance: rate, predict, fit, intervene."""

HAS_GOLD = True
if OWN.stance or OWN.predictions:  # which rules run depends on the table, so it is read now
    from undertone.stance.own import check_files

    HAS_GOLD = planning(check_files, OWN)

STANCE = RESULTS / "stance"
RATER = STANCE / "raters" / "{model}.parquet"
PREDICTOR = STANCE / "predictors" / "{model}.parquet"
INDEX = expand(RATER, model=SETTINGS.stance.rater)  # the SICI that every analysis uses
OWN_PREDICTIONS = [STANCE / "own_predictions.parquet"] if OWN.predictions else []
ZERO_SHOT = expand(PREDICTOR, model=SETTINGS.stance.predictors) + OWN_PREDICTIONS
FIRST_PREDICTOR = SETTINGS.stance.predictors[0]
INTERVENTIONS = SETTINGS.stance.interventions
stance_tables = tables_in(STANCE)
STANCE_CORPORA = {"semeval": CORPORA / "semeval2016.parquet", "vast": CORPORA / "vast.parquet"}
OWN_PASSAGES = stance_tables("passages") if SETTINGS.own.passages else {}

ON_GOLD = [
    STANCE / "metrics.parquet",
    FIGURES / "stance_regimes.png",
    FIGURES / "stance_proxies.png",
    FIGURES / "stance_dimensions.png",
    FIGURES / "stance_prediction_mix.png",
    FIGURES / "stance_errors.png",
    *([] if OWN.stance else [FIGURES / "stance_corpora.png"]),
    FIGURES / "stance_interventions.png",
    STANCE / "best_methods.parquet",
]
STANCE_EXHIBITS = [
    FIGURES / "stance_reliability.png",
    *(ON_GOLD if HAS_GOLD else []),
    STANCE / "examples.parquet",
    STANCE / "counts.parquet",
]


include: "stance/items.smk"
include: "stance/ratings.smk"
include: "stance/predictions.smk"
include: "stance/analysis.smk"
include: "stance/figures.smk"
include: "stance/words.smk"


rule stance:
    input:
        STANCE_EXHIBITS,
        STANCE / "findings.parquet",
        [] if OWN.stance else STANCE / "evidence.parquet",
