"""One trainer for every tree model."""

import math
from collections import defaultdict
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from torch.optim.swa_utils import AveragedModel
from tqdm import trange

from undertone.errors import InputError
from undertone.models.local.training import ResumePoint, check_cross_entropy
from undertone.papers.threads.forest import NO_LABEL, Forest
from undertone.papers.threads.networks.base import TreeModel
from undertone.papers.threads.networks.losses import classification
from undertone.papers.threads.scheme import SENTIMENTS
from undertone.papers.threads.settings import LossSettings, TrainingSettings
from undertone.stats.classification import macro_f1


def train(
    model: TreeModel,
    training: Forest,
    validation: Forest,
    loss: LossSettings,
    settings: TrainingSettings,
    encoder_rate: float = 0.0,
    resume: ResumePoint | None = None,
) -> pd.DataFrame:
    """Train a model with AdamW, and stop early on the validation score that it names.

    Args:
        model: The model, which is left at its best epoch.
        training: The training threads.
        validation: The validation threads.
        loss: The weight of each loss term.
        settings: The learning rate, the batch size and the stopping rule.
        encoder_rate: The learning rate of a text encoder that is fine-tuned.
        resume: Where a checkpoint is kept after each epoch, and continued from.

    Returns:
        `epoch`, `quantity` and `value`: each epoch's mean unweighted losses, and two scores of its
        sentiments. `validation_f1` is their macro-F1, and `validation_likelihood` the geometric
        mean of the labels' probabilities.

    Raises:
        InputError: If either set of threads has no sentiment label.
        FloatingPointError: If the training diverges.
    """
    if any((forest.sentiment == NO_LABEL).all() for forest in (training, validation)):
        raise InputError(
            "No training post, or no validation post, has a sentiment; threads/labels.parquet says "
            "why. If the labeller cannot read them, name models for their language under "
            "threads.labeller and as threads.encoder, or give a column sentiment."
        )
    own = [weight for name, weight in model.named_parameters() if not name.startswith("reader.")]
    groups: list[dict[str, Any]] = [
        {"params": own},
        {"params": list(model.reader.parameters()), "lr": encoder_rate},
    ]
    optimiser = torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
    resume = resume or ResumePoint()
    so_far = resume.restore(model, optimiser)
    for epoch in trange(so_far.epoch + 1, settings.max_epochs + 1, desc="training", unit="epoch"):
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
