"""A text classifier from the Hub or a folder, which gives the probability of each of its labels."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import transformers as tf

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.local.batching import ensure_pad_token, most_positions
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
from undertone.progress import progress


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
        # Many tokenizers state no limit, and one text past a table of positions would stop all.
        if any(name.endswith(".position_embeddings") for name, _ in network.named_modules()):
            limit = min(tokenizer.model_max_length, most_positions(network))
            tokenizer.model_max_length = int(limit)
        self.pipeline = tf.pipeline(
            "text-classification", network, tokenizer=tokenizer, device=best_device()
        )
        if not spec.plain_transformers:
            use_fast_kernels(network)

    def record(self) -> dict[str, Any]:
        """Return what a table's metadata keeps of this model."""
        return describe(self.spec, self.pipeline.model, self.batch_size)

    @property
    def labels(self) -> list[str]:
        """The names of its labels."""
        return [*(self.pipeline.model.config.id2label or {}).values()]

    def label_named(self, name: str) -> str:
        """Find one of its labels, in any letter case."""
        if not (found := [label for label in self.labels if label.casefold() == name.casefold()]):
            raise InputError(
                f"'{self.spec.name}' has no label '{name}'. Name one of {', '.join(self.labels)}."
            )
        return str(found[0])

    def classify(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> pd.DataFrame:
        """Give a column of probabilities for each label. A text is cut at the model's limit.

        `pairs` has a second text for each.
        """
        # Texts of like length need little padding.
        order = sorted(range(len(texts)), key=lambda n: len(texts[n]))
        inputs = ({"text": texts[n], "text_pair": pairs[n]} if pairs else texts[n] for n in order)
        how = {"batch_size": self.batch_size, "truncation": True, "split_special_tokens": True}
        found: Any = self.pipeline(inputs, top_k=None, **how)  # type: ignore[arg-type]
        shown = progress(found, f"{self.spec.name} classifies", "text", len(texts))
        scores = [{each["label"]: each["score"] for each in row} for row in shown]
        return pd.DataFrame(scores, order, self.labels).sort_index()
