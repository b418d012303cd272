"""One trainer for every tree model."""

from collections import defaultdict
from copy import deepcopy

import numpy as np
import pandas as pd
import torch
from tqdm import trange

from undertone.stats.classification import macro_f1
from undertone.threads.forest import NO_LABEL, Forest
from undertone.threads.networks.base import TreeModel
from undertone.threads.scheme import SENTIMENTS
from undertone.threads.settings import LossSettings, TrainingSettings


def train(
    model: TreeModel,
    training: Forest,
    validation: Forest,
    loss: LossSettings,
    settings: TrainingSettings,
    encoder_rate: float = 0.0,
) -> pd.DataFrame:
    """Leave `model` at its best validation sentiment macro-F1, and return each epoch's figures."""
    own = [weight for name, weight in model.named_parameters() if not name.startswith("reader.")]
    encoder = {"params": list(model.reader.parameters()), "lr": encoder_rate}
    optimiser = torch.optim.AdamW([{"params": own}, encoder], lr=settings.learning_rate)
    history, best_f1, best_epoch, best_state = [], -1.0, 0, model.state_dict()
    for epoch in trange(1, settings.max_epochs + 1, desc="training", unit="epoch"):
        figures = _epoch(model, optimiser, training, loss, settings.threads_per_batch)
        figures["validation_f1"] = f1 = _sentiment_f1(model, validation, settings.threads_per_batch)
        history += [(epoch, quantity, value) for quantity, value in figures.items()]
        if f1 > best_f1:
            best_f1, best_epoch, best_state = f1, epoch, deepcopy(model.state_dict())
        elif epoch - best_epoch >= settings.patience:
            break
    model.load_state_dict(best_state)
    return pd.DataFrame(history, columns=["epoch", "quantity", "value"])


def _epoch(
    model: TreeModel,
    optimiser: torch.optim.Optimizer,
    forest: Forest,
    loss: LossSettings,
    batch_size: int,
) -> dict[str, float]:
    model.train()
    lambdas = loss.model_dump()
    seen = defaultdict(list)
    for _, batch in forest.batches(batch_size, shuffle=True):
        terms = model.losses(model.read(batch), loss)
        optimiser.zero_grad()
        torch.stack([lambdas.get(name, 1) * term for name, term in terms.items()]).sum().backward()
        optimiser.step()
        for name, term in terms.items():
            seen[name].append(term.item())
    return {name: float(np.mean(values)) for name, values in seen.items()}


@torch.no_grad()
def _sentiment_f1(model: TreeModel, forest: Forest, batch_size: int) -> float:
    model.eval()
    predicted = torch.empty_like(forest.sentiment)
    for rows, batch in forest.batches(batch_size):
        predicted[rows] = model(model.read(batch)).sentiment.argmax(dim=1)
    labelled = forest.sentiment != NO_LABEL
    gold, predicted = forest.sentiment[labelled], predicted[labelled]
    return macro_f1(gold.tolist(), predicted.tolist(), range(len(SENTIMENTS)))
