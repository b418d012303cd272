"""How things are called in the figures and the ledger."""

from undertone.status import Status

CORPORA = {"semeval": "SemEval-2016", "vast": "VAST", "both": "both corpora"}
REASONS = {
    Status.TOO_FEW: "Too few items, or too few in a regime.",
    Status.CONSTANT: "The model gives one label, or is always right or always wrong.",
}


def spoken(name: str) -> str:
    return name.replace("_", " ").replace("sici", "SICI")
