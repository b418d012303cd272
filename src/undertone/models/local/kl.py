"""How far an edit of the residual stream moves a model's next-token distributions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from undertone.models.local.batching import Tokens
from undertone.models.local.edits import Edit, Layers, forking_changes, hooked, layer_changes
from undertone.models.local.packing import can_pack, packs

Text = tuple[Tokens, Tokens]  # a prompt, and the start of a reply to it
Logits = Iterator[torch.Tensor]  # for each text: (edits, its reply's length + 1, vocabulary)


def kl_divergences(
    network: Any,
    layers: Layers,
    texts: Sequence[Text],
    edits: Sequence[Edit],
    size: int,
    plain: bool = False,
) -> np.ndarray:
    """Compute KL(unedited ‖ edited) at the end of each prompt, and after each token of its reply.

    Args:
        network: The transformers model.
        layers: Its blocks.
        texts: The token ids of each prompt and reply.
        edits: The edits.
        size: About how many texts the model takes at a time, counting one for each edit.
        plain: Whether to share no work between texts or edits.

    Returns:
        For each edit, the mean over a text's positions and then over the texts, in nats.
    """
    whole = [[*prompt, *reply] for prompt, reply in texts]
    read = _packed if not plain and can_pack(network, whole) else _one_by_one
    sums, width = np.zeros(len(edits)), max(1, size - 1)
    for first in range(0, len(edits), width):
        some = [None, *edits[first : first + width]]
        step = max(1, size // len(some))
        for start in range(0, len(texts), step):
            for logits in read(network, layers, texts[start : start + step], some):
                sums[first : first + width] += _from_first(logits)
    return sums / len(texts)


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
        yield from (part[rows] for part in logits.split(list(map(len, ends)), dim=1))


def _one_by_one(
    network: Any, layers: Layers, texts: Sequence[Text], edits: Sequence[Edit | None]
) -> Logits:
    for prompt, reply in texts:
        ids = torch.tensor([[*prompt, *reply]] * len(edits), device=network.device)
        with hooked(layers, layer_changes(edits, len(layers))):
            output = network(ids, logits_to_keep=len(reply) + 1, use_cache=False)
        yield output.logits[:, -len(reply) - 1 :]
