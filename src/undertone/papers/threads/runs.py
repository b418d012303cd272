"""One training run of one tree model, from tables to predictions."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

import pandas as pd
import torch

from undertone.models.local.device import best_device
from undertone.models.local.training import ResumePoint, reporting_divergence
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks.base import TreeModel
from undertone.papers.threads.prediction import predict
from undertone.papers.threads.scheme import ALL_TAGS
from undertone.papers.threads.settings import LossSettings, NetworkSettings, RunSettings
from undertone.papers.threads.training import train
from undertone.papers.threads.variants import Variant


class TrainedRun(NamedTuple):
    """What a training run leaves.

    Attributes:
        model: The model, at its best epoch.
        history: Each epoch's losses and validation score, as `train` gives them.
        predictions: Its predictions for the test posts, as `predict` gives them.
    """

    model: TreeModel
    history: pd.DataFrame
    predictions: pd.DataFrame


def train_variant(
    variant: Variant,
    posts: Sequence[pd.DataFrame],
    labels: pd.DataFrame,
    embeddings: pd.DataFrame,
    settings: RunSettings,
    *,
    seed: int,
    load_encoder: Callable[[], Any] | None = None,
    resume: ResumePoint | None = None,
) -> TrainedRun:
    """Train a tree model, and predict the test posts with it.

    Args:
        variant: The model.
        posts: The training, validation and test posts, each as whole threads.
        labels: Every labeller's labels for those posts.
        embeddings: Their embeddings, or their token ids if an encoder is fine-tuned.
        settings: The labeller that gives the targets, and the hyperparameters.
        seed: Seeds torch.
        load_encoder: Loads the `TokenEncoder` to fine-tune. It is called after seeding, since
            weights that a checkpoint lacks are drawn at random.
        resume: Where a checkpoint is kept after each epoch.

    Returns:
        The model, its history and its predictions.

    Raises:
        InputError: If the training diverges.
    """
    labels, device = labels_for(variant, labels, settings.labeller), best_device()
    training, validation, test = (build_forest(p, labels, embeddings).to(device) for p in posts)
    torch.manual_seed(seed)
    encoder = load_encoder() if load_encoder else None
    width = training.text.shape[1]
    model = new_model(variant, width, settings.window, settings.network, encoder).to(device)
    loss = loss_for(variant, settings.loss)
    with reporting_divergence(_remedy(settings)):
        history = train(
            model, training, validation, loss, settings.training, settings.encoder_rate, resume
        )
    return TrainedRun(model, history, predict(model, test, posts[-1].post_id))


def _remedy(settings: RunSettings) -> str:
    rates = {"training": settings.training.learning_rate, "fine_tuning": settings.encoder_rate}
    named = (f"threads.{key}.learning_rate from {rate:g}" for key, rate in rates.items() if rate)
    return f"Lower {' or '.join(named)}, or any weight that you raised under threads.loss."


def loss_for(variant: Variant, settings: LossSettings) -> LossSettings:
    """Return the loss weights in `settings`, with 0 for the terms that `variant` drops."""
    return settings.model_copy(update=dict.fromkeys(variant.dropped_losses, 0.0))


def labels_for(variant: Variant, labels: pd.DataFrame, labeller: str) -> pd.DataFrame:
    """Return `labeller`'s rows of `labels`, with another labeller's tags if `variant` names one."""
    targets = labels[labels.labeller == labeller]
    if variant.tags_from is None:
        return targets
    tags = labels.loc[labels.labeller == variant.tags_from, ["post_id", *ALL_TAGS]]
    return targets.drop(columns=list(ALL_TAGS)).merge(tags)


def new_model(
    variant: Variant, text_width: int, window: int, settings: NetworkSettings, encoder: Any = None
) -> TreeModel:
    """Build an untrained tree model.

    Args:
        variant: The model.
        text_width: The width of a post's embedding. An `encoder` brings its own.
        window: How many ancestors a post attends to.
        settings: The network's size.
        encoder: A `TokenEncoder` to fine-tune. The model then takes token ids.

    Returns:
        The model, with weights drawn from torch's global generator.
    """
    network: type[TreeModel] = resolve_name(variant.network)
    if encoder is None:
        return network(text_width, window, settings)
    from undertone.papers.threads.networks.text_encoder import (
        TextEncoder,
    )  # transformers is slow to import

    model = network(encoder.network.config.hidden_size, window, settings)
    model.reader = TextEncoder(encoder.network, encoder.batch_size)
    return model
