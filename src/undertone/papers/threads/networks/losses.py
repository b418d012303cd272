"""The terms of C3T's loss. Each is a mean over the posts that it applies to, and 0 with none."""

import torch
from entmax import sparsemax, sparsemax_loss
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from undertone.papers.threads.forest import NO_LABEL


def classification(logits: Tensor, labels: Tensor) -> Tensor:
    """Compute the cross-entropy, over the labels that are not `NO_LABEL`."""
    labelled = labels != NO_LABEL
    return mean(cross_entropy(logits[labelled], labels[labelled], reduction="none"))


def attribution(scores: Tensor, sources: Tensor, normaliser: str) -> Tensor:
    """Compute the loss of naming each labelled reply's source, from a score for each ancestor.

    Sparsemax has a loss of its own, because its exact zeros have no logarithm.
    """
    replies = sources != NO_LABEL
    if normaliser == "softmax" or not replies.any():
        return classification(scores, sources)
    return mean(sparsemax_loss(scores[replies], sources[replies]))


def attribution_weights(scores: Tensor, normaliser: str) -> Tensor:
    """Turn each row of scores into weights that sum to 1, by softmax or sparsemax."""
    weights: Tensor = (
        scores.softmax(dim=-1) if normaliser == "softmax" else sparsemax(scores, dim=-1)
    )
    return weights


def sparsity(scores: Tensor, sources: Tensor, normaliser: str) -> Tensor:
    """Compute the entropy of labelled replies' attribution weights, which sparse ones keep low."""
    weights = attribution_weights(scores, normaliser)
    entropy = -(weights * weights.clamp(min=1e-12).log()).sum(dim=-1)
    return mean(entropy[sources != NO_LABEL])


def counterfactual(delta: Tensor, tags: Tensor, gamma: float, beta: float) -> Tensor:
    """Compute T·max(0, γ − δ) + (1 − T)·β·δ for each known tag T, and sum it over the tags.

    Both tensors are (posts, tags). γ is the least δ that an observed tag should make, and β the
    price of δ for an absent one. Each of the two parts is a mean over its own posts. A tag has
    nearly one δ at all posts, so in a mean over all of them the many absent ones would outweigh the
    few observed ones, and push δ down.
    """
    parts = [(tags == 1, (gamma - delta).clamp(min=0)), (tags == 0, beta * delta)]
    means = [(cost * posts).sum(dim=0) / posts.sum(dim=0).clamp(min=1) for posts, cost in parts]
    return torch.stack(means).sum()


def invariance(heads: list[tuple[Tensor, Tensor]], events: Tensor) -> Tensor:
    """Compute the penalty of invariant risk minimisation (IRM), with events as environments.

    It is Σ over events of ‖∇_w L(w·Φ)‖² at w = 1, where L is the sum of the cross-entropies of each
    head's logits Φ and labels.
    """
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
    """Average some values, or give 0 if there are none."""
    return values.sum() / max(len(values), 1)
