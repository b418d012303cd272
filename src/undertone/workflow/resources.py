"""What a job that loads a model asks of a scheduler. These are estimates, and a retry adds room."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from undertone.models.catalogue import ModelSpec
from undertone.models.config import kv_bytes_per_token, read_config, stored_parameters

Work = Literal["scoring", "generation", "embedding", "fine_tuning"]
ASSUMED_BILLIONS = {"language": 8.0, "embedding": 0.4, "classification": 0.4}  # until it is at hand
REFERENCE_BILLIONS = 8  # the size that a rule's minutes are stated for
# A multiple of the weights, and GB more. Fine-tuning keeps gradients, AdamW's two moments and the
# best epoch. Generation's holds only until the model's config gives the size of its KV cache.
WORKING_MEMORY: dict[Work, tuple[float, float]] = {
    "scoring": (1.15, 3),
    "generation": (1.9, 3),
    "embedding": (1.9, 3),
    "fine_tuning": (5, 12),
}
PROMPT_TOKENS = 150  # a generous length for a prompt that is steered
# On a GPU a job shrinks its batch to what fits, so it needs room for no more rows than these.
FEWEST_ROWS = 32
PYTHON_GB = 6  # the libraries and the job's tables


@dataclass(frozen=True)
class Needs:
    """The memory, GPUs, threads and time that a model's job needs.

    Attributes:
        model: The model's catalogue entry.
        work: What the job does with it.
        gpu_gb: The memory of one GPU, or None where there is none.
        rows: The batch size of a job that generates.
        new_tokens: The length of its longest reply.
    """

    model: ModelSpec
    work: Work
    gpu_gb: float | None
    rows: int = 128
    new_tokens: int = 300

    @cached_property
    def billions(self) -> float:
        """The model's parameters: by its entry, else by its files, else as assumed."""
        given = self.model.billions or (stored_parameters(self.model) or 0) / 1e9
        return given or ASSUMED_BILLIONS[self.model.task]

    @property
    def bytes_per_value(self) -> int:
        """The size of a number in the dtype that the job loads."""
        # A model that runs in int8 is loaded in float32 first.
        wide = {"float32", "int8"} if self.gpu_gb else {"float32", "int8", "auto"}
        always = self.work == "fine_tuning" or self.model.task == "classification"
        return 4 if always or self.model.dtype in wide else 2

    @property
    def weights_gb(self) -> float:
        """The size of the weights."""
        return self.billions * self.bytes_per_value

    @cached_property
    def kv_cache_gb(self) -> float | None:
        """The size of the keys and values of a job that generates, if the config is at hand."""
        config = read_config(self.model) if self.work == "generation" else None
        if not (per_token := config and kv_bytes_per_token(config, self.bytes_per_value)):
            return None
        rows = min(self.rows, FEWEST_ROWS) if self.gpu_gb else self.rows
        return per_token * rows * (PROMPT_TOKENS + self.new_tokens) / 1e9

    @property
    def working_gb(self) -> float:
        """The memory of the weights and of the work on them."""
        multiple, more = WORKING_MEMORY["scoring" if self.kv_cache_gb else self.work]
        return multiple * self.weights_gb + more + (self.kv_cache_gb or 0)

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
        """Return the time to ask for, given the `minutes` of a model of 8 billion parameters.

        It is never less than those: a small model is often chosen for a slow machine.
        """
        return math.ceil(minutes * max(1, self.billions / REFERENCE_BILLIONS))


def halved(batch_size: int, attempt: int) -> int:
    """Return `batch_size`, halved for each try before this `attempt`, which counts from 1."""
    return max(1, batch_size >> (attempt - 1))
