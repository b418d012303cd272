"""The text encoder, when it is fine-tuned with the tree model."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoConfig, AutoModel

PADDING = -1


class TextEncoder(nn.Module):
    """A transformer that turns token ids into the mean of their last hidden states.

    A batch of threads has hundreds of posts, whose activations would not fit a GPU. So they are
    encoded in pieces of `posts_at_once`, with gradient checkpointing.
    """

    def __init__(self, network: Any, posts_at_once: int = 64) -> None:
        super().__init__()
        self.network, self.posts_at_once = network, posts_at_once

    def forward(self, tokens: Tensor) -> Tensor:
        """Encode (posts, length) ids, which are filled up with `PADDING`."""
        order = (tokens != PADDING).sum(dim=1).argsort()
        pieces = tokens[order].long().split(self.posts_at_once)
        return torch.cat(list(map(self._checkpointed, pieces)))[order.argsort()]

    def _checkpointed(self, tokens: Tensor) -> Tensor:
        """The second pass must drop out the same units, which torch does not ensure on MPS."""
        random: Any = torch if tokens.is_cpu else torch.get_device_module(tokens.device)
        states: Tensor = checkpoint(
            self._mean_state,
            tokens,
            use_reentrant=False,
            preserve_rng_state=False,
            context_fn=lambda: (nullcontext(), _replaying(random, random.get_rng_state())),
        )
        return states

    def _mean_state(self, tokens: Tensor) -> Tensor:
        tokens = tokens[:, : max(1, int((tokens != PADDING).sum(dim=1).max()))]
        real = tokens != PADDING
        ids = tokens.where(real, self.network.config.pad_token_id or 0)
        states: Tensor = self.network(input_ids=ids, attention_mask=real.long()).last_hidden_state
        return (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True).clamp(min=1)


@contextmanager
def _replaying(random: Any, state: Tensor) -> Iterator[None]:
    """Take the generator of a device's module `random` back to `state`, and then forward again."""
    current = random.get_rng_state()
    random.set_rng_state(state)
    try:
        yield
    finally:
        random.set_rng_state(current)


def blank_encoder(config: dict[str, Any]) -> TextEncoder:
    """Build an untrained encoder from a transformers configuration, to load saved weights into."""
    return TextEncoder(AutoModel.from_config(AutoConfig.for_model(**config)))
