"""Text encoders: one gives a vector for a text, and the other a state for each token."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch.nn.attention import sdpa_kernel
from transformers import AutoModel

from undertone.models.catalogue import Model
from undertone.models.local.adapters import find_base
from undertone.models.local.batching import Batch, ensure_pad_token
from undertone.models.local.checkpoints import (
    WITH_LOADING_INFO,
    check_loaded,
    has_file,
    load_config,
    load_tokenizer,
    loading,
)
from undertone.models.local.device import best_device
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.loading import ATTENTION_KERNELS, describe
from undertone.models.local.precision import resolve_dtype

MANY_TEXTS = 1000  # from which progress is shown


class SentenceEncoder:
    """A sentence-transformers model."""

    def __init__(self, spec: Model, batch_size: int = 32) -> None:
        self.spec = spec
        self.batch_size = batch_size
        device = best_device()
        with loading(spec):
            find_base(spec)
            # Some older encoders keep their transformer in a subfolder, and are not checked.
            if checked := has_file(spec, "config.json"):
                load_config(spec)
            self.network = SentenceTransformer(
                spec.id,
                revision=spec.revision,
                device=str(device),
                model_kwargs={
                    "dtype": resolve_dtype(spec, device),
                    "ignore_mismatched_sizes": checked,
                },
            )
            if checked:  # sentence-transformers does not pass on which weights it found
                kind: Any = type(self.network.transformers_model)
                info = kind.from_pretrained(spec.id, revision=spec.revision, **WITH_LOADING_INFO)[1]
                check_loaded(spec, info)
        ensure_pad_token(self.network.tokenizer)
        if not spec.plain_transformers:
            use_fast_kernels(self.network)

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.network.transformers_model, self.batch_size)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Embed texts as unit vectors, one to a row. A text is cut at the model's limit."""
        with sdpa_kernel(ATTENTION_KERNELS):
            vectors = self.network.encode(
                list(texts),
                batch_size=self.batch_size,
                prompt=self.spec.prefix or None,
                show_progress_bar=len(texts) > MANY_TEXTS,
            )
        # In float32: a unit vector in bfloat16 is off by up to 0.005, and so is every cosine.
        exact = torch.from_numpy(np.asarray(vectors, dtype=np.float32))
        return torch.nn.functional.normalize(exact, dim=-1, out=exact).numpy()


class TokenEncoder:
    """An encoder to train a network on. It is in float32, as bfloat16 would round a step away."""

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
        """Tokenize texts after the entry's `prefix`, padded on the right, on the model's device.

        The spelling of a control token stays text.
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
