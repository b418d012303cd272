"""The tags' effects on the replies' labelled negativity, estimated without a tree model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from undertone.papers.threads.scheme import ALL_TAGS, NEGATIVE
from undertone.questions.moves.covariates import pre_treatment_covariates
from undertone.questions.moves.estimators import ESTIMATORS, Design, estimate_effects
from undertone.questions.moves.measurements import earlier_mean, later_mean
from undertone.stats.bootstrap import Bootstrap


def observed_effects(
    labelled: pd.DataFrame,
    k: int,
    bootstrap: Bootstrap,
    tags: Sequence[str] = ALL_TAGS,
    estimators: Sequence[str] = ESTIMATORS,
) -> pd.DataFrame:
    """Estimate the tags' effects on the share of others' replies within `k` hops that are negative.

    `labelled` has whole threads, with one labeller's labels. The rows are `estimate_effects`'s.
    """
    labelled = labelled.reset_index(drop=True)
    negative, own = is_negative(labelled), own_labels(labelled)
    units = labelled[["event"]].assign(
        thread=pd.factorize(labelled.thread_id)[0],
        later=later_mean(labelled, negative, k),
        earlier=earlier_mean(labelled, negative),
    )
    before = pre_treatment_covariates(labelled, own)
    design = Design(units, labelled[list(ALL_TAGS)], before, own, k)
    return estimate_effects(design, bootstrap, tags, estimators)


def is_negative(labelled: pd.DataFrame) -> np.ndarray:
    """Give 1 or 0 for whether each post's sentiment is negative, and NaN where it has none."""
    known = labelled.sentiment.notna()
    return np.asarray((labelled.sentiment == NEGATIVE).where(known).to_numpy(float))


def own_labels(labelled: pd.DataFrame) -> pd.DataFrame:
    """Encode the labels one-hot. A null sentiment is all 0, and null tags set `tags_unknown`."""
    tags = labelled[list(ALL_TAGS)].astype(float)
    known = tags.fillna(0).assign(tags_unknown=tags.isna().all(axis=1))
    return known.join(pd.get_dummies(labelled.sentiment)).astype(float)
