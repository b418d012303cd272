"""Splits EPITOME by seeker, and evaluates the classifier on the seekers that it has not seen."""

from functools import partial

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.empathy.corpora import EPITOME_TABLE as EPITOME
from undertone.papers.empathy.design import FACETS, LEVELS
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.classification import macro_f1

# Seekers are assigned to these in turn: 70%, 10% and 20%.
SPLIT_CYCLE = ("train", "test", "train", "validation", "train", "train", "test", *["train"] * 3)


level_f1 = partial(macro_f1, labels=LEVELS)


SPLITS = Table(
    "EPITOME, with each seeker in one of train, validation and test.",
    key=EPITOME.key,
    columns={**EPITOME.columns, "split": TEXT},
)
METRICS = Table(
    "The classifier's macro-F1 over EPITOME's three human levels on the test seekers, with a 95% "
    "interval over seekers, beside that of always predicting the majority class. High levels are "
    "too few to keep the probes' items out of its training set, so the probe and the instrument "
    "that scores it share some texts.",
    key=("facet",),
    columns={
        "facet": TEXT,
        "n": INTEGER,
        "macro_f1": NUMBER,
        "ci_low": Nullable(NUMBER),
        "ci_high": Nullable(NUMBER),
        "majority_macro_f1": NUMBER,
        "validation_macro_f1": NUMBER,
        "probe_items": INTEGER,
        "probe_items_in_training": INTEGER,
    },
)


def split_by_seeker(epitome: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Assign each seeker to the training, validation or test set.

    Seekers are assigned in turn in order of their highest levels, which stratifies the sets.
    """
    levels = list(FACETS.values())
    # One post under two ids is one seeker.
    seekers = epitome.groupby("seeker_post").seeker_id.transform("min")
    seekers = seekers.groupby(epitome.seeker_id).transform("min")
    highest = epitome.groupby(seekers)[levels].max().sample(frac=1, random_state=rng)
    if len(highest) < len(SPLIT_CYCLE):
        raise InputError(
            f"EPITOME has {len(highest)} seekers, and a split needs {len(SPLIT_CYCLE)}."
        )
    order = highest.sort_values(levels, kind="stable").index
    return epitome.assign(split=seekers.map(pd.Series(np.resize(SPLIT_CYCLE, len(order)), order)))


def held_out_metrics(
    predictions: pd.DataFrame,
    history: pd.DataFrame,
    splits: pd.DataFrame,
    items: pd.DataFrame,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Measure each facet's macro-F1, beside that of the training set's majority class."""
    training, rows = splits[splits.split == "train"], []
    for facet, test in predictions.groupby("facet", sort=False):
        f1 = bootstrap.statistic(level_f1, test.level, test.predicted, clusters=test.seeker_id)
        majority = training[FACETS[facet]].mode().iloc[0]
        probed = items.item_id[items.facet == facet]
        rows.append(
            {
                "facet": facet,
                "n": len(test),
                "macro_f1": f1.value,
                "ci_low": f1.ci_low,
                "ci_high": f1.ci_high,
                "majority_macro_f1": level_f1(test.level, [majority] * len(test)),
                "validation_macro_f1": history.validation_macro_f1[history.facet == facet].max(),
                "probe_items": len(probed),
                "probe_items_in_training": probed.isin(training.row).sum(),
            }
        )
    return pd.DataFrame(rows)
