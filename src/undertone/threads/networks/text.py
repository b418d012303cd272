"""The text baselines: each post by itself."""

import torch
from torch import Tensor

from undertone.threads.forest import Forest
from undertone.threads.networks.base import Heads, Logits, TreeModel, mlp
from undertone.threads.scheme import ALL_TAGS
from undertone.threads.settings import NetworkSettings


class TextOnly(TreeModel):
    """A perceptron on a post's embedding. It names no source."""

    n_tags = 0

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        self.input = mlp(text_width + self.n_tags, settings)
        self.out = Heads(settings.width)

    def forward(self, forest: Forest) -> Logits:
        """Return the sentiment and shift logits of each post in `forest`."""
        tags = forest.tags[:, : self.n_tags].nan_to_num()
        z: Tensor = self.input(torch.cat([self.text(forest.text), tags], dim=1))
        logits: Logits = self.out(self.dropout(z), None)
        return logits


class TextWithTags(TextOnly):
    """The same perceptron on a post's embedding and its own tags."""

    n_tags = len(ALL_TAGS)
