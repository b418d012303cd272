"""The names under which corpora, systems and statuses appear in the figures and the ledger."""

from undertone.inputs.items.reader import OWN_CORPUS
from undertone.status import Status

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
