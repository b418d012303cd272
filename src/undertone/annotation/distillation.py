"""Fine-tunes a small encoder to predict a larger model's log-odds for each of several labels.

In a pilot on 3,000 training tweets, this came within 0.02 of the teacher's AUC against people's
labels of sentiment. A ridge regression on the frozen encoder and the words stayed 0.05 below.
"""

from typing import Any

import numpy as np
import pandas as pd
import torch
from transformers import get_linear_schedule_with_warmup

from undertone.inputs.tables.table import DELETED
from undertone.models.catalogue import Model
from undertone.models.local.batching import most_positions, sorted_batches
from undertone.models.local.encoders import TokenEncoder
from undertone.models.local.precision import resolve_dtype, trains_in_bfloat16
from undertone.models.local.vocabulary import unreadable
from undertone.progress import progress

LEARNING_RATE, WARM_UP = 2e-4, 0.08
BATCH = 32
MOST_TOKENS = 256


class Regressor:
    """An encoder with a linear head on the mean of its tokens' states."""

    @torch.inference_mode(False)  # a notebook may have turned gradients off
    def __init__(self, spec: Model, labels: int) -> None:
        self.encoder = TokenEncoder(spec, BATCH)
        self.network, self.name = self.encoder.network, spec.name
        is_cpu = self.network.device.type == "cpu"
        self.dtype = resolve_dtype(spec, self.network.device)
        if is_cpu and trains_in_bfloat16(spec):
            self.dtype = torch.bfloat16
        self.most = int(min(MOST_TOKENS, most_positions(self.network)))
        with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
            torch.default_generator.manual_seed(0)
            self.head = torch.nn.Linear(self.network.config.hidden_size, labels)
        self.head.to(self.network.device)

    def can_read(self, texts: pd.Series, other_tokenizer: Any | None) -> np.ndarray:
        """Mark the texts that it reads whole, and that another model's tokenizer can read too."""
        tokenizers = (t for t in (self.encoder.tokenizer, other_tokenizer) if t is not None)
        unknown = [text for tokenizer in tokenizers for text in unreadable(tokenizer, texts)]
        return np.asarray(
            ~texts.isin([*unknown, "", *DELETED]) & (self._lengths(texts) <= self.most)
        )

    @torch.inference_mode(False)
    @torch.enable_grad()
    def fit(self, targets: pd.DataFrame, epochs: int) -> None:
        """Learn the `targets`, whose index holds the texts."""
        texts, device = targets.index.to_series(), self.network.device
        self.mean, self.spread = targets.mean(), targets.std(ddof=0).clip(lower=1)
        wanted = torch.tensor(((targets - self.mean) / self.spread).to_numpy("f"), device=device)
        order = self._lengths(texts).argsort(kind="stable")
        batches = np.array_split(order, max(1, len(order) // BATCH))
        rng = np.random.default_rng(0)
        steps = [batches[n] for _ in range(epochs) for n in rng.permutation(len(batches))]
        self.network.get_input_embeddings().requires_grad_(False)  # half the weights, for no gain
        weights = [p for part in (self.network, self.head) for p in part.parameters()]
        optimiser = torch.optim.AdamW(weights, LEARNING_RATE, fused=True)
        schedule = get_linear_schedule_with_warmup(optimiser, WARM_UP * len(steps), len(steps))
        for rows in progress(steps, f"training {self.name}", "batch"):
            torch.nn.functional.mse_loss(self._read(texts.iloc[rows]), wanted[rows]).backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    @torch.inference_mode()
    def predict(self, texts: pd.Series) -> pd.DataFrame:
        """Predict each target, under the texts' index."""
        found = np.empty((len(texts), len(self.mean)))
        self.network.to(self.dtype)  # once, and not in each batch
        for rows in sorted_batches(dict(enumerate(self._lengths(texts))), BATCH, self.name):
            found[rows] = self._read(texts.iloc[rows]).cpu()
        return pd.DataFrame(found, texts.index, self.mean.index) * self.spread + self.mean

    def _read(self, texts: pd.Series) -> torch.Tensor:
        batch = self.encoder.tokenize(list(texts), self.most)
        is_mixed = self.dtype == torch.bfloat16 and self.network.dtype != self.dtype
        with torch.autocast(self.network.device.type, torch.bfloat16, enabled=is_mixed):
            states = self.network(**batch).last_hidden_state
        mask = batch["attention_mask"][..., None]
        predicted: torch.Tensor = self.head((states.float() * mask).sum(1) / mask.sum(1))
        return predicted

    def _lengths(self, texts: pd.Series) -> np.ndarray:
        shown = list(self.encoder.spec.prefix + texts)
        encoded = self.encoder.tokenizer(shown, split_special_tokens=True, verbose=False)
        return np.array([len(ids) for ids in encoded["input_ids"]])
