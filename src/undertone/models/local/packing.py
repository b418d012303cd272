"""Reading many prompts in one pass, with what they begin with computed once.

The prompts are merged into a prefix tree, and its nodes laid out as one sequence. A node has its
depth for a position and attends to its ancestors alone, so it gets the state that it has in its own
prompt. There is no padding.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

import torch

from undertone.models.local.batching import Batch, Tokens

# The families that take their mask and positions as given. A test holds each to the padded path.
FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "gemma2", "gemma3_text", "olmo2", "gpt2")
# Flash attention, which a user may have chosen, ignores a mask of this shape.
MASKED_ATTENTION = ("sdpa", "eager")
# A pack's nodes beyond its longest text. Attention costs the square of a pack's size, and a GPU
# needs a larger one to be kept busy.
BRANCH_NODES, BRANCH_NODES_OFF_CPU = 256, 1024


def can_pack(network: Any, texts: Sequence[Tokens], reply_tokens: int = 0) -> bool:
    """Say whether texts, each with up to `reply_tokens` after it, can be read as a prefix tree.

    The model must take our attention mask, and every text must fit its sliding window, of which
    that mask knows nothing.
    """
    window = getattr(network.config, "sliding_window", None) or math.inf
    takes_mask = network.config._attn_implementation in MASKED_ATTENTION
    fits = max(map(len, texts)) + reply_tokens <= window
    return network.config.model_type in FAMILIES and takes_mask and fits


@dataclass(frozen=True)
class Pack:
    """A prefix tree of texts, laid out as one sequence."""

    tokens: list[int]  # of the nodes, each before its descendants and after its elder siblings'
    paths: dict[int, list[int]]  # the nodes of each text, by its index

    def inputs(self, network: Any) -> Batch:
        """Build a model's token ids, position ids and tree-shaped attention mask."""
        nodes = torch.arange(len(self.tokens))
        depth, last_descendant = torch.empty_like(nodes), torch.empty_like(nodes)
        for path in self.paths.values():
            depth[path], last_descendant[path] = torch.arange(len(path)), path[-1]
        sees = (nodes <= nodes[:, None]) & (nodes[:, None] <= last_descendant)
        mask = torch.zeros(sees.shape, dtype=network.dtype)
        batch = {
            "input_ids": torch.tensor(self.tokens),
            "position_ids": depth,
            "attention_mask": mask.masked_fill(~sees, torch.finfo(mask.dtype).min)[None],
        }
        return {name: values[None].to(network.device) for name, values in batch.items()}

    def logits(self, network: Any, ends: Sequence[list[int]]) -> Sequence[torch.Tensor]:
        """Run a model, and give its logits at each list of nodes as (rows, nodes, vocabulary)."""
        # A tensor would be moved to a model's first GPU, and could not index states on its last.
        nodes = [node for end in ends for node in end]
        logits = network(**self.inputs(network), logits_to_keep=nodes, use_cache=False).logits
        return list(logits.split(list(map(len, ends)), dim=1))


def packs(texts: Sequence[Tokens], device: torch.device) -> Iterator[Pack]:
    """Merge texts into prefix trees of bounded size, which together hold each text once.

    The texts are taken in dictionary order, in which each has most in common with the one before.
    """
    longest = max(map(len, texts))  # a long one often opens with examples that all share
    limit = longest + max(
        longest // 2, BRANCH_NODES if device.type == "cpu" else BRANCH_NODES_OFF_CPU
    )
    pack, text, path = Pack([], {}), list[int](), list[int]()
    for index in sorted(range(len(texts)), key=lambda index: tuple(texts[index])):
        before, text = text, list(texts[index])
        path = path[: _common_length(before, text)]
        if len(pack.tokens) + len(text) - len(path) > limit:
            yield pack
            pack, path = Pack([], {}), []
        first_new = len(pack.tokens)
        pack.tokens.extend(text[len(path) :])
        pack.paths[index] = path = [*path, *range(first_new, len(pack.tokens))]
    yield pack


def _common_length(first: Tokens, second: Tokens) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
