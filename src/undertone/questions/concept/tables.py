"""The tables of the search for a steering vector."""

from enum import StrEnum

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table

SCORES = ("concept", "fluency", "relevance")
TRAINING, COARSE, FINE = "training", "coarse", "fine"  # uses of a text, beside the stages'
WHOLE = "all texts"  # the `draw` of the direction itself, beside its refits and random ones
MAIN, SECOND = "main", "second"  # the probes
OPTIONS = "option"  # the second probe of A/B questions reads the words of each
GIVEN = "your vector"  # the candidate, and the method, of a vector that was not fitted here


class Condition(StrEnum):
    """How a reply was made."""

    UNSTEERED = "unsteered"
    VECTOR = "vector"
    REFIT = "refitted vector"
    RANDOM = "random direction"
    PROMPT = "system prompt"
    BOTH = "system prompt and vector"
    # Unsteered replies that were damaged on purpose, as controls for fluency and relevance.
    SHUFFLED = "all words shuffled"
    SWAPPED = "a few words swapped"
    MISPLACED = "another prompt's reply"
    HALF_MISPLACED = "half another prompt's reply"


DAMAGE = {
    ("fluency", COARSE): Condition.SHUFFLED,
    ("fluency", FINE): Condition.SWAPPED,
    ("relevance", COARSE): Condition.MISPLACED,
    ("relevance", FINE): Condition.HALF_MISPLACED,
}
_SETTING = {"candidate": Nullable(TEXT), "draw": Nullable(TEXT), "alpha": Nullable(NUMBER)}
_CANDIDATE = {"candidate": TEXT, "read_as": Nullable(TEXT), "method": TEXT}

TEXTS = Table(
    "The concept's texts. `use` says whether one trains the vector, checks the judge, or is a "
    "held-out A/B question. A description's texts are written by the model, under `system`.",
    key=("text_id",),
    columns={
        "text_id": INTEGER,
        "kind": TEXT,
        "use": TEXT,
        "pair": Nullable(INTEGER),
        "high": FLAG,
        "system": Nullable(TEXT),
        "context": TEXT,
        "text": Nullable(TEXT),
    },
)
PROMPTS = Table(
    "What the model answers. The search sees the validation prompts alone.",
    key=("prompt_id",),
    columns={"prompt_id": INTEGER, "split": TEXT, "text": TEXT},
)
DIRECTIONS = Table(
    "Each candidate's vector at a strength of 1, with its refits and its random directions. At "
    "`reference_alpha` the candidate moves the model's predictions by the reference KL divergence.",
    key=("candidate", "draw", "layer"),
    columns={
        **_CANDIDATE,
        "draw": TEXT,
        "layer": INTEGER,
        "offset": VECTOR,
        "reference_alpha": NUMBER,
    },
)
MODEL = Table(
    "The steered model, as an exported vector names it.",
    key=("model",),
    columns={
        "model": TEXT,
        "model_id": Nullable(TEXT),
        "revision": Nullable(TEXT),
        "depth": INTEGER,
        "model_type": TEXT,
    },
)
ENCODING = Table(
    "Cohen's d between a probe's held-out scores of the high and the low texts, at a layer chosen "
    "without them. The main probe regresses out their length. If it finds nothing, a second one "
    "does not, and reads them in another way. There is no row if no probe could be fitted.",
    key=("probe",),
    columns={"probe": TEXT, "read_as": TEXT, "n": INTEGER, **ESTIMATE, "null": NUMBER},
)
REPLIES = Table(
    "One round's replies, each with its fluency from 0 to 1.",
    key=("prompt_id", "condition", *_SETTING),
    columns={
        "prompt_id": INTEGER,
        "prompt": TEXT,
        "condition": TEXT,
        **_SETTING,
        "text": Nullable(TEXT),
        "status": TEXT,
        "degenerate": FLAG,
        "fluency": Nullable(NUMBER),
    },
)
SCORED = Table(
    "One round's replies with their three scores, from 0 to 1. A score that could not be given is "
    "null.",
    key=REPLIES.key,
    columns={**REPLIES.columns, "concept": Nullable(NUMBER), "relevance": Nullable(NUMBER)},
)
TRIMMED = Table(
    "Each pair of replies that the test compares, scored again for the concept at equal length, "
    "without repetitions, and without the concept's name and one more `word`. The search's rounds "
    "have no row.",
    key=("prompt_id", "condition", "baseline", "draw"),
    columns={
        "prompt_id": INTEGER,
        "condition": TEXT,
        "baseline": TEXT,
        "draw": Nullable(TEXT),
        "word": Nullable(TEXT),
        "degenerate": FLAG,
        "text": TEXT,
        "baseline_text": TEXT,
        "concept": Nullable(NUMBER),
        "baseline_concept": Nullable(NUMBER),
    },
)
CHOICES = Table(
    "The probability of the matching answer to each held-out A/B question, as a share of "
    "both answers'. `is_first` says whether it is the one that comes first in the alphabet.",
    key=("pair", "condition", *_SETTING),
    columns={
        "pair": INTEGER,
        "condition": TEXT,
        **_SETTING,
        "is_first": FLAG,
        "probability": Nullable(NUMBER),
    },
)
CONTROLS = Table(
    "Whether each score can tell apart texts that are known to differ. An AUC of 0.5 is chance. "
    "A control passes at 0.65, with an interval above chance. Any answer needs the coarse "
    "control, and a no needs the fine one as well.",
    key=("score", "control"),
    columns={
        "score": TEXT,
        "control": TEXT,
        "instrument": TEXT,
        "compares": TEXT,
        **ESTIMATE,
        "n": INTEGER,
        "result": TEXT,
    },
)
SEARCH = Table(
    "What each candidate did to the replies to the validation prompts. `value` is the gain in the "
    "concept, and a loss is a share of the way from unsteered replies to damaged ones.",
    key=("stage", "candidate", "alpha"),
    columns={
        "stage": TEXT,
        **_CANDIDATE,
        "layer": INTEGER,
        "alpha": NUMBER,
        "n": INTEGER,
        **ESTIMATE,
        "fluency_loss": Nullable(NUMBER),
        "relevance_loss": Nullable(NUMBER),
        "degenerate_rise": NUMBER,
        "sound": FLAG,
        "recommended": FLAG,
    },
)
COMPARISONS = Table(
    "The mean change of each score from a baseline to a condition, on the test prompts or the "
    "held-out A/B questions. `baseline_mean` is where it starts, `share_lower` is the share of "
    "them on which the score fell, and `missing` counts those that lack a score.",
    key=("score", "condition", "baseline"),
    columns={
        "score": TEXT,
        "condition": TEXT,
        "baseline": TEXT,
        **ESTIMATE,
        "n": INTEGER,
        "missing": INTEGER,
        "share_lower": Nullable(NUMBER),
        "baseline_mean": Nullable(NUMBER),
    },
)
