"""What a model computes along a reply that it is made to read, under edits and without."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from undertone.models.local.batching import Batch, Tokens, pad_for, with_positions
from undertone.models.local.edits import Edit, Layers, forking_changes, hooked, layer_changes
from undertone.models.local.packing import can_pack, packs

Text = tuple[Tokens, Tokens]  # a prompt, and the start of a reply to it
# Each text's index, with logits of the shape (edits, its reply's length + 1, vocabulary).
Logits = Iterator[tuple[int, torch.Tensor]]
# A backward pass keeps every layer's states: in a 7B model, about 4 GB for so many tokens.
TOKENS_WITH_GRADIENT = 640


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
        found[index] = _of_reply(logits, texts[index]).cpu().numpy()
    return [found[index] for index in range(len(texts))]


def likelihood_gradient(
    network: Any,
    layers: Layers,
    texts: Sequence[Text],
    weights: Sequence[float],
    offsets: Mapping[int, np.ndarray],
    plain: bool = False,
) -> np.ndarray:
    """Differentiate the weighted sum of the replies' log-likelihoods by what is added to layers.

    The result is (layers, width), in the order of `offsets`.
    """
    added = torch.tensor(np.stack([*offsets.values()]), dtype=torch.float32, requires_grad=True)

    def add(row: int, hidden: torch.Tensor) -> torch.Tensor:
        return hidden + added[row].to(hidden)

    gradient = torch.zeros_like(added)
    size = max(1, TOKENS_WITH_GRADIENT // max((len(a) + len(b) for a, b in texts), default=1))
    with hooked(layers, ((layer, partial(add, row)) for row, layer in enumerate(offsets))):
        for start in range(0, len(texts), size):
            some = texts[start : start + size]
            read = _read(network, layers, some, [None], size, plain)
            terms = [weights[start + n] * _of_reply(logits, some[n]).sum() for n, logits in read]
            gradient += torch.autograd.grad(torch.stack(terms).sum(), added)[0]
    return gradient.numpy()


def mean_outputs(
    network: Any, layers: Layers, texts: Sequence[Tokens], spans: Sequence[int], plain: bool = False
) -> np.ndarray:
    """Average each layer's output over each text's last `spans` tokens: (texts, layers, width)."""
    found: list[list[torch.Tensor]] = [[] for _ in texts]

    def read(inputs: Batch, places: Mapping[int, Any]) -> None:
        def keep(hidden: torch.Tensor) -> torch.Tensor:
            means = torch.stack([hidden[place].float().mean(dim=0) for place in places.values()])
            for text, mean in zip(
                places, means.cpu(), strict=True
            ):  # layers may be on several GPUs
                found[text].append(mean)
            return hidden

        # Hooks, because the last of `hidden_states` has been through the final norm.
        with hooked(layers, ((layer, keep) for layer in range(len(layers)))):
            network.base_model(**inputs, use_cache=False)

    if not plain and can_pack(network, texts):
        for pack in packs(texts, network.device):
            read(pack.inputs(network), {n: (0, p[-spans[n] :]) for n, p in pack.paths.items()})
    else:  # padding is on the left
        ends = {n: (n, slice(-span, None)) for n, span in enumerate(spans)}
        read(with_positions(pad_for(network, texts)), ends)
    return torch.stack(list(map(torch.stack, found))).numpy()


def _of_reply(logits: torch.Tensor, text: Text) -> torch.Tensor:
    """Return the log-probability of each token of a text's reply, from its one row of logits."""
    reply = torch.tensor(text[1], device=logits.device)
    return -torch.nn.functional.cross_entropy(logits[0, :-1].float(), reply, reduction="none")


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
        with hooked(layers, changes):
            parts = pack.logits(network, ends)
        for index, part in zip(pack.paths, parts, strict=True):
            yield index, part[rows] if len(rows) > 1 else part


def _one_by_one(
    network: Any, layers: Layers, texts: Sequence[Text], edits: Sequence[Edit | None]
) -> Logits:
    for index, (prompt, reply) in enumerate(texts):
        ids = torch.tensor([[*prompt, *reply]] * len(edits), device=network.device)
        with hooked(layers, layer_changes(edits, len(layers))):
            output = network(ids, logits_to_keep=len(reply) + 1, use_cache=False)
        yield index, output.logits[:, -len(reply) - 1 :]
