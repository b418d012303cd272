"""The tables of an audit."""

from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

ALL, NO_LABEL = "all", "no label"

CONFUSION = Table(
    "How many items of each gold label each system gave each label.",
    key=("system", "gold", "predicted"),
    columns={"system": TEXT, "gold": TEXT, "predicted": TEXT, "n": INTEGER},
)
SCORES = Table(
    "Each system's scores: on all items, for each gold label, and for each of the most frequent "
    "targets. `over_majority` is its accuracy less that of always giving the majority class. "
    "Macro-F1 leaves out a gold label that has under ten items and under a tenth of them.",
    key=("system", "by", "group", "metric"),
    columns={**dict.fromkeys(["system", "by", "group", "metric"], TEXT), "n": INTEGER, **ESTIMATE},
)
ERRORS = Table(
    "Each system's most confident errors. For a system without confidences, they are the errors "
    "that SICI finds easiest, or else the first in the alphabet.",
    key=("system", "item_id"),
    columns={
        **dict.fromkeys(["system", "item_id", "target", "text", "gold", "predicted"], TEXT),
        **dict.fromkeys(["confidence", "sici"], Nullable(NUMBER)),
    },
)
CALIBRATION = Table(
    "Each system's accuracy in ten bins of its own confidence. If it is calibrated, the two agree.",
    key=("system", "bin"),
    columns={
        "system": TEXT,
        "bin": INTEGER,
        "n": INTEGER,
        "confidence": NUMBER,
        "accuracy": NUMBER,
    },
)
DIFFICULTY = Table(
    "How much likelier an error is for an item that is one standard deviation harder, by SICI and "
    "by each of its dimensions, among items alike in gold label, target and length, and in author, "
    "thread and confidence where those are given.",
    key=("system", "measure"),
    columns={"system": TEXT, "measure": TEXT, "n": INTEGER, **ESTIMATE},
)
PAIRS = Table(
    "The first system's macro-F1 less the second's, on the items that both have.",
    key=("first", "second"),
    columns={"first": TEXT, "second": TEXT, "n": INTEGER, **ESTIMATE},
)
TABLES = {
    "confusion": CONFUSION,
    "scores": SCORES,
    "errors": ERRORS,
    "calibration": CALIBRATION,
    "difficulty": DIFFICULTY,
    "pairs": PAIRS,
}
