"""The text baselines, which classify each post by itself."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks.base import Heads, Logits, TreeModel, mlp
from undertone.papers.threads.scheme import ALL_TAGS, SHIFTS
from undertone.papers.threads.settings import LossSettings, NetworkSettings


class TextOnly(TreeModel):
    """A perceptron on a post's embedding. It names no source."""

    n_tags = 0

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        self.input = mlp(text_width + self.n_tags, settings)
        self.out = Heads(settings.width)

    def forward(self, forest: Forest) -> Logits:
        tags = forest.tags[:, : self.n_tags].nan_to_num()
        z: Tensor = self.input(torch.cat([self.text(forest.text), tags], dim=1))
        logits: Logits = self.out(self.dropout(z), None)
        return logits


class TextWithTags(TextOnly):
    """The same perceptron on a post's embedding and its own tags."""

    n_tags = len(ALL_TAGS)


class TextShift(TextOnly):
    """The text baseline, whose shift is its sentiment for a reply minus that for the parent.

    It is trained exactly as `TextOnly` is, so that with one seed the two differ only in the shift.
    """

    def forward(self, forest: Forest) -> Logits:
        logits = super().forward(forest)
        sentiment = logits.sentiment.argmax(dim=1)
        step = (sentiment - sentiment[forest.parent]).sign()  # nothing reads a root's shift
        return replace(logits, shift=one_hot(step + SHIFTS.index("same"), len(SHIFTS)).float())

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        return self.supervised(super().forward(forest), forest)
