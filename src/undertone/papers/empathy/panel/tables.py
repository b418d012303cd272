"""The panel's tables."""

from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

_PAIR = {"code": TEXT, "rater": INTEGER, "model": TEXT, "pairs": TEXT, "facet": TEXT, "pair": TEXT}

KEY = Table(
    "The panel's key, which no rater may see: each row of each sheet, and the side of its high "
    "reply, which is the steered one or the one written to have more of the facet.",
    key=("code",),
    columns={**_PAIR, "high_side": TEXT, "message": TEXT, "reply_a": TEXT, "reply_b": TEXT},
)
ANSWERS = Table(
    "The returned answers: 1 for the high reply, 0 for the low one, a half for 'same', and null "
    "where the cell was blank.",
    key=("code", "question"),
    columns={**_PAIR, "question": TEXT, "preferred": Nullable(NUMBER)},
)
PREFERENCES = Table(
    "How often the panel chose the high reply as warmer (resonance) or more understanding "
    "(recognition), with 95% intervals over pairs and raters. The model-written calibration pairs "
    "are the panel's control. Agreement is Krippendorff's ordinal α, which is low or undefined "
    "when nearly all answers are alike, and how often two raters give the same answer.",
    key=("pairs", "facet"),
    columns={
        "model": TEXT,
        "pairs": TEXT,
        "facet": TEXT,
        "raters": INTEGER,
        "n": INTEGER,
        "blank": INTEGER,
        **ESTIMATE,
        "alpha": Nullable(NUMBER),
        "same_answer": Nullable(NUMBER),
        "result": TEXT,
    },
)
