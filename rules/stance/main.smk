"""Stance: rate, predict, fit, intervene."""

from undertone.stance.study import has_gold_labels

HAS_GOLD = planning(has_gold_labels, OWN)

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


include: "items.smk"
include: "ratings.smk"
include: "predictions.smk"
include: "analysis.smk"
include: "examples.smk"
