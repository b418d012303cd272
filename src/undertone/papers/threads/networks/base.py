"""The base class of the tree models, and the layers that they share."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from undertone.inputs.posts.trees import NO_POST
from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks import losses
from undertone.papers.threads.scheme import SENTIMENTS, SHIFTS
from undertone.papers.threads.settings import LossSettings, NetworkSettings

FEATURE_WIDTH = 16  # of the depth, time and tag embeddings
MASKED = -1e4  # finite, so that a root's row of scores gives no NaN


@dataclass(frozen=True)
class Logits:
    """A tree model's outputs, with a row for each post.

    Attributes:
        sentiment: (posts, 3), in the order of `SENTIMENTS`.
        shift: (posts, 3), in the order of `SHIFTS`.
        attribution: A score for each column of `Forest.ancestors`. None if the model names no
            source.
    """

    sentiment: Tensor
    shift: Tensor
    attribution: Tensor | None


class TreeModel(nn.Module):
    """A model that predicts each post's sentiment, shift and source from a `Forest`.

    `forward` and `losses` take a forest that has been through `prepare`.

    Args:
        text_width: The width of a post's embedding.
        window: How many ancestors a post can attend to, and be attributed to.
        settings: The network's size.

    Attributes:
        stops_on: The validation score that picks the model's best epoch.
        averages_weights: Whether an epoch's result is the mean of the weights after each of its
            steps, in place of the last ones.
    """

    stops_on, averages_weights = "validation_f1", False

    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.text_width, self.window, self.settings = text_width, window, settings
        # A `TextEncoder` if one is fine-tuned. The attribute's name is in saved weights' keys.
        self.reader: nn.Module = nn.Identity()
        self.text = nn.Sequential(nn.LayerNorm(text_width), nn.Dropout(settings.dropout))
        self.dropout = nn.Dropout(settings.dropout)

    def prepare(self, forest: Forest) -> Forest:
        """Encode the forest's token ids, if the model fine-tunes a text encoder."""
        return replace(forest, text=self.reader(forest.text))

    def forward(self, forest: Forest) -> Logits:
        raise NotImplementedError

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        """Compute the unweighted terms of the training loss, by name.

        The trainer weights a term that has the name of a λ in `settings` by that λ, and any other
        by 1.
        """
        return self.supervised(self(forest), forest)

    def supervised(self, logits: Logits, forest: Forest) -> dict[str, Tensor]:
        """Compute each head's loss against the forest's labels."""
        terms = {
            "sentiment": losses.classification(logits.sentiment, forest.sentiment),
            "shift": losses.classification(logits.shift, forest.shift),
        }
        if logits.attribution is not None:
            if not logits.attribution.isfinite().all():  # sparsemax would index out of bounds
                raise FloatingPointError("its attribution scores overflowed")
            normaliser = self.settings.attribution
            terms["attribution"] = losses.attribution(logits.attribution, forest.source, normaliser)
        return terms


class Heads(nn.Module):
    """The output heads: sentiment, shift, and the attribution score (W_c·z_i)ᵀ(W_a·z_a)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sentiment, self.shift = (nn.Linear(width, len(of)) for of in (SENTIMENTS, SHIFTS))
        self.w_c, self.w_a = (nn.Linear(width, width, bias=False) for _ in range(2))

    def forward(self, z: Tensor, ancestors: Tensor | None) -> Logits:
        """Compute the logits, with attribution only if the ancestors are given."""
        scores = None
        if ancestors is not None:
            keys = gather_ancestors(self.w_a(z), ancestors)
            scores = ancestor_scores(self.w_c(z) / math.sqrt(z.shape[1]), keys, ancestors)
        return Logits(self.sentiment(z), self.shift(z), scores)


class TimeEncoding(nn.Module):
    """An encoding of a time gap as cosines of learnt frequencies.

    The gap goes through asinh first, since gaps run from seconds to weeks.
    """

    def __init__(self) -> None:
        super().__init__()
        self.frequencies = nn.Parameter(torch.logspace(-1.5, 0.5, FEATURE_WIDTH))

    def forward(self, seconds: Tensor) -> Tensor:
        """Add a last axis of `FEATURE_WIDTH` features."""
        return torch.cos(seconds.asinh()[..., None] * self.frequencies)


def gather_ancestors(states: Tensor, ancestors: Tensor) -> Tensor:
    """Look up the states of each post's `Forest.ancestors`, as (posts, window, width).

    `NO_POST` gets row 0, which the caller must mask. It uses an embedding lookup, whose gradient is
    several times faster than that of indexing.
    """
    return nn.functional.embedding(ancestors.clamp(min=0), states)


def ancestor_scores(queries: Tensor, keys: Tensor, ancestors: Tensor) -> Tensor:
    """Multiply each post's query with each of its ancestors' keys, and mask where there is none."""
    scores = torch.einsum("pw,paw->pa", queries, keys)
    return scores.masked_fill(ancestors == NO_POST, MASKED)


def mlp(inputs: int, settings: NetworkSettings) -> nn.Module:
    """Build a perceptron of two layers, which ends in the network's width."""
    return nn.Sequential(
        nn.Linear(inputs, settings.width), nn.GELU(), nn.Linear(settings.width, settings.width)
    )
