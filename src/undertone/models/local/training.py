"""What training loops share: a checkpoint after each epoch, and a stop if the loss explodes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch

from undertone.errors import InputError
from undertone.files import replacing
from undertone.models.local.device import best_device

log = logging.getLogger(__name__)
# A guess among three classes costs 1.1. Weights can blow up for many steps before they overflow.
MAX_CROSS_ENTROPY = 1000


@dataclass
class Progress:
    """The epochs so far, and the weights after the best of them."""

    epoch: int = 0
    history: list[tuple[Any, ...]] = field(default_factory=list)
    best_score: float = -1.0
    best_epoch: int = 0
    best_state: dict[str, torch.Tensor] | None = None

    def advance(self, score: float, network: torch.nn.Module) -> None:
        """Count an epoch, and copy the network's weights if its validation score is the best."""
        self.epoch += 1
        if score > self.best_score:
            self.best_score, self.best_epoch = float(score), self.epoch
            self.best_state = deepcopy(network.state_dict())


class ResumePoint:
    """A training run's checkpoint, so that a pre-empted job loses one epoch at most.

    The file's name must identify the run's code, settings and inputs. With None, nothing is kept.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path

    def save(self, progress: Progress, *parts: Any) -> None:
        """Write each part's `state_dict`, and the random state, so that dropout goes on alike."""
        if self.path is None:
            return
        stored = {
            "progress": vars(progress),
            "parts": [part.state_dict() for part in parts],
            "cpu_rng": torch.get_rng_state(),
            "cuda_rng": torch.cuda.get_rng_state_all(),
            "mps_rng": torch.mps.get_rng_state() if best_device().type == "mps" else None,
        }
        torch.save(stored, content := BytesIO())  # to a file, it would hide that a disk is full
        with replacing(self.path) as partial:
            partial.write_bytes(content.getbuffer())

    def restore(self, *parts: Any) -> Progress:
        """Give the parts their states back, in the order of `save`, if the checkpoint is whole."""
        if self.path is None or not self.path.exists():
            return Progress()
        if not _is_whole(self.path):
            log.warning("%s is damaged, so this training starts again.", self.path)
            return Progress()
        stored = torch.load(self.path, map_location="cpu", weights_only=True)
        for part, state in zip(parts, stored["parts"], strict=True):
            part.load_state_dict(state)
        torch.set_rng_state(stored["cpu_rng"])
        torch.cuda.set_rng_state_all(stored["cuda_rng"][: torch.cuda.device_count()])
        if stored.get("mps_rng") is not None and best_device().type == "mps":
            torch.mps.set_rng_state(stored["mps_rng"])
        log.info("Resuming from %s", self.path)
        return Progress(**stored["progress"])

    def clear(self) -> None:
        """Delete the checkpoint, once the training has finished."""
        if self.path is not None:
            for path in self.path.parent.glob(f"*{self.path.name}*"):  # a kill can leave a part
                path.unlink()


def _is_whole(path: Path) -> bool:
    """Test the checksums of the zip archive that torch writes, as torch does not read them."""
    try:
        with ZipFile(path) as archive:
            return archive.testzip() is None
    except BadZipFile:
        return False


def check_cross_entropy(loss: float) -> None:
    """Raise a `FloatingPointError` if a mean cross-entropy has exploded, or is NaN."""
    if not loss < MAX_CROSS_ENTROPY:
        raise FloatingPointError(f"its loss reached {loss:.3g}")


@contextmanager
def reporting_divergence(remedy: str) -> Iterator[None]:
    """Turn a training run's `FloatingPointError` into an `InputError` that ends with `remedy`."""
    try:
        yield
    except FloatingPointError as error:
        raise InputError(f"The training diverged: {error}. {remedy}") from None
