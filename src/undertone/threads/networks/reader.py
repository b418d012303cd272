"""The text encoder, when it is fine-tuned with the tree model."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers import AutoConfig, AutoModel

PADDING = -1


class Reader(nn.Module):
    """From token ids to the mean of their states.

    A batch of threads has hundreds of posts, whose activations would not fit a card. So they are
    read in pieces, each of which is computed again for its gradient.
    """

    def __init__(self, network: Any, posts_at_once: int = 64) -> None:
        super().__init__()
        self.network, self.posts_at_once = network, posts_at_once

    def forward(self, tokens: Tensor) -> Tensor:
        order = (tokens != PADDING).sum(dim=1).argsort()
        pieces = tokens[order].long().split(self.posts_at_once)
        read = [checkpoint(self._mean_state, piece, use_reentrant=False) for piece in pieces]
        return torch.cat(read)[order.argsort()]

    def _mean_state(self, tokens: Tensor) -> Tensor:
        tokens = tokens[:, : max(1, int((tokens != PADDING).sum(dim=1).max()))]
        real = tokens != PADDING
        ids = tokens.where(real, self.network.config.pad_token_id or 0)
        states: Tensor = self.network(input_ids=ids, attention_mask=real.long()).last_hidden_state
        return (states * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True).clamp(min=1)


def blank_reader(config: dict[str, Any]) -> Reader:
    """One of the same architecture, for stored weights to be loaded into."""
    return Reader(AutoModel.from_config(AutoConfig.for_model(**config)))
