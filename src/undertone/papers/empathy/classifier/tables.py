"""The classifier's tables."""

from undertone.papers.empathy.corpora import EPITOME_TABLE as EPITOME
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table

SPLITS = Table(
    "EPITOME, with each seeker in one of train, validation and test.",
    key=EPITOME.key,
    columns={**EPITOME.columns, "split": TEXT},
)
HISTORY = Table(
    "Each epoch's mean training loss and validation macro-F1. The best epoch is kept.",
    key=("facet", "epoch"),
    columns={"facet": TEXT, "epoch": INTEGER, "loss": NUMBER, "validation_macro_f1": NUMBER},
)
PREDICTIONS = Table(
    "The classifier's most probable level and expected level for the test seekers' pairs.",
    key=("facet", "row"),
    columns={
        "facet": TEXT,
        "row": INTEGER,
        "seeker_id": TEXT,
        "level": INTEGER,
        "predicted": INTEGER,
        "score": NUMBER,
    },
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
