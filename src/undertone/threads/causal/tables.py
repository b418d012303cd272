"""The tables of effects."""

from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

POST_EFFECTS = Table(
    "For each post with a reply, in the threads not trained on: the mean change in P(negative) "
    "over its descendants within k hops, between the tag forced on and forced off.",
    key=("seed", "post_id", "tag", "k"),
    columns={
        "seed": INTEGER,
        **dict.fromkeys(["post_id", "thread_id", "tag"], TEXT),
        "k": INTEGER,
        "effect": Nullable(NUMBER),
    },
)
ATTRIBUTIONS = Table(
    "C3T's attribution weights above zero, in the threads not trained on.",
    key=("post_id", "ancestor_id"),
    columns={"post_id": TEXT, "ancestor_id": TEXT, "weight": NUMBER},
)
EFFECTS = Table(
    "Each tag's average effect on later negativity, over n posts. For a doubly robust estimate, "
    "`clipped` is the share of posts whose propensity lies outside 0.02 to 0.98, and "
    "`effective_treated` the number of tagged posts that its weights amount to.",
    key=("tag", "estimator", "k", "split", "subgroup"),
    columns={
        "tag": TEXT,
        "estimator": TEXT,
        "k": INTEGER,
        "split": TEXT,
        "subgroup": TEXT,
        **dict.fromkeys(["ate", "ci_low", "ci_high"], Nullable(NUMBER)),
        "n": INTEGER,
        "clipped": Nullable(NUMBER),
        "effective_treated": Nullable(NUMBER),
    },
)
PLANTED_RESULTS = Table(
    "Estimates on simulated trees, beside the truth. For `source` the value is a Top-1.",
    key=("world", "tag", "estimator"),
    columns={**dict.fromkeys(["world", "tag", "estimator"], TEXT), "truth": NUMBER, **ESTIMATE},
)
OVERLAP = Table(
    "Can the doubly robust estimates be believed? `clipped` is the share of the n posts whose "
    "propensity lies outside 0.02 to 0.98, where posts with and without the tag are not "
    "comparable. `effective_treated` is the number of tagged posts that the weights amount to.",
    key=("tag", "estimator"),
    columns={
        name: EFFECTS.columns[name]
        for name in ("tag", "estimator", "n", "clipped", "effective_treated")
    },
)
