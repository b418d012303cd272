"""Where a training run has got to, so that a pre-empted job loses one epoch at most."""

import logging
from pathlib import Path
from typing import Any

import torch

log = logging.getLogger(__name__)


class ResumePoint:
    """`path` must name the run: its code, settings and inputs. With None, nothing is kept."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path

    def save(self, progress: dict[str, Any], *parts: Any) -> None:
        """`parts` have a `state_dict`. The random streams are kept too, for the same dropout."""
        if self.path is None:
            return
        stored = {
            "progress": progress,
            "parts": [part.state_dict() for part in parts],
            "cpu_rng": torch.get_rng_state(),
            "cuda_rng": torch.cuda.get_rng_state_all(),
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(stored, partial := self.path.with_suffix(".partial"))
        partial.replace(self.path)

    def restore(self, *parts: Any) -> dict[str, Any] | None:
        """The progress that was saved, with `parts` as they were then."""
        if self.path is None or not self.path.exists():
            return None
        stored = torch.load(self.path, map_location="cpu", weights_only=True)
        for part, state in zip(parts, stored["parts"], strict=True):
            part.load_state_dict(state)
        torch.set_rng_state(stored["cpu_rng"])
        torch.cuda.set_rng_state_all(stored["cuda_rng"][: torch.cuda.device_count()])
        log.info("Resuming from %s", self.path)
        return dict(stored["progress"])

    def clear(self) -> None:
        if self.path is not None:
            self.path.unlink(missing_ok=True)
