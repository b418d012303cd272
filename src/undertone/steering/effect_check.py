"""Watches a model as it runs, so that a vector which changes nothing in it is an error."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from undertone.errors import InputError


@contextmanager
def taking_effect(
    network: nn.Module, blocks: Sequence[nn.Module], offsets: Mapping[int, np.ndarray | None]
) -> Iterator[set[int]]:
    """Check the first forward pass inside a `with` block. Enter it before any offset is hooked on.

    `offsets` has what is added to a layer, or None for one that is only read. It is an error if the
    model skips one, if an offset overflows in its precision, or if all are lost to rounding. The
    block is given the layers that have run so far.
    """
    ran: set[int] = set()
    lost: set[int] = set()

    def after_layer(layer: int, _: nn.Module, inputs: Any, output: Any) -> None:
        if layer in ran:
            return
        ran.add(layer)
        hidden = output if torch.is_tensor(output) else output[0]
        if (offset := offsets[layer]) is None or not hidden.isfinite().all():
            return
        added = torch.tensor(offset).to(hidden)
        if not added.isfinite().all():
            raise InputError(
                f"The vector overflows the model's {hidden.dtype} at layer {layer}. Lower `alpha`."
            )
        if torch.equal(hidden + added, hidden):
            lost.add(layer)
        if len(lost) == len(offsets):
            raise InputError(
                f"The vector changes nothing, as it is lost to rounding in {hidden.dtype}. Raise "
                "`alpha`, or give the Direction its `sigma`."
            )

    def after_model(*_: Any) -> None:
        if skipped := offsets.keys() - ran:
            raise InputError(
                f"The model ran without calling its layer {min(skipped)}, which so cannot be read "
                "or steered. Choose a layer that runs, or give the path of the blocks that it "
                "does call as `layers`."
            )

    # A wrapper's `generate` may call the model inside it, and never the wrapper's own forward.
    callers = [each for each in network.modules() if _is_around(each, blocks[0])]
    with ExitStack() as hooks:
        for layer in offsets:
            hooks.enter_context(blocks[layer].register_forward_hook(partial(after_layer, layer)))
        for caller in callers:
            hooks.enter_context(caller.register_forward_hook(after_model))
        yield ran


def _is_around(module: nn.Module, block: nn.Module) -> bool:
    return module is not block and block in module.modules()
