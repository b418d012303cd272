"""The bi-encoder, and its weights on disk."""

from copy import deepcopy
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from undertone.annotation.rating import Rating
from undertone.models.local.batching import sorted_batches
from undertone.models.local.encoders import TokenEncoder
from undertone.models.local.kernels import use_fast_kernels
from undertone.papers.empathy.facets import LEVELS
from undertone.papers.empathy.instruments import Instrument
from undertone.status import Status
from undertone.storage import as_metadata, read_header

DROPOUT = 0.1


class BiEncoder(nn.Module):
    """A classifier of a reply's level, in which the reply attends to the seeker's post.

    As in the original, the post's encoder is frozen.

    Args:
        encoder: The pretrained encoder, of which each side gets a copy.
        max_tokens: Where the post and the reply are each cut.
    """

    def __init__(self, encoder: TokenEncoder, max_tokens: int) -> None:
        super().__init__()
        self.encoder, self.max_tokens = encoder, max_tokens
        width = encoder.network.config.hidden_size
        self.seeker = deepcopy(encoder.network).requires_grad_(False)
        self.responder = deepcopy(encoder.network)
        self.attention = nn.MultiheadAttention(width, 1, dropout=DROPOUT, batch_first=True)
        self.head = nn.Sequential(
            *(nn.Dropout(DROPOUT), nn.Linear(width, width), nn.Tanh()),
            *(nn.Dropout(DROPOUT), nn.Linear(width, len(LEVELS))),
        )
        self.to(encoder.network.device)
        if not encoder.spec.plain_transformers:
            use_fast_kernels(self.seeker)
            # The kernels keep a copy of the weights.
            self.seeker.register_load_state_dict_post_hook(lambda side, _: use_fast_kernels(side))

    def trained_layers(self) -> nn.ModuleDict:
        """Return all of the network but its frozen encoder."""
        return nn.ModuleDict({k: v for k, v in self.named_children() if v is not self.seeker})

    def train(self, mode: bool = True) -> Self:
        """Return the network in training `mode` or out of it. The frozen encoder stays out."""
        super().train(mode)
        self.seeker.eval()
        return self

    def forward(self, texts: pd.DataFrame) -> torch.Tensor:
        """Return the logits (rows, levels) for `texts`, which has `message` and `reply`."""
        post = self.encoder.tokenize(texts.message, self.max_tokens)
        reply = self.encoder.tokenize(texts.reply, self.max_tokens)
        with torch.no_grad():
            context = self.seeker(**post).last_hidden_state
        first = self.responder(**reply).last_hidden_state[:, :1]  # the head reads no other token
        attended, _ = self.attention(first, context, context, post["attention_mask"] == 0)
        logits: torch.Tensor = self.head((first + attended)[:, 0])
        return logits

    @torch.inference_mode()
    def probabilities(self, texts: pd.DataFrame) -> np.ndarray:
        """Return the probabilities (rows, levels) for `texts`, in batches and in eval mode."""
        self.eval()
        shares = np.empty((len(texts), len(LEVELS)))
        lengths = dict(enumerate(texts.reply.str.len()))
        for rows in sorted_batches(lengths, self.encoder.batch_size, "classifier"):
            shares[rows] = self(texts.iloc[rows]).softmax(dim=1).cpu().numpy()
        return shares


def as_instrument(networks: dict[str, BiEncoder]) -> Instrument:
    """Return an instrument that scores by each facet's `networks`: the expected level, 0 to 2."""
    return lambda facet, texts: [
        Rating(level, Status.OK) if np.isfinite(level) else Rating(None, Status.NOT_FINITE)
        for level in networks[facet].probabilities(texts) @ LEVELS
    ]


def save_network(network: BiEncoder, path: Path) -> None:
    """Write the weights of `network` to `path`, with its encoder's record and its token limit."""
    header = {"encoder": network.encoder.record(), "max_tokens": network.max_tokens}
    save_file(network.state_dict(), path, metadata=as_metadata(header))


def load_network(encoder: TokenEncoder, path: Path) -> BiEncoder:
    """Return the network saved at `path`. `encoder` gives only its architecture and tokenizer."""
    network = BiEncoder(encoder, read_header(path)["max_tokens"])
    network.load_state_dict(load_file(path))
    return network
