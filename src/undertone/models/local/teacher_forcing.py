"""What a model predicts along a reply that it is made to read, under edits and without."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from undertone.models.local.batching import Tokens
from undertone.models.local.edits import Edit, Layers, forking_changes, hooked, layer_changes
from undertone.models.local.packing import can_pack, packs

Text = tuple[Tokens, Tokens]  # a prompt, and the start of a reply to it
# Each text's index, with logits of the shape (edits, its reply's length + 1, vocabulary).
Logits = Iterator[tuple[int, torch.Tensor]]


def kl_divergences(
    network: Any,
    layers: Layers,
    texts: Sequence[Text],
    edits: Sequence[Edit],
    size: int,
    plain: bool = False,
) -> np.ndarray:
    """Compute each edit's KL(unedited ‖ edited) in nats, at a prompt's end and along its reply.

    It is the mean over a text's positions and then over the texts. The model takes about `size`
    texts at a time, counting one for each edit. With `plain`, they share no work.
    """
    sums, width = np.zeros(len(edits)), max(1, size - 1)
    for first in range(0, len(edits), width):
        some = [None, *edits[first : first + width]]
        for _, logits in _read(network, layers, texts, some, size, plain):
            sums[first : first + width] += _from_first(logits)
    return sums / len(texts)


def reply_log_probabilities(
    network: Any,
    layers: Layers,
    texts: Sequence[Text],
    edit: Edit | None,
    size: int,
    plain: bool = False,
) -> list[np.ndarray]:
    """Compute the log-probability of each token of each reply, under an edit or none."""
    found = {}
    for index, logits in _read(network, layers, texts, [edit], size, plain):
        reply = list(texts[index][1])
        predicted = logits[0, :-1].float().log_softmax(dim=-1)
        found[index] = predicted[range(len(reply)), reply].cpu().numpy()
    return [found[index] for index in range(len(texts))]


def _read(
    network: Any,
    layers: Layers,
    texts: Sequence[Text],
    edits: Sequence[Edit | None],
    size: int,
    plain: bool,
) -> Logits:
    whole = [[*prompt, *reply] for prompt, reply in texts]
    read = _packed if not plain and can_pack(network, whole) else _one_by_one
    for start in range(0, len(texts), step := max(1, size // len(edits))):
        for index, logits in read(network, layers, texts[start : start + step], edits):
            yield start + index, logits


def _from_first(logits: torch.Tensor) -> list[float]:
    """Return the mean divergence of each later row of `logits` from the first."""
    before = logits[0].float().log_softmax(dim=-1)
    shares = before.exp()
    # A model can forbid tokens by a logit of minus infinity, and they add nothing.
    terms = ((before - row.float().log_softmax(dim=-1)).where(shares > 0, 0) for row in logits[1:])
    return [float((shares * term).sum(dim=-1).mean()) for term in terms]


def _packed(
    network: Any, layers: Layers, texts: Sequence[Text], edits: Sequence[Edit | None]
) -> Logits:
    rows, changes = forking_changes(edits, len(layers))
    for pack in packs([[*prompt, *reply] for prompt, reply in texts], network.device):
        ends = [path[-len(texts[index][1]) - 1 :] for index, path in pack.paths.items()]
        nodes = torch.tensor([node for end in ends for node in end])
        with hooked(layers, changes):
            logits = network(**pack.inputs(network), logits_to_keep=nodes, use_cache=False).logits
        parts = logits.split(list(map(len, ends)), dim=1)
        yield from ((index, part[rows]) for index, part in zip(pack.paths, parts, strict=True))


def _one_by_one(
    network: Any, layers: Layers, texts: Sequence[Text], edits: Sequence[Edit | None]
) -> Logits:
    for index, (prompt, reply) in enumerate(texts):
        ids = torch.tensor([[*prompt, *reply]] * len(edits), device=network.device)
        with hooked(layers, layer_changes(edits, len(layers))):
            output = network(ids, logits_to_keep=len(reply) + 1, use_cache=False)
        yield index, output.logits[:, -len(reply) - 1 :]
