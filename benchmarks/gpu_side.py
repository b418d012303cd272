"""The GPU benchmark's work by the library: `python -m benchmarks.gpu_side JOB RESULT`."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.sici.rating import rate_items
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.catalogue import Model
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Addition
from undertone.models.local.model import LocalModel

Job = dict[str, Any]


class LibraryModel:
    def __init__(self, entry: Job) -> None:
        self.is_causal = not entry.get("encoder_decoder")
        spec = Model(**entry)
        self.model = (Decoder if self.is_causal else LocalModel)(spec)

    def sweep(self, job: Job) -> list[str]:
        prompts, vector = [Prompt(*prompt) for prompt in job["prompts"]], np.array(job["vector"])
        edits = [Addition(job["layer"], a * vector) if a else None for a in job["alphas"]]
        rows = prompts * len(edits), [edit for edit in edits for _ in prompts]
        self.model.batch_size = job["generation_rows"]
        return [reply.text for reply in self.model.steer(*rows, Decoding(job["tokens"]))]

    def rate(self, job: Job) -> list[list[float]]:
        self.model.batch_size = job["scoring_rows"]
        ratings = rate_items(self.model, pd.DataFrame(job["items"]))
        return ratings[list(DIMENSIONS)].to_numpy().tolist()


def main(kind: Callable[[Job], Any]) -> None:
    """Write each work's answers and seconds. `kind` loads a model from its entry.

    Each is timed once, as a job does it once: a second time would find its shapes prepared.
    """
    job, results = json.loads(Path(sys.argv[1]).read_text()), {}
    model = kind(job["model"])
    works = {f"the seven dimensions of {len(job['items'])} items": model.rate}
    works |= {"the steering sweep": model.sweep} if model.is_causal else {}
    warm_up = job | {"prompts": job.get("prompts", [])[:3], "tokens": 2, "items": job["items"][:3]}
    for name, work in works.items():
        work(warm_up)
        started = time.perf_counter()
        answers = work(job)  # they are on the host, so the GPU has finished
        results[name] = answers, (seconds := time.perf_counter() - started)
        print(f"{kind.__name__}, {name} by {job['model']['name']}: {seconds:.2f} s.")
    Path(sys.argv[2]).write_text(json.dumps(results))
    # getrusage would count the parent's peak too.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(f"Host memory peaked at {int(kilobytes) * 1024 / 1e9:.1f} GB.")


if __name__ == "__main__":
    main(LibraryModel)
