"""The stance study's tables."""

from dataclasses import replace

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stance.index import DIMENSIONS

ITEMS = Table(
    "Every test item of SemEval-2016 task A and VAST. Items with one text share a post_id.",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "corpus": TEXT,
        "post_id": TEXT,
        "target": TEXT,
        "text": TEXT,
        "label": TEXT,
        "synthetic": FLAG,
    },
)
SAMPLE = replace(ITEMS, description="The items that are rated and predicted.")
RATINGS = Table(
    "The seven dimensions, each from 0 to 4, and the index. One null dimension makes it null.",
    key=("item_id", "rater"),
    columns={
        "item_id": TEXT,
        "rater": TEXT,
        **dict.fromkeys(DIMENSIONS, Nullable(NUMBER)),
        "sici": Nullable(NUMBER),
        "status": TEXT,
    },
)
PREDICTIONS = Table(
    "Each model's stance for each item. An unreadable reply is null, never 'none'.",
    key=("item_id", "model", "method"),
    columns={
        "item_id": TEXT,
        "model": TEXT,
        "method": TEXT,
        "label": Nullable(TEXT),
        "status": TEXT,
    },
)
OUTCOMES = Table(
    "Each prediction beside its item's gold label and SICI. An unreadable one is not correct.",
    key=("item_id", "model", "method"),
    columns={
        "item_id": TEXT,
        "model": TEXT,
        "method": TEXT,
        "corpus": TEXT,
        "post_id": TEXT,
        "sici": Nullable(NUMBER),
        "gold": TEXT,
        "predicted": Nullable(TEXT),
        "correct": FLAG,
    },
)
METRICS = Table(
    "Zero-shot performance, with 95% intervals over posts. The control is the score of always "
    "giving these items' most common label. f_avg is the mean F1 of favor and against.",
    key=("model", "corpus", "metric"),
    columns={
        "model": TEXT,
        "corpus": TEXT,
        "metric": TEXT,
        "n": INTEGER,
        **ESTIMATE,
        "majority": NUMBER,
    },
)
FITS = Table(
    "Correctness regressed on SICI with two breakpoints, beside a straight line. The segmented "
    "fit has four more parameters, so its R² is higher with or without a real break.",
    key=("model", "corpus"),
    columns={
        "model": TEXT,
        "corpus": TEXT,
        "n": INTEGER,
        **dict.fromkeys(["b1", "b2", "intercept", "slope", "bend1", "bend2"], Nullable(NUMBER)),
        "r2_segmented": Nullable(NUMBER),
        "r2_line": Nullable(NUMBER),
        "status": TEXT,
    },
)
