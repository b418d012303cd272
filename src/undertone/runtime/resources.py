"""What a job that loads a model asks of a scheduler. These are estimates, and a retry adds room."""

import math
from dataclasses import dataclass
from typing import Literal

from undertone.models.catalogue import ModelSpec

Work = Literal["scoring", "generation", "embedding", "fine_tuning"]
ASSUMED_BILLIONS = {"language": 8.0, "embedding": 0.4}  # for an entry that does not say
REFERENCE_BILLIONS = 8  # the size that a rule's minutes are stated for
# A multiple of the weights, and GB more. Generation keeps a large batch's keys and values, and
# fine-tuning keeps gradients, AdamW's two moments and the best epoch.
WORKING_MEMORY: dict[Work, tuple[float, float]] = {
    "scoring": (1.15, 3),
    "generation": (1.9, 3),
    "embedding": (1.9, 3),
    "fine_tuning": (5, 12),
}
PYTHON_GB = 6  # the libraries and the job's tables


@dataclass(frozen=True)
class Needs:
    """The memory, GPUs, threads and time that a model's job needs.

    Attributes:
        model: The model's catalogue entry.
        work: What the job does with it.
        gpu_gb: The memory of one GPU, or None where there is none.
    """

    model: ModelSpec
    work: Work
    gpu_gb: float | None

    @property
    def billions(self) -> float:
        """The model's parameters, as its entry gives them or as assumed."""
        return self.model.billions or ASSUMED_BILLIONS[self.model.task]

    @property
    def weights_gb(self) -> float:
        """The size of the weights in the dtype that the job loads."""
        wide = {"float32"} if self.gpu_gb else {"float32", "auto"}
        return self.billions * (4 if self.model.dtype in wide or self.work == "fine_tuning" else 2)

    @property
    def working_gb(self) -> float:
        """The memory of the weights and of the work on them."""
        multiple, more = WORKING_MEMORY[self.work]
        return multiple * self.weights_gb + more

    @property
    def gpus(self) -> int:
        """How many GPUs to ask for. Only a language model can be spread over several."""
        if self.gpu_gb is None:
            return 0
        return math.ceil(self.working_gb / self.gpu_gb) if self.model.task == "language" else 1

    @property
    def threads(self) -> int:
        """The CPU threads of a job that runs on a GPU."""
        return 4 if self.billions >= 1 else 1

    @property
    def mem_mb(self) -> int:
        """The main memory to ask for."""
        held = self.weights_gb if self.gpus else self.working_gb
        return 1000 * math.ceil(PYTHON_GB + held)

    def runtime(self, minutes: int) -> int:
        """Return the time to ask for, given the `minutes` that a model of 8 billion parameters
        takes.

        It is never less than those: a small model is often chosen for a slow machine.
        """
        return math.ceil(minutes * max(1, self.billions / REFERENCE_BILLIONS))


def halved(batch_size: int, attempt: int) -> int:
    """Return `batch_size`, halved for each try before this `attempt`, which counts from 1."""
    return max(1, batch_size >> (attempt - 1))
