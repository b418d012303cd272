"""The labels of the annotation layer (CaSiRe)."""

SENTIMENTS = ("negative", "neutral", "positive")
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
