"""The names under which corpora, systems and statuses appear in the figures and the ledger."""

import re

from undertone.status import Status

OWN_CORPUS = "own"
OWN_SYSTEM = "your "  # starts the name of a user's system, which no catalogue's name can
CORPORA = {
    "semeval": "SemEval-2016",
    "vast": "VAST",
    OWN_CORPUS: "your items",
    "both": "both corpora",
}
REASONS = {
    Status.TOO_FEW: "Too few items, or too few in a regime.",
    Status.CONSTANT: "The model gives one label, or its errors follow the gold label alone.",
}


def display_name(name: str) -> str:
    """Return a column's or method's `name` as it is written in a sentence or on an axis."""
    return re.sub(r"\bsici\b", "SICI", name.replace("_", " "))
