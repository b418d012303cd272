"""One trainer for every tree model, and a whole run of it from tables to predictions."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
import torch
from torch.optim.swa_utils import AveragedModel

from undertone.errors import InputError
from undertone.inputs.posts.trees import with_ancestors
from undertone.models.local.device import best_device
from undertone.models.local.training import ResumePoint, check_cross_entropy, reporting_divergence
from undertone.papers.threads.analysis.scoring import RUN_COLUMNS
from undertone.papers.threads.forest import NO_LABEL, Forest, build_forest
from undertone.papers.threads.networks.base import TreeModel
from undertone.papers.threads.networks.losses import classification
from undertone.papers.threads.prediction import predict
from undertone.papers.threads.scheme import ALL_TAGS, SENTIMENTS
from undertone.papers.threads.settings import (
    LossSettings,
    NetworkSettings,
    RunSettings,
    TrainingSettings,
)
from undertone.papers.threads.variants import Variant
from undertone.progress import progress
from undertone.schema import INTEGER, NUMBER, TEXT, Table
from undertone.stats.classification import macro_f1

HISTORY = Table(
    "Each epoch's mean losses before weighting, and its sentiment's macro-F1 and likelihood on "
    "validation threads.",
    key=(*RUN_COLUMNS, "epoch", "quantity"),
    columns={**RUN_COLUMNS, "epoch": INTEGER, "quantity": TEXT, "value": NUMBER},
)


class TrainedRun(NamedTuple):
    """A model at its best epoch, each epoch's losses and scores, and its test predictions."""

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
    targets: pd.DataFrame | None = None,
    load_encoder: Callable[[], Any] | None = None,
    resume: ResumePoint | None = None,
) -> TrainedRun:
    """Train a tree model on the first two sets of `posts`, and predict the third with it.

    The labels are every labeller's, and `targets` take the place of their sentiment, shift and
    source. The embeddings are token ids if an encoder is fine-tuned.
    `load_encoder` is called after seeding, since weights that a checkpoint lacks are drawn at
    random. Training that diverges is an `InputError`.
    """
    labels, device = labels_for(variant, labels, settings.labeller, targets), best_device()
    parts = [*(posts_to_learn(variant, part, labels) for part in posts[:2]), posts[2]]
    training, validation, test = (build_forest(p, labels, embeddings).to(device) for p in parts)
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


def loss_for(variant: Variant, settings: LossSettings) -> LossSettings:
    """Set the weight of each loss term that a variant drops to 0."""
    return settings.model_copy(update=dict.fromkeys(variant.dropped_losses, 0.0))


