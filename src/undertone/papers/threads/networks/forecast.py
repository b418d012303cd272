"""Forecasting C3T, which predicts a reply's sentiment without reading the reply.

The paper's C3T reads the reply, whose text and tags give its sentiment away. It has no need of the
tags above, and so forcing one changes little, however large its true effect.
"""

import torch
from torch import Tensor

from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks import losses
from undertone.papers.threads.networks.base import FEATURE_WIDTH, Logits
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.settings import LossSettings

HIDDEN_TEXTS = 0.5  # the share of posts, in training


class ForecastingC3T(C3T):
    """C3T whose stream b knows nothing of its own post but the depth.

    A reply's text, tags, author and delay all follow from the posts above it, so holding any of
    them fixed would hide a part of those posts' effect. The stream h keeps them all, for the
    reply's descendants to read. Without reading a reply, the model cannot name its source.
    """

    # A forecast seldom changes the likeliest class, so F1 does not show what it has learnt.
    stops_on = "validation_likelihood"
    # From one step to the next, a tag's effect moves by as much as a small effect's size.
    averages_weights = True

    def features(self, forest: Forest) -> Tensor:
        """Hide some posts' texts in training.

        A post's text shows its tags too, and would otherwise take a part of their effects.
        """
        features = super().features(forest)
        if not self.training:
            return features
        text, rest = features.tensor_split([self.text_width], dim=1)
        return torch.cat([text * (torch.rand_like(text[:, :1]) >= HIDDEN_TEXTS), rest], dim=1)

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
        """Leave out the counterfactual loss, so that nothing but the labels makes a tag matter."""
        logits = self(forest)
        heads = [(logits.sentiment, forest.sentiment), (logits.shift, forest.shift)]
        invariance = losses.invariance(heads, forest.event)
        return self.supervised(logits, forest) | {"invariance": invariance}
