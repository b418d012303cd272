"""The tree models by name, and what figures and the ledger call them and their metrics.

A network is named by a string, for two reasons. Planning a run reads this table, and must not
import torch. And a training job is given only its own entry, so that its rerun hash covers its own
network and no other.
"""

from collections.abc import Sequence
from typing import NamedTuple

FORECASTER = "c3t_forecast"  # it gives the effects, and is compared with no model
C3T_NETWORK = "undertone.papers.threads.networks.c3t:C3T"


class Variant(NamedTuple):
    """A tree model: its network, and how its training differs from C3T's.

    Attributes:
        network: Its subclass of `TreeModel`, as `module:name`.
        dropped_losses: The loss terms whose weight is set to 0.
        tags_from: The labeller whose tags it reads, if not the one that the run names.
        whole_threads: Whether a post's outputs depend on more posts than its ancestors.
        own_targets: Whether it learns the labeller's sentiment of every post, and not `TARGETS`.
    """

    network: str
    dropped_losses: Sequence[str] = ()
    tags_from: str | None = None
    whole_threads: bool = False
    own_targets: bool = False


VARIANTS = {
    "c3t": Variant(C3T_NETWORK),
    FORECASTER: Variant(
        "undertone.papers.threads.networks.forecast:ForecastingC3T", own_targets=True
    ),
    "text": Variant("undertone.papers.threads.networks.text:TextOnly"),
    "text_tags": Variant("undertone.papers.threads.networks.text:TextWithTags"),
    "text_shift": Variant("undertone.papers.threads.networks.text:TextShift"),
    "bigcn": Variant("undertone.papers.threads.networks.graph:BiGCN", whole_threads=True),
    "gacl": Variant("undertone.papers.threads.networks.graph:GACL", whole_threads=True),
    "tgat": Variant("undertone.papers.threads.networks.temporal:TGAT", whole_threads=True),
    "tgn": Variant("undertone.papers.threads.networks.temporal:TGN", whole_threads=True),
    "no_tags": Variant("undertone.papers.threads.networks.c3t:WithoutTags"),
    "parent_only": Variant(
        "undertone.papers.threads.networks.c3t:ParentOnly",
        dropped_losses=["attribution", "sparsity"],
    ),
    "no_counterfactual": Variant(C3T_NETWORK, dropped_losses=["counterfactual"]),
    "no_invariance": Variant(C3T_NETWORK, dropped_losses=["invariance"]),
    "light_tags": Variant(C3T_NETWORK, tags_from="light"),
}

MODEL_NAMES = {
    "c3t": "C3T",
    "c3t_forecast": "forecasting C3T",
    "text": "text only",
    "text_tags": "text and tags",
    "text_shift": "text, reply minus parent",
    "bigcn": "Bi-GCN",
    "gacl": "GACL",
    "tgat": "TGAT",
    "tgn": "TGN",
    "no_counterfactual": "no counterfactual loss",
    "light_tags": "the light labeller's tags",
}
METRIC_NAMES = {
    "sentiment_f1": "Sentiment macro-F1",
    "shift_f1": "Shift macro-F1",
    "top1": "Source Top-1",
    "mrr": "Source MRR",
}


def model_name(model: str) -> str:
    """Give the display name of a tree model, a prompted one or a rule."""
    if "/" in model:
        return model.replace("/", ", ")
    return MODEL_NAMES.get(model, model.replace("_", " "))
