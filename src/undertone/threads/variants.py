"""What sets each model's training apart."""

from typing import Any

import pandas as pd

from undertone.threads.networks.base import TreeModel
from undertone.threads.networks.weights import MODELS
from undertone.threads.scheme import ALL_TAGS
from undertone.threads.settings import LossSettings, NetworkSettings

DROPPED_LOSSES = {
    "no_counterfactual": ["counterfactual"],
    "no_invariance": ["invariance"],
    "parent_only": ["attribution", "sparsity"],
}


def loss_for(name: str, settings: LossSettings) -> LossSettings:
    return settings.model_copy(update=dict.fromkeys(DROPPED_LOSSES.get(name, []), 0.0))


def labels_for(name: str, labels: pd.DataFrame, labeller: str) -> pd.DataFrame:
    """`labeller`'s. The ablation light_tags keeps its targets, and takes the other's tags."""
    own = labels[labels.labeller == labeller]
    if name != "light_tags":
        return own
    light = labels.loc[labels.labeller == "light", ["post_id", *ALL_TAGS]]
    return own.drop(columns=list(ALL_TAGS)).merge(light)


def new_model(
    name: str, text_width: int, window: int, settings: NetworkSettings, encoder: Any = None
) -> TreeModel:
    """With a `TokenEncoder`, the model reads token ids and fine-tunes it."""
    if encoder is None:
        return MODELS[name](text_width, window, settings)
    from undertone.threads.networks.reader import Reader  # transformers is slow to import

    model = MODELS[name](encoder.network.config.hidden_size, window, settings)
    model.reader = Reader(encoder.network, encoder.batch_size)
    return model
