"""The tables of the annotation layer."""

from dataclasses import replace

from undertone.papers.threads.scheme import ALL_TAGS, TAGS
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table

EXAMPLES = Table(
    "The labels that a labeller is fitted on, calibrated on or checked against, by `use`.",
    key=("task", "text_id", "origin"),
    columns=dict.fromkeys(["task", "text_id", "origin", "use", "text", "label"], TEXT),
)
TEACHER = replace(
    EXAMPLES,
    description="Model-labelled training posts, for the tags that no public corpus labels.",
    columns={**EXAMPLES.columns, "label": Nullable(TEXT), "status": TEXT},
)
LABELLER_EMBEDDINGS = Table(
    "The light labeller's embedding of each text, and whether its encoder can read the text.",
    key=("text_id",),
    columns={"text_id": TEXT, "vector": VECTOR, "readable": FLAG},
)
CONFIDENCES = Table(
    "A labeller's uncalibrated confidence that a text has a tag, or is negative.",
    key=("labeller", "task", "text_id"),
    columns={
        **dict.fromkeys(["labeller", "task", "text_id"], TEXT),
        "confidence": Nullable(NUMBER),
        "status": TEXT,
    },
)
SENTIMENT_CONFIDENCES = Table(
    "A language model's confidence that a text is negative and not positive, which the light "
    "labeller calibrates.",
    key=("text_id",),
    columns={"text_id": TEXT, "confidence": Nullable(NUMBER), "status": TEXT},
)
RAW_LABELS = Table(
    "A labeller's sentiment and source for each post. Where `shuffled`, it chose a second time "
    "from the same ancestors in another order.",
    key=("labeller", "post_id"),
    columns={
        "labeller": TEXT,
        "post_id": TEXT,
        "sentiment": Nullable(TEXT),
        "source_hops": Nullable(INTEGER),
        "shuffled": FLAG,
        "shuffled_hops": Nullable(INTEGER),
        "status": TEXT,
    },
)
CALIBRATION = Table(
    "Each tag's Platt scaling and threshold, fitted on the validation event, and the F1 there. A "
    "tag that could not be calibrated is null for every post.",
    key=("labeller", "tag"),
    columns={
        **dict.fromkeys(["labeller", "tag", "origin"], TEXT),
        "n": INTEGER,
        "n_positive": INTEGER,
        **dict.fromkeys(["slope", "intercept", "threshold", "f1"], Nullable(NUMBER)),
        "status": TEXT,
    },
)
LABELS = Table(
    "Model-labelled sentiment, shift, source and tags. A root has no shift and no source, and "
    "source_hops is 1 for the parent. The placebo is drawn at random, as often as the median tag.",
    key=("post_id", "labeller"),
    columns={
        **dict.fromkeys(["post_id", "labeller", "status"], TEXT),
        **dict.fromkeys(["sentiment", "shift", "source_id"], Nullable(TEXT)),
        "source_hops": Nullable(INTEGER),
        **dict.fromkeys(ALL_TAGS, Nullable(FLAG)),
    },
)
USER_LABELS = Table(
    "The labels that came with the user's posts. They check the labeller, and replace its own.",
    key=("post_id",),
    columns={name: LABELS.columns[name] for name in ("post_id", "sentiment", "source_hops", *TAGS)},
)
CHECKS = Table(
    "A labeller's confidence and calibrated probability for the examples that were kept from it. "
    "`score` is what its control ranks. A tag is inverted if calibration reversed its confidence.",
    key=("labeller", "task", "origin", "text_id"),
    columns={
        **dict.fromkeys(["labeller", "task", "origin", "text_id"], TEXT),
        "confidence": NUMBER,
        "probability": Nullable(NUMBER),
        "score": NUMBER,
        "positive": FLAG,
        "inverted": FLAG,
    },
)
QUALITY = Table(
    "Each labeller against labels that it was not fitted or calibrated on. The value is an AUC "
    "(for sentiment, of negative against the rest; for sources, always naming the parent gives "
    "0.5), which passes at 0.65 with its interval above 0.5. "
    "A tag that calibration inverted fails, whatever its AUC. "
    "Any verdict on a label needs its first row, and a null its second too. TweetEval is another "
    "domain than PHEME, so a label that passes only there has failed. share is that of posts given "
    "the label, or for sources the parent, and expected is that among the checks. The reference "
    "set shows agreement between models, not truth.",
    key=("labeller", "task", "against"),
    columns={
        **dict.fromkeys(["labeller", "task", "against"], TEXT),
        "n": INTEGER,
        "share": Nullable(NUMBER),
        "expected": Nullable(NUMBER),
        **ESTIMATE,
        "inverted": FLAG,
        "result": TEXT,
    },
)
