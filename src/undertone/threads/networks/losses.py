"""The terms of C3T's loss. Each is a mean over the posts that it applies to, and 0 with none."""

import torch
from entmax import sparsemax, sparsemax_loss
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from undertone.threads.forest import NO_LABEL


def classification(logits: Tensor, labels: Tensor) -> Tensor:
    labelled = labels != NO_LABEL
    return mean(cross_entropy(logits[labelled], labels[labelled], reduction="none"))


def attribution(scores: Tensor, sources: Tensor, normaliser: str) -> Tensor:
    """Sparsemax has a loss of its own, as its exact zeros have no logarithm."""
    replies = sources != NO_LABEL
    if normaliser == "softmax" or not replies.any():
        return classification(scores, sources)
    return mean(sparsemax_loss(scores[replies], sources[replies]))


def attribution_weights(scores: Tensor, normaliser: str) -> Tensor:
    weights: Tensor = (
        scores.softmax(dim=-1) if normaliser == "softmax" else sparsemax(scores, dim=-1)
    )
    return weights


def sparsity(scores: Tensor, sources: Tensor, normaliser: str) -> Tensor:
    """The entropy of the attribution weights."""
    weights = attribution_weights(scores, normaliser)
    entropy = -(weights * weights.clamp(min=1e-12).log()).sum(dim=-1)
    return mean(entropy[sources != NO_LABEL])


def counterfactual(on: Tensor, off: Tensor, tags: Tensor, gamma: float, beta: float) -> Tensor:
    """T·max(0, γ − δ) + (1 − T)·β·δ with δ = ‖ŷ(m=1) − ŷ(m=0)‖², over the known tags."""
    known = ~tags.isnan()
    delta, present = (on - off).square().sum(dim=-1)[known], tags[known]
    return mean(present * (gamma - delta).clamp(min=0) + (1 - present) * beta * delta)


def invariance(heads: list[tuple[Tensor, Tensor]], events: Tensor) -> Tensor:
    """Σ over events of ‖∇_w L(w·Φ)‖² at w = 1, with L the sum of the heads' cross-entropies."""
    member = one_hot(events).float()
    gradient = torch.zeros_like(member[0])
    for logits, labels in heads:
        labelled = labels != NO_LABEL
        z, y, rows = logits[labelled], labels[labelled], member[labelled]
        # The derivative of one post's cross-entropy in w is E[z] − z_y.
        slopes = (z.softmax(dim=-1) * z).sum(dim=-1) - z.gather(1, y[:, None])[:, 0]
        gradient = gradient + slopes @ rows / rows.sum(dim=0).clamp(min=1)
    return gradient.square().sum()


def mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
