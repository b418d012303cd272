"""Forecasting C3T, which predicts a reply's sentiment from the moves above it, and reads no text.

The paper's C3T reads the reply, whose text and tags give its sentiment away. It has no need of the
tags above, and so forcing one changes little, however large its true effect.

This one cannot allow for a topic, and repeats the training threads' chance patterns under every
seed. So no verdict rests on it alone.
"""

from dataclasses import replace

import torch
from torch import Tensor

from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks import losses
from undertone.papers.threads.networks.base import FEATURE_WIDTH, Logits
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.settings import LossSettings


class ForecastingC3T(C3T):
    """C3T whose stream b knows nothing of its own post but the depth.

    A reply's tags, author and delay all follow from the posts above it, so holding any of them
    fixed would hide a part of those posts' effect. The stream h keeps them all, for the
    reply's descendants to read. Without reading a reply, the model cannot name its source.
    """

    # A forecast seldom changes the likeliest class, so F1 does not show what it has learnt.
    stops_on = "validation_likelihood"
    # From one step to the next, a tag's effect moves by as much as a small effect's size.
    averages_weights = True

    def prepare(self, forest: Forest) -> Forest:
        """Hide every text, since a post's words show its tags, and would take their effects."""
        return replace(forest, text=forest.delay.new_zeros(len(forest), self.text_width))

    def initial_b(self, features: Tensor) -> Tensor:
        depth = slice(self.text_width, self.text_width + FEATURE_WIDTH)
        known = torch.zeros_like(features)
        known[:, depth] = features[:, depth]
        return super().initial_b(known)

    def own_tags(self, u: Tensor) -> Tensor:
        return u.new_zeros(len(u), self.settings.width)

    def heads(self, z: Tensor, ancestors: Tensor) -> Logits:
        logits: Logits = self.out(z, None)
        return logits

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        """Keep the sentiment's term alone, so that nothing but the labels makes a tag matter."""
        return {"sentiment": losses.classification(self(forest).sentiment, forest.sentiment)}
