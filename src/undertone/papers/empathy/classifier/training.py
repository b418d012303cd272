"""Trains one facet's bi-encoder. The test seekers take no part in it."""

import math

import numpy as np
import pandas as pd
import torch
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from undertone.models.local.training import ResumePoint, check_cross_entropy, reporting_divergence
from undertone.papers.empathy.classifier.network import BiEncoder
from undertone.papers.empathy.facets import FACETS, LEVELS
from undertone.papers.empathy.settings import ClassifierSettings
from undertone.stats.classification import macro_f1


def examples(splits: pd.DataFrame, facet: str, split: str) -> pd.DataFrame:
    """Return one `split` of `splits`, with `message`, `reply` and the `level` of `facet`."""
    rows = splits[splits.split == split]
    return rows.assign(message=rows.seeker_post, reply=rows.response, level=rows[FACETS[facet]])


@reporting_divergence("Lower empathy.classifier.learning_rate.")
def train(
    network: BiEncoder,
    training: pd.DataFrame,
    validation: pd.DataFrame,
    settings: ClassifierSettings,
    resume: ResumePoint | None = None,
) -> pd.DataFrame:
    """Fine-tune a network, and leave it at the epoch with the best validation macro-F1.

    Args:
        network: The network, which is changed in place.
        training: The training `examples`.
        validation: The validation `examples`.
        settings: The learning rate, the epochs, the batch size and the class weighting.
        resume: Where each epoch is checkpointed, so that an interrupted job can go on.

    Returns:
        A row for each epoch, with its mean `loss` and `validation_macro_f1`.

    Raises:
        InputError: If the training diverges.
    """
    layers = network.trained_layers()  # a checkpoint need not hold the rest
    trained = [parameter for parameter in layers.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=settings.learning_rate, fused=True)
    steps = settings.epochs * math.ceil(len(training) / settings.pairs_per_batch)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    levels = torch.tensor(training.level.to_numpy(), device=trained[0].device)
    counts = levels.bincount(minlength=len(LEVELS)).clamp(min=1)
    weights = 1 / counts if settings.balance_classes else None

    resume = resume or ResumePoint()
    so_far = resume.restore(layers, optimiser, schedule)
    for epoch in range(so_far.epoch + 1, settings.epochs + 1):
        network.train()
        losses = []
        batches = torch.randperm(len(training)).split(settings.pairs_per_batch)
        for rows in tqdm(batches, desc=f"epoch {epoch}", unit="batch"):
            loss = cross_entropy(network(training.iloc[rows.numpy()]), levels[rows], weights)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
            check_cross_entropy(losses[-1])
        f1 = macro_f1(validation.level, predict(network, validation).predicted, LEVELS)
        so_far.history.append((epoch, float(np.mean(losses)), float(f1)))
        so_far.advance(f1, layers)
        resume.save(so_far, layers, optimiser, schedule)
    layers.load_state_dict(so_far.best_state or layers.state_dict())
    return pd.DataFrame(so_far.history, columns=["epoch", "loss", "validation_macro_f1"])


def predict(network: BiEncoder, rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with the level that `network` finds most probable, and the expected one."""
    shares = network.probabilities(rows)
    if not np.isfinite(shares).all():
        raise FloatingPointError("the classifier's probabilities are not numbers")
    return rows.assign(predicted=shares.argmax(axis=1), score=shares @ LEVELS)
