"""The threads study's tables."""

from dataclasses import replace

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, TIME, VECTOR, Nullable, Table
from undertone.threads.scheme import TAGS

RUN = {"model": TEXT, "setting": TEXT, "seed": INTEGER}

POSTS = Table(
    "Every rumour-thread post that can be traced to its root, with its event's split, if any.",
    key=("post_id",),
    columns={
        "post_id": TEXT,
        "thread_id": TEXT,
        "parent_id": Nullable(TEXT),
        "event": TEXT,
        "split": Nullable(TEXT),
        "depth": INTEGER,
        "time": TIME,
        "text": TEXT,
        "verified": FLAG,
        "followers": INTEGER,
        "started_thread": FLAG,
    },
)
SPLITS = Table(
    "The threads that the tree models use, and their part in each setting.",
    key=("setting", "thread_id"),
    columns={"setting": TEXT, "thread_id": TEXT, "split": TEXT},
)
EMBEDDINGS = Table(
    "A sentence embedding of each text.",
    key=("text_id",),
    columns={"text_id": TEXT, "vector": VECTOR},
)
EXAMPLES = Table(
    "What the light labeller learns from (use 'fit') and is checked against (use 'check').",
    key=("task", "text_id"),
    columns={
        "task": TEXT,
        "text_id": TEXT,
        "origin": TEXT,
        "use": TEXT,
        "text": TEXT,
        "label": TEXT,
    },
)
TEACHER = replace(
    EXAMPLES,
    description="Model-labelled training posts, for the tags that no public corpus labels.",
    columns={**EXAMPLES.columns, "label": Nullable(TEXT), "status": TEXT},
)
LABELS = Table(
    "Model-labelled sentiment, shift, source and tags. A root has no shift and no source. "
    "source_hops is 1 for the parent. A tag is null where its classifier could not be fitted.",
    key=("post_id", "labeller"),
    columns={
        "post_id": TEXT,
        "labeller": TEXT,
        "status": TEXT,
        "sentiment": Nullable(TEXT),
        "shift": Nullable(TEXT),
        "source_id": Nullable(TEXT),
        "source_hops": Nullable(INTEGER),
        **dict.fromkeys(TAGS, Nullable(FLAG)),
    },
)
CHECKS = Table(
    "The light labeller's score for each example that was kept from it, beside the human label.",
    key=("task", "text_id"),
    columns={"task": TEXT, "text_id": TEXT, "score": NUMBER, "positive": FLAG},
)
LABEL_QUALITY = Table(
    "The light labeller against labels that it was not fitted on. The value is an AUC (for "
    "sentiment, of negative against the rest), which passes at 0.65 with its interval above 0.5. "
    "share is that of posts given the label. TweetEval is another domain than PHEME. Evidence was "
    "not annotated for plain comments, so it is neither fitted nor checked on them. Tags learnt "
    "from a language model have no reference, and neither have the sources.",
    key=("task",),
    columns={
        "task": TEXT,
        "origin": TEXT,
        "n_fit": INTEGER,
        "share": Nullable(NUMBER),
        "n_check": INTEGER,
        **ESTIMATE,
        "control": TEXT,
        "status": TEXT,
    },
)
HISTORY = Table(
    "Each epoch's mean losses before weighting, and its sentiment macro-F1 on validation threads.",
    key=(*RUN, "epoch", "quantity"),
    columns={**RUN, "epoch": INTEGER, "quantity": TEXT, "value": NUMBER},
)
PREDICTIONS = Table(
    "Predictions for test threads. source_rank is where the model ranked the labelled source.",
    key=(*RUN, "post_id"),
    columns={
        **RUN,
        "post_id": TEXT,
        "sentiment": TEXT,
        "shift": Nullable(TEXT),
        "source_id": Nullable(TEXT),
        "source_rank": Nullable(INTEGER),
    },
)
METRICS = Table(
    "Test scores from 0 to 1. The subset 'deep' is replies with two or more ancestors. A trivial "
    "baseline has no seed.",
    key=(*RUN, "subset", "metric"),
    columns={
        **RUN,
        "seed": Nullable(INTEGER),
        "subset": TEXT,
        "metric": TEXT,
        "value": Nullable(NUMBER),
        "n": INTEGER,
    },
)
POST_EFFECTS = Table(
    "For each test post with a reply, the mean change in P(negative) over its descendants within "
    "k hops, between the tag forced on and forced off.",
    key=("seed", "post_id", "tag"),
    columns={
        "seed": INTEGER,
        "post_id": TEXT,
        "thread_id": TEXT,
        "tag": TEXT,
        "k": INTEGER,
        "effect": Nullable(NUMBER),
    },
)
EFFECTS = Table(
    "Each tag's average effect on later negativity in the test event, over n posts.",
    key=("tag", "estimator", "k", "split", "subgroup"),
    columns={
        "tag": TEXT,
        "estimator": TEXT,
        "k": INTEGER,
        "split": TEXT,
        "subgroup": TEXT,
        "ate": Nullable(NUMBER),
        "ci_low": Nullable(NUMBER),
        "ci_high": Nullable(NUMBER),
        "n": INTEGER,
    },
)
