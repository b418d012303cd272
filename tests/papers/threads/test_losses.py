import math

import pytest
import torch
from torch.nn.functional import cross_entropy

from undertone.papers.threads.networks import losses
from undertone.papers.threads.networks.base import MASKED


def test_the_counterfactual_loss_by_hand():
    delta, tags = torch.full((4, 2), 0.02), torch.tensor([[1, 0], [0, 0], [0, 0], [torch.nan] * 2])
    assert losses.counterfactual(delta, tags, gamma=0.1, beta=0.5) == pytest.approx(0.08 + 2 * 0.01)
    assert losses.counterfactual(delta, tags, gamma=0.01, beta=0.5) == pytest.approx(2 * 0.01)


def test_the_counterfactual_loss_raises_the_delta_of_a_rare_tag():
    delta, tags = torch.tensor(0.005, requires_grad=True), (torch.arange(50.0)[:, None] < 1).float()
    losses.counterfactual(delta.expand(50, 1), tags, gamma=0.02, beta=0.1).backward()
    assert delta.grad == pytest.approx(-0.9)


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
