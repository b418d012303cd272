"""A text encoder that gives a state for each token, for networks that are trained on top of it."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel

from undertone.models.catalogue import Model
from undertone.models.local.adapters import find_base
from undertone.models.local.batching import Batch, ensure_pad_token
from undertone.models.local.checkpoints import (
    WITH_LOADING_INFO,
    check_loaded,
    load_config,
    load_tokenizer,
    loading,
)
from undertone.models.local.device import best_device
from undertone.models.local.loading import describe


class TokenEncoder:
    """The encoder of the entry `spec`, in float32: bfloat16 would round a fine-tuning step away."""

    def __init__(self, spec: Model, batch_size: int = 16) -> None:
        self.spec, self.batch_size = spec, batch_size
        device = best_device()
        with loading(spec):
            find_base(spec)
            self.tokenizer = load_tokenizer(spec, load_config(spec))
            network, info = AutoModel.from_pretrained(
                spec.id, revision=spec.revision, dtype=torch.float32, **WITH_LOADING_INFO
            )
        check_loaded(spec, info)
        ensure_pad_token(self.tokenizer)
        self.network = network.to(device)

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.network, self.batch_size)

    def tokenize(self, texts: Sequence[str], max_tokens: int) -> Batch:
        """Tokenize a batch. The spelling of a control token stays text.

        Args:
            texts: The texts. Each gets the entry's `prefix`.
            max_tokens: Where a text is cut.

        Returns:
            `input_ids` and `attention_mask`, padded on the right and on the model's device.
        """
        encoded = self.tokenizer(
            [self.spec.prefix + text for text in texts],
            max_length=max_tokens,
            truncation=True,
            padding=True,
            padding_side="right",
            split_special_tokens=True,
            return_tensors="pt",
        )
        return {k: encoded[k].to(self.network.device) for k in ("input_ids", "attention_mask")}
