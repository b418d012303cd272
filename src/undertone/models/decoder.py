"""A local causal model whose residual stream can be read and steered."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from undertone.errors import InputError
from undertone.models.batching import with_positions
from undertone.models.cache import Json
from undertone.models.calls import Run
from undertone.models.interface import Decoding, Generation, Prompt
from undertone.models.local import LocalModel, stored_generation
from undertone.models.settings import Model
from undertone.status import Status

Edit = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Addition:
    """A vector to add to one layer's output, at every position."""

    layer: int
    vector: np.ndarray

    def describe(self) -> Json:
        content = np.asarray(self.vector, dtype="<f4").tobytes()
        return {"add": hashlib.sha256(content).hexdigest(), "layer": int(self.layer)}


@dataclass(frozen=True)
class Reading:
    layers: np.ndarray | None  # (layers, width)
    status: Status


class Decoder(LocalModel):
    """Layer n means the output of the n-th block, counted from 0, before any final norm."""

    def __init__(self, spec: Model, batch_size: int = 16, run: Run | None = None) -> None:
        super().__init__(spec, batch_size, run)
        if not self.is_causal:
            raise InputError(
                f"'{spec.name}' is an encoder-decoder, and only a causal model can be probed "
                "or steered. Name a causal one."
            )
        self.layers = _find_layers(self.network, spec)

    @torch.inference_mode()
    def activations(self, prompts: Sequence[Prompt]) -> list[Reading]:
        """Every layer's output at each prompt's last token."""
        readings = [Reading(None, Status.TOO_LONG)] * len(prompts)
        last: dict[int, torch.Tensor] = {}

        def keep(layer: int, hidden: torch.Tensor) -> torch.Tensor:
            # Padding is on the left.
            last[layer] = hidden[:, -1].to("cpu", torch.float32, copy=True)
            return hidden

        # Hooks, because the last of `hidden_states` has been through the final norm.
        with self._editing({layer: partial(keep, layer) for layer in range(len(self.layers))}):
            for rows, batch in self._batches(self._fitting(dict(enumerate(prompts)), 0)):
                self.network.base_model(**with_positions(batch), use_cache=False)
                for row, layers in zip(rows, np.stack(list(last.values()), axis=1), strict=True):
                    finite = np.isfinite(layers).all()
                    readings[row] = (
                        Reading(layers, Status.OK) if finite else Reading(None, Status.NOT_FINITE)
                    )
        return readings

    def steer(
        self, prompts: Sequence[Prompt], additions: Sequence[Addition | None], decoding: Decoding
    ) -> list[Generation]:
        """Generate with each prompt's own addition. Layers and strengths mix freely in a batch."""
        return self._generate(
            prompts,
            decoding,
            [None if addition is None else addition.describe() for addition in additions],
            lambda rows: self._editing(_adders([additions[row] for row in rows])),
            stored_generation,
        )

    @contextmanager
    def _editing(self, edits: Mapping[int, Edit]) -> Iterator[None]:
        with ExitStack() as hooks:
            for layer, edit in edits.items():
                hooks.enter_context(self.layers[layer].register_forward_hook(_hook(edit)))
            yield


def _hook(edit: Edit) -> Callable[[nn.Module, Any, Any], Any]:
    def hook(module: nn.Module, inputs: Any, output: Any) -> Any:
        # A block returns a tensor or a tuple, by model and version.
        return edit(output) if torch.is_tensor(output) else (edit(output[0]), *output[1:])

    return hook


def _adders(additions: Sequence[Addition | None]) -> dict[int, Edit]:
    offsets: dict[int, torch.Tensor] = {}
    for row, addition in enumerate(additions):
        if addition is not None:
            if addition.layer not in offsets:
                offsets[addition.layer] = torch.zeros(len(additions), 1, len(addition.vector))
            offsets[addition.layer][row, 0] = torch.tensor(addition.vector)
    return {layer: partial(_add, offset) for layer, offset in offsets.items()}


def _add(offset: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    # Under `device_map` each layer may be on a card of its own.
    return hidden + offset.to(device=hidden.device, dtype=hidden.dtype)


def _find_layers(network: Any, spec: Model) -> nn.ModuleList:
    stacks = {path: m for path, m in network.named_modules() if isinstance(m, nn.ModuleList)}
    depth = network.config.get_text_config().num_hidden_layers
    if spec.layers is None:
        matches = [stack for stack in stacks.values() if len(stack) == depth]
    else:
        matches = [stack for path, stack in stacks.items() if path == spec.layers]
    if len(matches) != 1:
        raise InputError(
            f"The layers of '{spec.name}' could not be found. Set models.{spec.name}.layers to "
            f"the path of its list of blocks. It has these lists: {', '.join(list(stacks)[:10])}."
        )
    return matches[0]
