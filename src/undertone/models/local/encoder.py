"""A text encoder that gives a state for each token, for networks that are trained on top of it."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from undertone.models.catalogue import Model
from undertone.models.local.batching import Batch
from undertone.models.local.device import best_device
from undertone.models.local.loading import describe, explaining_failure


class TokenEncoder:
    """The encoder of the entry `spec`, in float32: bfloat16 would round a fine-tuning step away."""

    def __init__(self, spec: Model, batch_size: int = 16) -> None:
        self.spec, self.batch_size = spec, batch_size
        with explaining_failure(spec):
            self.tokenizer = AutoTokenizer.from_pretrained(spec.id, revision=spec.revision)
            network = AutoModel.from_pretrained(
                spec.id, revision=spec.revision, dtype=torch.float32
            )
        self.network = network.to(best_device())

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.network, self.batch_size)

    def tokenize(self, texts: Sequence[str], max_tokens: int) -> Batch:
        """Tokenize a batch. The spelling of a control token stays text.

        Args:
            texts: The texts.
            max_tokens: Where a text is cut.

        Returns:
            `input_ids` and `attention_mask`, padded on the right and on the model's device.
        """
        encoded = self.tokenizer(
            list(texts),
            max_length=max_tokens,
            truncation=True,
            padding=True,
            padding_side="right",
            split_special_tokens=True,
            return_tensors="pt",
        )
        return {k: encoded[k].to(self.network.device) for k in ("input_ids", "attention_mask")}
