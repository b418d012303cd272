"""Edits to a decoder's residual stream. Each row of a batch has its own, or none."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from torch import nn

from undertone.errors import InputError
from undertone.models.cache import Json

Change = Callable[[torch.Tensor], torch.Tensor]  # of a layer's output: (rows, positions, width)
Vectors = Callable[[torch.device], torch.Tensor]  # gives (rows, 1, ...), on that device
Layers = Sequence[nn.Module]


@dataclass(frozen=True)
class Addition:
    """A vector to add to a layer's output, at every position.

    Attributes:
        layer: The block, counted from 0.
        vector: What is added.
        further: What is added to other layers at the same time, as by a vector from `repeng`.
    """

    layer: int
    vector: np.ndarray
    further: Mapping[int, np.ndarray] = field(default_factory=dict)

    @property
    def by_layer(self) -> dict[int, np.ndarray]:
        """What is added to each layer."""
        return {self.layer: self.vector, **self.further}

    def describe(self) -> Json:
        """Return what stands for this edit in a call's key: its layers and its vectors' hashes."""
        further = {str(layer): _digest(vector) for layer, vector in self.further.items()}
        own = {"add": _digest(self.vector), "layer": int(self.layer)}
        return own | {"further": further} if further else own


@dataclass(frozen=True)
class Ablation:
    """A direction along which every layer's output is held fixed, at every position.

    Attributes:
        vector: The unit vector.
        means: For each layer, what its projection on the vector is set to. None sets all to zero.
        limits: For each layer, the norm above which an output is left as it is. None spares none.
    """

    vector: np.ndarray
    means: np.ndarray | None = None
    limits: np.ndarray | None = None

    def describe(self) -> Json:
        """Return what stands for this edit in a call's key: the hashes of its arrays."""
        arrays = {"ablate": self.vector, "to": self.means, "below": self.limits}
        return {name: _digest(array) for name, array in arrays.items() if array is not None}


Edit = Addition | Ablation


def check_edit(edit: Edit, width: int, depth: int) -> None:
    """Refuse an edit that torch would broadcast, or that would not do what its name says."""
    if (shape := np.shape(edit.vector)) != (width,):
        raise InputError(f"An edit's vector has the shape {shape}. Give one of {width} numbers.")
    if isinstance(edit, Addition) and (stray := set(edit.by_layer).difference(range(depth))):
        raise InputError(f"An edit is for layer {min(stray)}. Give one from 0 to {depth - 1}.")
    if isinstance(edit, Ablation) and abs((norm := np.linalg.norm(edit.vector)) - 1) > 0.01:
        raise InputError(f"An ablation's vector has the length {norm:.3g}. Give a unit vector.")
    by_layer = [edit.means, edit.limits] if isinstance(edit, Ablation) else []
    if any(array is not None and np.shape(array) != (depth,) for array in by_layer):
        raise InputError(f"An ablation's means and limits must each be {depth}, one for a layer.")


@contextmanager
def hooked(layers: Layers, changes: Iterable[tuple[int, Change]]) -> Iterator[None]:
    """Change the outputs of blocks, by their indices and in the order given, inside a `with`."""
    # Compiled code would skip a hook that came after it, and keep one that has gone.
    with torch.compiler.set_stance("force_eager"), ExitStack() as hooks:
        for layer, change in changes:
            hooks.enter_context(layers[layer].register_forward_hook(partial(_hook, change)))
        yield


def layer_changes(edits: Sequence[Edit | None], depth: int) -> list[tuple[int, Change]]:
    """Work out the changes that give every row of a batch its own edit, or none."""
    changes: list[tuple[int, Change]] = []
    added = [edit.by_layer if isinstance(edit, Addition) else {} for edit in edits]
    for layer in set().union(*added):
        changes.append((layer, partial(_add, _by_row([row.get(layer) for row in added]))))
    ablations = [edit if isinstance(edit, Ablation) else None for edit in edits]
    if any(ablations):
        units = _by_row([edit.vector if edit else None for edit in ablations])
        levels = _on_any_device([_levels(edit, depth) for edit in ablations])
        changes += [(n, partial(_ablate, units, levels, n)) for n in range(depth)]
    return changes


def forking_changes(
    edits: Sequence[Edit | None], depth: int
) -> tuple[list[int], list[tuple[int, Change]]]:
    """Grow one row into a row for each edit, so that the layers below an edit are computed once.

    Row 0 takes the edit that begins last, and every other is copied from it where its own begins.
    The result is the row of each edit, and the changes.
    """
    *early, last = sorted(range(len(edits)), key=lambda index: _first_layer(edits[index]))
    order = [last, *early]
    rows_after = {int(_first_layer(edits[index])): n for n, index in enumerate(early, start=2)}
    forks: list[tuple[int, Change]] = [(at, partial(_fork, n)) for at, n in rows_after.items()]
    return np.argsort(order).tolist(), forks + layer_changes([edits[i] for i in order], depth)


def _first_layer(edit: Edit | None) -> float:
    if edit is None:
        return math.inf
    return min(edit.by_layer) if isinstance(edit, Addition) else 0


def _hook(change: Change, module: nn.Module, inputs: Any, output: Any) -> Any:
    # A block returns a tensor or a tuple, by model and version.
    hidden = output if torch.is_tensor(output) else output[0]
    if hidden.ndim != 3:  # Gemma-3n has four residual streams
        raise InputError(
            f"This model is not supported for probing or steering: a {type(module).__name__} puts "
            "out something other than one vector for each token. It can still rate and label."
        )
    return change(hidden) if hidden is output else (change(hidden), *output[1:])


def _by_row(vectors: Sequence[np.ndarray | None]) -> Vectors:
    """Stack the vectors. A row without one has zeros, which do nothing."""
    nothing = np.zeros_like(next(vector for vector in vectors if vector is not None))
    return _on_any_device([nothing if vector is None else vector for vector in vectors])


def _levels(edit: Ablation | None, depth: int) -> np.ndarray:
    """Return each layer's mean and limit, as (layers, 2)."""
    means = np.zeros(depth) if edit is None or edit.means is None else edit.means
    limits = np.full(depth, np.inf) if edit is None or edit.limits is None else edit.limits
    return np.column_stack([means, limits])


def _on_any_device(rows: Sequence[np.ndarray]) -> Vectors:
    # Under `device_map` a layer may be on a GPU of its own. Each gets its copy once.
    return cache(torch.tensor(np.stack(rows), dtype=torch.float32)[:, None].to)


def _fork(rows: int, hidden: torch.Tensor) -> torch.Tensor:
    return torch.cat([hidden, hidden[:1].expand(rows - len(hidden), -1, -1)])


def _add(offsets: Vectors, hidden: torch.Tensor) -> torch.Tensor:
    # Later rows may not have forked yet.
    return hidden + offsets(hidden.device)[: len(hidden)].to(hidden.dtype)


def _ablate(units: Vectors, levels: Vectors, layer: int, hidden: torch.Tensor) -> torch.Tensor:
    unit, exact = units(hidden.device)[: len(hidden)], hidden.float()
    mean, limit = levels(hidden.device)[: len(hidden), :, layer].split(1, dim=-1)
    excess = (exact * unit).sum(dim=-1, keepdim=True) - mean
    spared = exact.norm(dim=-1, keepdim=True) > limit
    return torch.sub(exact, excess.masked_fill(spared, 0) * unit).to(hidden.dtype)


def _digest(vector: np.ndarray) -> str:
    return hashlib.sha256(np.asarray(vector, dtype="<f4").tobytes()).hexdigest()
