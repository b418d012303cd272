"""Sentence embeddings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer

from undertone.models.catalogue import Model
from undertone.models.local.device import best_device
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.loading import describe, explaining_failure, resolve_dtype


class SentenceEncoder:
    """The sentence-transformers model of the entry `spec`, in batches of `batch_size` texts."""

    def __init__(self, spec: Model, batch_size: int = 32) -> None:
        self.spec = spec
        self.batch_size = batch_size
        device = best_device()
        with explaining_failure(spec):
            self.network = SentenceTransformer(
                spec.id,
                revision=spec.revision,
                device=str(device),
                model_kwargs={"dtype": resolve_dtype(spec, device)},
            )
        use_fast_kernels(self.network)

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.network.transformers_model, self.batch_size)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Return unit vectors of `texts`, as (texts, width). A text is cut at the model's limit."""
        vectors = self.network.encode(
            list(texts),
            batch_size=self.batch_size,
            normalize_embeddings=True,
            show_progress_bar=True,
        )
        return np.asarray(vectors, dtype=np.float32)
