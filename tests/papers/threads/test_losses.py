import math

import pytest
import torch
from torch.nn.functional import cross_entropy

from undertone.papers.threads.networks import losses
from undertone.papers.threads.networks.base import MASKED


def test_the_counterfactual_loss_by_hand():
    on, off = torch.tensor([[[0.6, 0.4]] * 3]), torch.tensor([[[0.5, 0.5]] * 3])  # δ is 0.02
    tags = torch.tensor([[1, 0, torch.nan]])
    assert losses.counterfactual(on, off, tags, gamma=0.1, beta=0.5) == pytest.approx(0.09 / 2)
    assert losses.counterfactual(on, off, tags, gamma=0.01, beta=0.5) == pytest.approx(0.005, 1e-5)


def test_attribution_and_sparsity_by_hand():
    scores = torch.tensor([[1.0, 1.0, MASKED], [5.0, 0.0, 0.0], [MASKED] * 3])
    sources = torch.tensor([1, 0, -1])
    assert losses.sparsity(scores, sources, "sparsemax") == pytest.approx(math.log(2) / 2)
    assert losses.attribution(scores, sources, "sparsemax") == pytest.approx(0.25 / 2)
    assert losses.attribution(scores[:1], sources[:1], "softmax") == pytest.approx(math.log(2))


def test_the_invariance_penalty_equals_autograds():
    torch.manual_seed(0)
    events, labels = torch.tensor([0, 0, 0, 2, 2, 2]), torch.tensor([0, 1, 2, 2, 1, 0])
    heads = [(torch.randn(6, 3), labels), (torch.randn(6, 3), labels - 1)]
    expected = 0
    for rows in (events == 0, events == 2):
        w = torch.tensor(1.0, requires_grad=True)
        risk = sum(cross_entropy(w * z[rows], y[rows], ignore_index=-1) for z, y in heads)
        expected += torch.autograd.grad(risk, w)[0] ** 2
    torch.testing.assert_close(losses.invariance(heads, events), expected)