def labels_for(
    variant: Variant, labels: pd.DataFrame, labeller: str, targets: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Join the tags that a variant reads with the sentiment, shift and source that it learns."""
    if targets is None or variant.own_targets:
        targets = labels[labels.labeller == labeller]
    tags = labels.loc[labels.labeller == (variant.tags_from or labeller), ["post_id", *ALL_TAGS]]
    return targets[["post_id", "sentiment", "shift", "source_hops"]].merge(tags)


def posts_to_learn(variant: Variant, posts: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """Keep the posts that have a label, and those that their outputs depend on.

    Raises:
        InputError: If no post has a sentiment.
    """
    if not posts.post_id.isin(labels.post_id[labels.sentiment.notna()]).any():
        raise InputError(
            "No training post, or no validation post, has a sentiment; threads/labels.parquet says "
            "why. If the labeller cannot read them, name models for their language under "
            "threads.labeller and as threads.encoder, or give a column sentiment."
        )
    known = labels.dropna(subset=["sentiment", "source_hops"], how="all").post_id
    labelled = posts.post_id.isin(known)
    if variant.whole_threads:
        return posts[posts.thread_id.isin(posts.thread_id[labelled])]
    return with_ancestors(posts, labelled)


def new_model(
    variant: Variant, text_width: int, window: int, settings: NetworkSettings, encoder: Any = None
) -> TreeModel:
    """Build a tree model, with weights that are drawn from torch's global generator.

    Given a `TokenEncoder` to fine-tune, it takes token ids, and has that encoder's text width.
    """
    network: type[TreeModel] = resolve_name(variant.network)
    if encoder is None:
        return network(text_width, window, settings)
    # Imported here, as transformers is slow to import.
    from undertone.papers.threads.networks.text_encoder import TextEncoder

    model = network(encoder.network.config.hidden_size, window, settings)
    model.reader = TextEncoder(encoder.network, encoder.batch_size)
    return model


def train(
    model: TreeModel,
    training: Forest,
    validation: Forest,
    loss: LossSettings,
    settings: TrainingSettings,
    encoder_rate: float = 0.0,
    resume: ResumePoint | None = None,
) -> pd.DataFrame:
    """Train a model with AdamW, and leave it at its best epoch by its own validation score.

    `encoder_rate` is the learning rate of a text encoder that is fine-tuned. With `resume`, a
    checkpoint is kept after each epoch, and continued from.

    Returns:
        `epoch`, `quantity` and `value`: each epoch's mean unweighted losses, and two scores of its
        sentiments. `validation_f1` is their macro-F1, and `validation_likelihood` the geometric
        mean of the labels' probabilities.

    Raises:
        FloatingPointError: If the training diverges.
    """
    own = [weight for name, weight in model.named_parameters() if not name.startswith("reader.")]
    groups: list[dict[str, Any]] = [
        {"params": own},
        {"params": list(model.reader.parameters()), "lr": encoder_rate},
    ]
    optimiser = torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
    resume = resume or ResumePoint()
    so_far = resume.restore(model, optimiser)
    for epoch in progress(range(so_far.epoch + 1, settings.max_epochs + 1), "training", "epoch"):
        if so_far.epoch - so_far.best_epoch >= settings.patience:
            break
        result, metrics = _epoch(model, optimiser, training, loss, settings.threads_per_batch)
        metrics |= _validate(result, validation, settings.threads_per_batch)
        so_far.history += [(epoch, quantity, float(value)) for quantity, value in metrics.items()]
        so_far.advance(metrics[model.stops_on], result)
        resume.save(so_far, model, optimiser)
    model.load_state_dict(so_far.best_state or model.state_dict())
    return pd.DataFrame(so_far.history, columns=["epoch", "quantity", "value"])


def _epoch(
    model: TreeModel,
    optimiser: torch.optim.Optimizer,
    forest: Forest,
    loss: LossSettings,
    batch_size: int,
) -> tuple[TreeModel, dict[str, float]]:
    """Return the model, or a copy with its mean weights over the epoch, and the mean losses."""
    model.train()
    average = AveragedModel(model) if model.averages_weights else None
    lambdas = loss.model_dump()
    seen = defaultdict(list)
    for _, batch in forest.batches(batch_size, shuffle=True):
        terms = model.losses(model.prepare(batch), loss)
        optimiser.zero_grad()
        torch.stack([lambdas.get(name, 1) * term for name, term in terms.items()]).sum().backward()
        optimiser.step()
        if average is not None:
            average.update_parameters(model)
        for name, term in terms.items():
            seen[name].append(term.item())
        check_cross_entropy(seen["sentiment"][-1])
    result = model if average is None else cast(TreeModel, average.module)
    return result, {name: float(np.mean(values)) for name, values in seen.items()}


@torch.no_grad()
def _validate(model: TreeModel, forest: Forest, batch_size: int) -> dict[str, float]:
    model.eval()
    logits = forest.delay.new_empty(len(forest), len(SENTIMENTS))
    for rows, batch in forest.batches(batch_size):
        logits[rows] = model(model.prepare(batch)).sentiment
    check_cross_entropy(cross_entropy := classification(logits, forest.sentiment).item())
    labelled = forest.sentiment != NO_LABEL
    gold, predicted = forest.sentiment[labelled], logits.argmax(dim=1)[labelled]
    return {
        "validation_f1": macro_f1(gold.tolist(), predicted.tolist(), range(len(SENTIMENTS))),
        "validation_likelihood": math.exp(-cross_entropy),
    }


def _remedy(settings: RunSettings) -> str:
    rates = {"training": settings.training.learning_rate, "fine_tuning": settings.encoder_rate}
    named = (f"threads.{key}.learning_rate from {rate:g}" for key, rate in rates.items() if rate)
    return f"Lower {' or '.join(named)}, or any weight that you raised under threads.loss."
