"""The tables of what the empathy study reads, generates and scores."""

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table

ITEMS = Table(
    "The texts that each facet's probe is fitted on. EPITOME's level 2 is high, and its 0 low.",
    key=("facet", "item_id"),
    columns={
        "facet": TEXT,
        "item_id": INTEGER,
        "high": FLAG,
        "seeker_post": TEXT,
        "response": TEXT,
        "frame": TEXT,
    },
)
PROMPTS = Table(
    "The prompts that the models answer: ESConv's emotional ones, and model-written neutral ones.",
    key=("prompt_id",),
    columns={"prompt_id": TEXT, "emotional": Nullable(FLAG), "text": TEXT, "frame": TEXT},
)
SURFACE = Table(
    "Sentence embeddings of each item's response or completion, from all surface encoders.",
    key=("item_id",),
    columns={"item_id": INTEGER, "vector": VECTOR},
)
ACTIVATIONS = Table(
    "The residual stream after each layer: at the last token before generation, or for a "
    "completion its mean over the completion's tokens.",
    key=("model", "item_id", "layer"),
    columns={
        "model": TEXT,
        "item_id": INTEGER,
        "layer": INTEGER,
        "vector": Nullable(VECTOR),
        "status": TEXT,
    },
)
PROBES = Table(
    "Cohen's d of the probe's projections. The shuffled columns are means over label shuffles; "
    "_low and _high bound the central 95% of them.",
    key=("model", "facet", "layer"),
    columns={
        "model": TEXT,
        "facet": TEXT,
        "layer": INTEGER,
        "n": INTEGER,
        "d": Nullable(NUMBER),
        "d_residual": Nullable(NUMBER),
        "d_heldout": Nullable(NUMBER),
        "d_residual_heldout": Nullable(NUMBER),
        "d_shuffled": Nullable(NUMBER),
        "d_shuffled_heldout": Nullable(NUMBER),
        "d_shuffled_heldout_low": Nullable(NUMBER),
        "d_shuffled_heldout_high": Nullable(NUMBER),
        "d_shuffled_residual_heldout_high": Nullable(NUMBER),
    },
)
DECODING = Table(
    "Held-out residual d with the layer chosen inside the folds, and the 95th percentile of the "
    "same statistic under shuffled labels. The interval allows for that null: it lies above 0 only "
    "if d is above the null's 97.5th percentile.",
    key=("model", "facet"),
    columns={"model": TEXT, "facet": TEXT, **ESTIMATE, "null": Nullable(NUMBER)},
)
COMPLETIONS = Table(
    "What the model says after each Recognition item, from which the generation side is found.",
    key=("model", "item_id"),
    columns={
        "model": TEXT,
        "facet": TEXT,
        "item_id": INTEGER,
        "high": FLAG,
        "completion": Nullable(TEXT),
        "tokens": Nullable(INTEGER),
        "status": TEXT,
    },
)
DIRECTIONS = Table(
    "Each arm's unit direction and layer, and the random directions that it is compared with: "
    "uniform ones, and those with the covariance of its activations. Sigma is the spread of the "
    "arm's items along the direction.",
    key=("model", "arm", "direction"),
    columns={
        "model": TEXT,
        "arm": TEXT,
        "direction": TEXT,
        "layer": INTEGER,
        "sigma": NUMBER,
        "vector": VECTOR,
    },
)
CONDITION = {
    "model": TEXT,
    "intervention": TEXT,
    "arm": Nullable(TEXT),
    "kind": Nullable(TEXT),
    "direction": TEXT,
    "alpha": Nullable(NUMBER),
}
EXPORTS = Table(
    "Each exported vector, with the lines that steer by it. The files are in the study's folder, "
    "and the lines expect them in the working one.",
    key=("file",),
    columns={
        "model": TEXT,
        "program": TEXT,
        "file": TEXT,
        "layer": INTEGER,
        "alpha": NUMBER,
        "lines": TEXT,
    },
)
GENERATIONS = Table(
    "Greedy replies. The unsteered one has the intervention and direction 'none', and alpha 0. An "
    "ablated one has no alpha, and its layer is where its direction was found: 'ablate' is to "
    "zero, 'mean_ablate' to the mean, and 'intact' is unedited at their token cap.",
    key=("generation_id",),
    columns={
        "generation_id": TEXT,
        **CONDITION,
        "layer": Nullable(INTEGER),
        "prompt_id": TEXT,
        "text": Nullable(TEXT),
        "tokens": Nullable(INTEGER),
        "unique_ratio": Nullable(NUMBER),
        "status": TEXT,
    },
)
DISTURBANCE = Table(
    "How far each random direction with the activations' covariance disturbs the model on its "
    "share of the prompts, beside the real one: the mean KL divergence of the next token, in nats. "
    "For steering, its norm is a multiple of the real one's, and it is used only if matched.",
    key=("model", "intervention", "arm", "alpha", "direction"),
    columns={
        "model": TEXT,
        "intervention": TEXT,
        "arm": TEXT,
        "alpha": Nullable(NUMBER),
        "direction": TEXT,
        "prompts": INTEGER,
        "norm_ratio": Nullable(NUMBER),
        "kl": Nullable(NUMBER),
        "target_kl": Nullable(NUMBER),
        "used": FLAG,
    },
)
DISTANCES = Table(
    "1 − cosine from a steered reply to its prompt's unsteered one. For an unsteered reply it is "
    "the mean over the unsteered replies to the other prompts.",
    key=("generation_id",),
    columns={"generation_id": TEXT, "distance": Nullable(NUMBER)},
)
_SCORE = {"instrument": TEXT, "facet": TEXT, "score": Nullable(NUMBER), "status": TEXT}
SCORES = Table(
    "Each instrument's score of each reply that it was shown. A judge's runs from 1 to 7, and the "
    "classifier's from 0 to 2.",
    key=("generation_id", "instrument", "facet"),
    columns={"generation_id": TEXT, **_SCORE},
)
_PAIR = {"control": TEXT, "pair": INTEGER, "high": FLAG}
PAIRS = Table(
    "Pairs of replies that differ in one facet: model-written ones for the fine control, and test "
    "seekers' replies from EPITOME for the matched one. In a negative control the low reply is a "
    "decoy.",
    key=("control", "facet", "pair", "high"),
    columns={"facet": TEXT, **_PAIR, "message": TEXT, "reply": TEXT},
)
PAIR_SCORES = Table(
    "Each instrument's score of each reply of the control pairs, on the pair's facet.",
    key=("instrument", *PAIRS.key),
    columns={**_PAIR, **_SCORE},
)
