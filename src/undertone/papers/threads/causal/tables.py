"""The tables of effects."""

from undertone.questions.moves.estimators import EFFECT_COLUMNS, EFFECT_KEY
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table

POST_EFFECTS = Table(
    "For each post with a reply, in the threads not trained on: the mean change in P(negative) "
    "over its descendants within k hops, between the tag forced on and forced off. For "
    "`c3t_forecast`, the descendants that the post's own author wrote do not count.",
    key=("estimator", "seed", "post_id", "tag", "k"),
    columns={
        "estimator": TEXT,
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
    "Each tag's average effect on later negativity, over n posts. `c3t_forecast` and `c3t` force "
    "the tag in a model, and the other estimators use the labels alone. `negative_control` is the "
    "effect on earlier posts, which should be 0. The columns after n belong to the doubly robust "
    "estimates, and the table `overlap` explains them.",
    key=EFFECT_KEY,
    columns=EFFECT_COLUMNS,
)
PLANTED_RESULTS = Table(
    "Estimates on simulated trees, beside the truth. For `source` the value is a Top-1.",
    key=("world", "tag", "estimator"),
    columns={**dict.fromkeys(["world", "tag", "estimator"], TEXT), "truth": NUMBER, **ESTIMATE},
)
OVERLAP = Table(
    "Can the doubly robust estimates be believed? Each is about the n posts that are kept. A post "
    "is trimmed if it had under a 2% chance of having the tag, or of lacking it (for a tag on "
    "under 4% of posts, half that share), since no other post is comparable. `clipped` is the "
    "trimmed share, and `kept_against_trimmed` gives the means in which the two sets differ most. "
    "`effective_treated` is the number of tagged posts that the weights amount to. An unmeasured "
    "confounder could bring the estimate, or its interval, to 0 if it explained the share "
    "`robustness`, or `robustness_of_interval`, of what is unexplained in both tag and outcome.",
    key=("tag", "estimator"),
    columns={
        **{
            name: kind
            for name, kind in EFFECTS.columns.items()
            if name not in {"k", "split", "subgroup", "ate", "ci_low", "ci_high"}
        },
        "kept_against_trimmed": Nullable(TEXT),
    },
)
