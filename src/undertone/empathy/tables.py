"""The empathy study's tables."""

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table

ITEMS = Table(
    "The EPITOME pairs that each facet's probe is fitted on: level 2 (high) and level 0.",
    key=("facet", "item_id"),
    columns={
        "facet": TEXT,
        "item_id": INTEGER,
        "high": FLAG,
        "seeker_post": TEXT,
        "response": TEXT,
    },
)
PROMPTS = Table(
    "The prompts that the models answer: ESConv's emotional ones, and model-written neutral ones.",
    key=("prompt_id",),
    columns={"prompt_id": TEXT, "emotional": FLAG, "text": TEXT},
)
SURFACE = Table(
    "Sentence embeddings of each item's response, from all surface encoders side by side.",
    key=("item_id",),
    columns={"item_id": INTEGER, "vector": VECTOR},
)
ACTIVATIONS = Table(
    "The residual stream after each layer, at the last token before generation.",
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
    "same statistic under shuffled labels.",
    key=("model", "facet"),
    columns={"model": TEXT, "facet": TEXT, **ESTIMATE, "null": Nullable(NUMBER)},
)
DIRECTIONS = Table(
    "Each facet's unit direction at its residualised peak, and the spread of the projections.",
    key=("model", "direction"),
    columns={"model": TEXT, "direction": TEXT, "layer": INTEGER, "sigma": NUMBER, "vector": VECTOR},
)
GENERATIONS = Table(
    "Greedy replies. The unsteered one has the intervention and direction 'none', and alpha 0.",
    key=("generation_id",),
    columns={
        "generation_id": TEXT,
        "model": TEXT,
        "intervention": TEXT,
        "direction": TEXT,
        "layer": Nullable(INTEGER),
        "alpha": NUMBER,
        "prompt_id": TEXT,
        "text": Nullable(TEXT),
        "tokens": Nullable(INTEGER),
        "status": TEXT,
    },
)
SCORES = Table(
    "Each instrument's score of each reply. A judge's runs from 1 to 7.",
    key=("generation_id", "instrument", "facet"),
    columns={
        "generation_id": TEXT,
        "instrument": TEXT,
        "facet": TEXT,
        "score": Nullable(NUMBER),
        "status": TEXT,
    },
)
CONTROLS = Table(
    "The coarse control: can the instrument tell unsteered replies to emotional prompts from those "
    "to neutral ones? The value is an AUC, which passes at 0.65 with its interval above 0.5. The "
    "natural gap is the difference of the two mean scores.",
    key=("model", "instrument", "facet", "control"),
    columns={
        "model": TEXT,
        "instrument": TEXT,
        "facet": TEXT,
        "control": TEXT,
        "n": INTEGER,
        **ESTIMATE,
        "natural_gap": Nullable(NUMBER),
        "result": TEXT,
    },
)
