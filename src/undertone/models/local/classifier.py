"""A text classifier from the Hub or a folder, which gives the probability of one of its labels."""

from collections.abc import Sequence
from typing import Any

import transformers as tf

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.local.batching import ensure_pad_token
from undertone.models.local.checkpoints import (
    WITH_LOADING_INFO,
    check_loaded,
    load_config,
    load_tokenizer,
    loading,
)
from undertone.models.local.device import best_device
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.loading import describe


class Classifier:
    """A transformers model for sequence classification, in float32."""

    def __init__(self, spec: Model, batch_size: int = 16) -> None:
        self.spec, self.batch_size = spec, batch_size
        with loading(spec):
            tokenizer = load_tokenizer(spec, load_config(spec))
            network, info = tf.AutoModelForSequenceClassification.from_pretrained(
                spec.id, revision=spec.revision, dtype="float32", **WITH_LOADING_INFO
            )
        check_loaded(spec, info)
        ensure_pad_token(tokenizer)
        network.config.pad_token_id = tokenizer.pad_token_id  # a causal one finds its end by it
        self.pipeline = tf.pipeline(
            "text-classification", network, tokenizer=tokenizer, device=best_device()
        )
        if not spec.plain_transformers:
            use_fast_kernels(network)

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.pipeline.model, self.batch_size)

    def label_named(self, name: str) -> str:
        """Find one of its labels, in any letter case."""
        labels = [*(self.pipeline.model.config.id2label or {}).values()]
        if not (found := [label for label in labels if label.casefold() == name.casefold()]):
            raise InputError(
                f"'{self.spec.name}' has no label '{name}'. Name one of {', '.join(labels)}."
            )
        return str(found[0])

    def probabilities(self, texts: Sequence[str], label: str) -> list[float]:
        """Give each text's probability of `label`. A text is cut at the model's limit."""
        how = {"batch_size": self.batch_size, "truncation": True, "split_special_tokens": True}
        found: Any = self.pipeline(list(texts), top_k=None, **how)
        return [next(row["score"] for row in rows if row["label"] == label) for rows in found]
