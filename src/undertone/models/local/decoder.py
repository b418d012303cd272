"""A local causal model whose residual stream can be read and edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np
from torch import nn

from undertone.errors import InputError
from undertone.models.calls import CallContext
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Generation, LanguageModel, Prompt
from undertone.models.local.batching import sorted_batches
from undertone.models.local.edits import Edit, check_edit
from undertone.models.local.layers import check_causal, find_layers
from undertone.models.local.loading import Weights
from undertone.models.local.model import LocalModel, stored_generation
from undertone.models.local.teacher_forcing import (
    Text,
    kl_divergences,
    likelihood_gradient,
    mean_outputs,
    reply_log_probabilities,
)
from undertone.status import Status


@dataclass(frozen=True)
class LayerOutputs:
    """One text's activations as (layers, width), or None if it is `too_long` or `not_finite`."""

    layers: np.ndarray | None
    status: Status


class Decoder(LocalModel):
    """A local causal model that can also be probed and steered. It takes `LocalModel`'s arguments.

    Layer n means the output of the n-th block, counted from 0, before any final norm.
    """

    def __init__(
        self,
        spec: Model,
        batch_size: int = 16,
        calls: CallContext | None = None,
        weights: Weights | None = None,
    ) -> None:
        super().__init__(spec, batch_size, calls, weights)
        check_causal(self.network.config, spec.name)
        if spec.layers is not None:  # a wrong path is refused at once
            self.layers = find_layers(self.network, spec.layers, spec.name)

    @cached_property
    def layers(self) -> list[nn.Module]:
        """The blocks. They are found at first use, as rating and generating need none."""
        return find_layers(self.network, name=self.spec.name)

    def activations(
        self, prompts: Sequence[Prompt], replies: Sequence[str] | None = None, at_end: bool = False
    ) -> list[LayerOutputs]:
        """Read every layer's output at each prompt's last token. This is not cached.

        With `replies`, none of them empty, each is appended to its prompt, and the output is the
        mean over the reply's tokens or, `at_end`, that at its last token.
        """
        endings = [self.tokens(reply) for reply in replies or [""] * len(prompts)]
        if replies is not None and not all(endings):
            raise ValueError("an empty reply has no tokens to read")
        fitting = self._fitting(dict(enumerate(prompts)), max(map(len, endings), default=0))
        outputs = [LayerOutputs(None, Status.TOO_LONG)] * len(prompts)
        texts = {row: ids + endings[row] for row, ids in fitting.items()}

        def read(rows: Sequence[int]) -> np.ndarray:
            spans = [1 if at_end else len(endings[row]) or 1 for row in rows]
            how = [texts[row] for row in rows], spans, self.spec.plain_transformers
            with self.weights.inference():
                return mean_outputs(self.network, self.layers, *how)

        lengths = {row: len(ids) for row, ids in texts.items()}
        for rows in sorted_batches(lengths, self.batch_size, self.spec.name):
            for row, together in zip(rows, read(rows), strict=True):
                # In a pack one text's NaN reaches the others, so each such row is read alone.
                layers = together if np.isfinite(together).all() else read([row])[0]
                outputs[row] = (
                    LayerOutputs(layers, Status.OK)
                    if np.isfinite(layers).all()
                    else LayerOutputs(None, Status.NOT_FINITE)
                )
        return outputs

    def steer(
        self, prompts: Sequence[Prompt], edits: Sequence[Edit | None], decoding: Decoding
    ) -> list[Generation]:
        """Generate a reply to each prompt under its own edit of the residual stream, or none.

        Layers and strengths mix freely in a batch. A reply that reaches its cap keeps its text,
        with the status `truncated`.
        """
        self._check(edits)
        return self._generate(prompts, decoding, edits, self.layers, stored_generation)

    def kl_divergence(
        self, prompts: Sequence[Prompt], replies: Sequence[str], edits: Sequence[Edit], tokens: int
    ) -> np.ndarray:
        """Measure how far each edit disturbs the model's predictions. This is not cached.

        The model reads the first `tokens` of each reply with and without the edit. The result is
        KL(unedited ‖ edited) of the next token in nats, averaged over a reply's tokens and then
        over the prompts that fit the context. It is NaN if none does.
        """
        self._check(edits)
        if not (fitting := self._fitting(dict(enumerate(prompts)), tokens)):
            return np.full(len(edits), np.nan)
        texts = [(ids, self.tokens(replies[row])[: tokens - 1]) for row, ids in fitting.items()]
        with self.weights.inference():
            return kl_divergences(
                self.network,
                self.layers,
                texts,
                edits,
                self.batch_size,
                self.spec.plain_transformers,
            )

    def log_probabilities(
        self, prompts: Sequence[Prompt], replies: Sequence[str], edit: Edit | None = None
    ) -> list[np.ndarray | None]:
        """Measure the log-probability of each token of given replies. This is not cached.

        A reply gets None if it is empty, does not fit the context, or makes the model give NaN.
        """
        self._check([edit])
        texts = list((fitting := self._readable(prompts, replies)).values())
        how = edit, self.batch_size, self.spec.plain_transformers
        with self.weights.inference():
            found = reply_log_probabilities(self.network, self.layers, texts, *how) if texts else []
        by_row = {row: p for row, p in zip(fitting, found, strict=True) if not np.isnan(p).any()}
        return [by_row.get(row) for row in range(len(prompts))]

    def gradient(
        self,
        prompts: Sequence[Prompt],
        replies: Sequence[str],
        weights: Sequence[float],
        offsets: Mapping[int, np.ndarray],
        tokens: Sequence[int],
    ) -> np.ndarray:
        """Find how to change `offsets`, so as to raise the replies' weighted log-likelihood.

        The model reads so many `tokens` of each reply, with each offset added to its layer. A
        reply counts for nothing if it is empty or does not fit. The result is (layers, width).
        """
        texts = self._readable(prompts, replies, tokens)
        how = [weights[row] for row in texts], offsets, self.spec.plain_transformers
        with self.weights.frozen():
            return likelihood_gradient(self.network, self.layers, [*texts.values()], *how)

    def tokens(self, text: str) -> list[int]:
        """Tokenize a text without special tokens."""
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _readable(
        self, prompts: Sequence[Prompt], replies: Sequence[str], most: Sequence[int] = ()
    ) -> dict[int, Text]:
        """Tokenize the prompts and the start of their replies, of those that fit and have one."""
        cut = (self.tokens(reply)[:end] for reply, end in zip_longest(replies, most))
        endings = {row: ids for row, ids in enumerate(cut) if ids}
        room = max(map(len, endings.values()), default=0)
        fitting = self._fitting({row: prompts[row] for row in endings}, room)
        return {row: (ids, endings[row]) for row, ids in fitting.items()}

    def _check(self, edits: Sequence[Edit | None]) -> None:
        width = self.network.config.get_text_config().hidden_size
        for edit in filter(None, edits):
            check_edit(edit, width, len(self.layers))


def as_decoder(model: LanguageModel) -> Decoder:
    """Refuse a loaded model whose residual stream cannot be read and edited."""
    if not isinstance(model, Decoder):
        kind = "is hosted" if model.spec.host else "is not a causal language model"
        raise InputError(
            f"'{model.spec.name}' {kind}, and only a local causal (decoder-only) model can be "
            "probed or steered. Name one, such as 'smollm2-135m'."
        )
    return model
