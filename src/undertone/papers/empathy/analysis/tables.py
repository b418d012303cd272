"""The tables of what the empathy study finds."""

from undertone.papers.empathy.tables import CONDITION
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table

_MEASURED = Nullable(NUMBER)
_WHO = {"model": TEXT, "instrument": TEXT}

GENERATION_SIDE = Table(
    "The Recognition direction in the tokens that the model writes, at its own residualised peak. "
    "The value is its held-out residual d, and the cosine is with the probe at the same layer. "
    "Each null is the 95th percentile under shuffled labels: below it, read no direction.",
    key=("model",),
    columns={
        "model": TEXT,
        "layer": INTEGER,
        "n": INTEGER,
        **ESTIMATE,
        "null": _MEASURED,
        "cosine": NUMBER,
        "cosine_null": NUMBER,
    },
)
CONDITIONS = Table(
    "Each condition's mean length, the share of its replies that reach the token cap, and their "
    "median ratio of unique tokens. A reply under 0.5 is degenerate, and so is a condition in "
    "which most are.",
    key=tuple(CONDITION),
    columns={
        **CONDITION,
        "n": INTEGER,
        "tokens": _MEASURED,
        "share_at_cap": NUMBER,
        "unique_ratio": _MEASURED,
        "share_degenerate": NUMBER,
        "degenerate": FLAG,
    },
)
CONTROLS = Table(
    "Each instrument's positive and negative controls. The value is an AUC, and the gap the "
    "difference of the mean scores; the coarse control's is the natural gap. Only that control has "
    "a model.",
    key=("model", "instrument", "facet", "control"),
    columns={
        "model": Nullable(TEXT),
        "instrument": TEXT,
        "facet": TEXT,
        "control": TEXT,
        "n": INTEGER,
        **ESTIMATE,
        "gap": _MEASURED,
        "result": TEXT,
    },
)
AGREEMENT = Table(
    "Krippendorff's interval α between two instruments, with a 95% interval over prompts. It is 0 "
    "at chance, and falls when one instrument scores higher throughout; Spearman's rho compares "
    "only their order.",
    key=("model", "facet", "first", "second"),
    columns={
        **dict.fromkeys(["model", "facet", "first", "second"], TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "spearman": _MEASURED,
    },
)
EFFECTS = Table(
    "Every paired contrast, in points of its instrument, without degenerate replies. The 95% "
    "interval is over prompts, and also over random `directions` where those are counted. `facet` "
    "is the one that is scored. `detectable` is the least effect that the test finds with 80% "
    "power, and `at_ceiling` the share of unsteered scores in the top twentieth of the scale. The "
    "length control is blind where most replies are `at_cap`. `same_as` names the arm that this "
    "one repeats.",
    key=("model", "instrument", "facet", "arm", "contrast"),
    columns={
        **_WHO,
        **dict.fromkeys(["facet", "arm", "contrast", "tier"], TEXT),
        "alpha": _MEASURED,
        "n": INTEGER,
        **ESTIMATE,
        **dict.fromkeys(["p_permutation", "p_wilcoxon", "p_trend"], _MEASURED),
        **dict.fromkeys(["dz", "detectable", "gap_share", "at_ceiling"], _MEASURED),
        "directions": Nullable(INTEGER),
        "directions_positive": Nullable(INTEGER),
        "at_cap": _MEASURED,
        "length_blind": Nullable(FLAG),
        "same_as": Nullable(TEXT),
    },
)
PROMPTING = Table(
    "Steering beside a system prompt that asks for the facet, in points of each instrument's "
    "scale. `prompting` is the prompt's change of the score, `over_prompting` the direction's lead "
    "over the prompt, and `added_to_prompting` what the direction adds when both are used.",
    key=("model", "instrument", "facet", "contrast"),
    columns={
        "model": TEXT,
        "instrument": TEXT,
        "facet": TEXT,
        "contrast": TEXT,
        "n": INTEGER,
        **ESTIMATE,
    },
)
STEERING = Table(
    "How far each direction moves its own facet's score from α=0, in the instrument's points, and "
    "what remains after the length control, which is blind if most replies reach the token cap. "
    "The share of the natural gap is given where the coarse control passed. Practical means a "
    "sixth of the scale. Specific means that the change, and its leads over the other facet's and "
    "over matched random directions, all lie above 0. An arm that is the same as another is no "
    "second finding.",
    key=("model", "instrument", "arm"),
    columns={
        **_WHO,
        "arm": TEXT,
        "tier": TEXT,
        **dict.fromkeys(["alpha", "value", "p_permutation", "after_length"], _MEASURED),
        **dict.fromkeys(["gap_share", "detectable", "at_ceiling"], _MEASURED),
        "practical": Nullable(FLAG),
        "specific": Nullable(FLAG),
        "length_blind": Nullable(FLAG),
        "same_as": Nullable(TEXT),
    },
)
TEXT_CHANGE = Table(
    "1 − cosine between steered and unsteered replies, and each arm's lead over its random "
    "directions, without degenerate replies. `unrelated` is the mean between unsteered replies to "
    "different prompts. `same_as` names the arm that this one repeats.",
    key=("model", "arm", "contrast"),
    columns={
        **dict.fromkeys(["model", "arm", "contrast"], TEXT),
        "alpha": _MEASURED,
        "n": INTEGER,
        **ESTIMATE,
        "unrelated": _MEASURED,
        "same_as": Nullable(TEXT),
    },
)
WORD_TESTS = Table(
    "For each word, the prompts whose reply gained it and lost it under steering, with McNemar's "
    "exact p, and that p times the number of words tested in the condition.",
    key=("model", "arm", "kind", "direction", "word"),
    columns={
        **dict.fromkeys(["model", "arm", "kind", "direction", "word"], TEXT),
        **dict.fromkeys(["n", "gained", "lost"], INTEGER),
        **dict.fromkeys(["p", "p_bonferroni"], NUMBER),
    },
)
WORDS = Table(
    "The words that steering makes more or less frequent, at a Bonferroni-corrected 5%. The "
    "controls are the mean number that a uniform random direction of equal norm moves, if those "
    "were run, and the number that matched random directions move in common.",
    key=("model", "arm"),
    columns={
        "model": TEXT,
        "arm": TEXT,
        "tested": INTEGER,
        "moved": INTEGER,
        "moved_by_random": _MEASURED,
        "moved_by_matched": _MEASURED,
        "commoner": TEXT,
        "rarer": TEXT,
    },
)
