"""The threads study's posts, and what the models say of them."""

from undertone.schema import INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table

RUN = {"model": TEXT, "setting": TEXT, "seed": Nullable(INTEGER)}

SPLITS = Table(
    "The threads that the tree models use, and their part in each setting. The part 'reference' is "
    "the test event's other threads that hold a reply of the reference set.",
    key=("setting", "thread_id"),
    columns={"setting": TEXT, "thread_id": TEXT, "split": TEXT},
)
EMBEDDINGS = Table(
    "A sentence embedding of each text. For fine-tuning: its token ids, and then −1s.",
    key=("text_id",),
    columns={"text_id": TEXT, "vector": VECTOR},
)
HISTORY = Table(
    "Each epoch's mean losses before weighting, and its sentiment's macro-F1 and likelihood on "
    "validation threads.",
    key=(*RUN, "epoch", "quantity"),
    columns={**RUN, "epoch": INTEGER, "quantity": TEXT, "value": NUMBER},
)
PREDICTIONS = Table(
    "Predictions for test threads. source_rank is where the model ranked the labelled source. A "
    "prompted model is named <model>/<n>-shot/<context>, and has no seed.",
    key=(*RUN, "post_id"),
    columns={
        **RUN,
        "post_id": TEXT,
        **dict.fromkeys(["sentiment", "shift"], Nullable(TEXT)),
        "status": TEXT,
        "source_id": Nullable(TEXT),
        **dict.fromkeys(["source_hops", "source_rank"], Nullable(INTEGER)),
        "source_status": Nullable(TEXT),
    },
)
SCORED_PREDICTIONS = Table(
    "Each answer beside the labeller's label and the reference set's. weight is the number of "
    "replies that one of the reference set stands for.",
    key=(*RUN, "post_id"),
    columns={
        **RUN,
        **dict.fromkeys(["post_id", "thread_id", "part"], TEXT),
        "depth": INTEGER,
        **dict.fromkeys(["sentiment", "sentiment_label", "sentiment_reference"], Nullable(TEXT)),
        **dict.fromkeys(["shift", "shift_label", "source_status"], Nullable(TEXT)),
        **dict.fromkeys(["top1", "mrr", "reference_top1"], Nullable(NUMBER)),
        "shift_reference": Nullable(TEXT),
        "hops_reference": Nullable(INTEGER),
        "weight": Nullable(NUMBER),
    },
)
METRICS = Table(
    "Test scores from 0 to 1. A subset is all test posts, those that the prompted models saw, the "
    "reference set's replies in the test event, or a platform of RumourEval; 'deep' keeps replies "
    "with two or more ancestors. A metric named reference_ is weighted, and is against that set.",
    key=(*RUN, "subset", "metric"),
    columns={**RUN, "subset": TEXT, "metric": TEXT, "value": Nullable(NUMBER), "n": INTEGER},
)
