"""Edits to a decoder's residual stream. Each row of a batch has its own, or none."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from undertone.models.cache import Json

Change = Callable[[torch.Tensor], torch.Tensor]  # of a layer's output: (rows, positions, width)


@dataclass(frozen=True)
class Addition:
    """A vector to add to one layer's output, at every position."""

    layer: int
    vector: np.ndarray

    def describe(self) -> Json:
        return {"add": _digest(self.vector), "layer": int(self.layer)}


@dataclass(frozen=True)
class Ablation:
    """A unit vector to project out of every layer's output, at every position."""

    vector: np.ndarray

    def describe(self) -> Json:
        return {"ablate": _digest(self.vector)}


Edit = Addition | Ablation


def layer_changes(edits: Sequence[Edit | None], depth: int) -> list[tuple[int, Change]]:
    """What to do to each layer's output so that every row gets its edit."""
    changes: list[tuple[int, Change]] = []
    for layer in {edit.layer for edit in edits if isinstance(edit, Addition)}:
        here = [e if isinstance(e, Addition) and e.layer == layer else None for e in edits]
        changes.append((layer, partial(_add, _by_row(here))))
    ablations = [edit if isinstance(edit, Ablation) else None for edit in edits]
    if any(ablations):
        remove = partial(_project_out, _by_row(ablations))
        changes += [(layer, remove) for layer in range(depth)]
    return changes


def _by_row(edits: Sequence[Edit | None]) -> torch.Tensor:
    """(rows, 1, width). A row without an edit has zeros, which neither add nor remove."""
    nothing = np.zeros_like(next(edit for edit in edits if edit).vector)
    vectors = np.stack([edit.vector if edit else nothing for edit in edits])
    return torch.tensor(vectors, dtype=torch.float32)[:, None]


def _add(offset: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    # Under `device_map` each layer may be on a card of its own.
    return hidden + offset.to(device=hidden.device, dtype=hidden.dtype)


def _project_out(unit: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    unit, exact = unit.to(hidden.device), hidden.float()
    return (exact - (exact * unit).sum(dim=-1, keepdim=True) * unit).to(hidden.dtype)


def _digest(vector: np.ndarray) -> str:
    return hashlib.sha256(np.asarray(vector, dtype="<f4").tobytes()).hexdigest()
