"""The study's labels (the paper's CaSiRe layer), and the names of its splits."""

SENTIMENTS = ("negative", "neutral", "positive")
NEGATIVE = SENTIMENTS[0]
NEGATIVITY = "negativity"  # a user's default outcome: whether a post's sentiment is negative
SHIFTS = ("down", "same", "up")
TAGS = (
    "claim",
    "denial",
    "evidence",
    "authority",
    "toxicity",
    "sarcasm",
    "question",
    "derailment",
)
PLACEBO = "placebo"  # drawn at random, and otherwise a tag like the others
ALL_TAGS = (*TAGS, PLACEBO)
EVENT_OUT, IN_DOMAIN = "event_out", "in_domain"  # the settings: is the test event held out?
CROSS_PLATFORM = "cross_platform"  # the split of RumourEval's threads
LAYER = "layer"  # as a labeller's name: the labels that ship with the study
OWN = "own"  # the setting of a user's own threads
