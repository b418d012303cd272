"""The stance study: rate items with SICI, predict their stance, and analyse the errors.

This file names what the stages share, and includes them in the order in which they run.
"""

from undertone.papers.stance.study import has_gold_labels

# Without gold labels, which a user's items may lack, the study ends with the ratings.
HAS_GOLD_LABELS = planning(has_gold_labels, OWN)

STANCE = RESULTS / "stance"
stance_tables = tables_in(STANCE)
STANCE_CORPORA = {"semeval": CORPORA / "semeval2016.parquet", "vast": CORPORA / "vast.parquet"}

# Every analysis uses the first rater's SICI. The other raters are there to check it.
RATINGS_BY_MODEL = STANCE / "raters" / "{model}.parquet"
SICI_RATINGS = expand(RATINGS_BY_MODEL, model=SETTINGS.stance.rater)

# The user's own classifiers are scored beside the predictors.
PREDICTIONS_BY_MODEL = STANCE / "predictors" / "{model}.parquet"
ZERO_SHOT_PREDICTIONS = [
    *expand(PREDICTIONS_BY_MODEL, model=SETTINGS.stance.predictors),
    *([STANCE / "own_predictions.parquet"] if "stance" in ASKED else []),
]


include: "items.smk"
include: "ratings.smk"
include: "predictions.smk"
include: "analysis.smk"
