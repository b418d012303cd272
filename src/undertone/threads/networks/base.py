"""What the trainer asks of a model, and the parts that the models share."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from undertone.threads.forest import Forest
from undertone.threads.networks import losses
from undertone.threads.scheme import SENTIMENTS, SHIFTS
from undertone.threads.settings import LossSettings, NetworkSettings
from undertone.threads.trees import NO_POST

FEATURE_WIDTH = 16  # of the depth, time and tag embeddings
MASKED = -1e4  # finite, so that a root's row of scores gives no NaN


@dataclass(frozen=True)
class Logits:
    sentiment: Tensor
    shift: Tensor
    attribution: Tensor | None  # over `Forest.ancestors`, for a model that attributes


class TreeModel(nn.Module):
    """`forward` and `losses` take a forest that has been through `read`."""

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.text_width, self.window, self.settings = text_width, window, settings
        self.reader: nn.Module = nn.Identity()  # or an encoder that is fine-tuned
        self.text = nn.Sequential(nn.LayerNorm(text_width), nn.Dropout(settings.dropout))
        self.dropout = nn.Dropout(settings.dropout)

    def read(self, forest: Forest) -> Forest:
        return replace(forest, text=self.reader(forest.text))

    def forward(self, forest: Forest) -> Logits:
        raise NotImplementedError

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        """Unweighted terms. One that bears the name of a λ in `settings` is weighted by it."""
        return self.supervised(self(forest), forest)

    def supervised(self, logits: Logits, forest: Forest) -> dict[str, Tensor]:
        terms = {
            "sentiment": losses.classification(logits.sentiment, forest.sentiment),
            "shift": losses.classification(logits.shift, forest.shift),
        }
        if logits.attribution is not None:
            normaliser = self.settings.attribution
            terms["attribution"] = losses.attribution(logits.attribution, forest.source, normaliser)
        return terms


class Heads(nn.Module):
    """Sentiment, shift, and attribution (W_c·z_i)ᵀ(W_a·z_a) if it is given the ancestors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sentiment, self.shift = (nn.Linear(width, len(of)) for of in (SENTIMENTS, SHIFTS))
        self.w_c, self.w_a = (nn.Linear(width, width, bias=False) for _ in range(2))

    def forward(self, z: Tensor, ancestors: Tensor | None) -> Logits:
        scores = None
        if ancestors is not None:
            keys = of_ancestors(self.w_a(z), ancestors)
            scores = ancestor_scores(self.w_c(z) / math.sqrt(z.shape[1]), keys, ancestors)
        return Logits(self.sentiment(z), self.shift(z), scores)


class TimeEncoding(nn.Module):
    """Cosines of learnt frequencies. asinh tames gaps that run from seconds to weeks."""

    def __init__(self) -> None:
        super().__init__()
        self.frequencies = nn.Parameter(torch.logspace(-1.5, 0.5, FEATURE_WIDTH))

    def forward(self, seconds: Tensor) -> Tensor:
        return torch.cos(seconds.asinh()[..., None] * self.frequencies)


def of_ancestors(states: Tensor, ancestors: Tensor) -> Tensor:
    """(posts, window, width). A lookup, as its gradient is several times faster than indexing's."""
    return nn.functional.embedding(ancestors.clamp(min=0), states)


def ancestor_scores(queries: Tensor, keys: Tensor, ancestors: Tensor) -> Tensor:
    """Each post's query times each of its ancestors' keys."""
    scores = torch.einsum("pw,paw->pa", queries, keys)
    return scores.masked_fill(ancestors == NO_POST, MASKED)


def mlp(inputs: int, settings: NetworkSettings) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, settings.width), nn.GELU(), nn.Linear(settings.width, settings.width)
    )
