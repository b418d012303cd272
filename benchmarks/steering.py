"""The steering sweep, against one reply at a time, `steering-vectors`, and the machine's peak."""

import json
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from benchmarks.ratio import SETTINGS, Ratio, timed
from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import COUNSELLING
from undertone.models.interface import Decoding
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Addition
from undertone.models.local.kernels import use_fast_kernels
from undertone.resources import load_prompts

PROMPTS, TOKENS, LAYER = 50, 64, 15  # the middle layer: a later one would share more
PEER, PEER_FOLDER = "steering-vectors==0.12.2", Path(".cache/peers/steering-vectors")
LEAST_EQUAL = 0.98  # of the replies. Rounding can flip a near tie, and all that follows it


def measure() -> Iterator[Ratio]:
    peer = _peer_python()
    decoder = Decoder(SETTINGS.model("smollm2-135m"), SETTINGS.batch_size.generation)
    prompts, alphas = as_dialogues(_situations(), "reply"), SETTINGS.empathy.steering.alphas
    states = np.stack([reading.layers[LAYER] for reading in decoder.activations(prompts)])
    unit = np.linalg.svd(states - states.mean(axis=0), full_matrices=False).Vh[0]
    vector = (states @ unit).std() * unit

    edits = [
        Addition(LAYER, alpha * vector) if alpha else None for alpha in alphas for _ in prompts
    ]
    products: list[int] = []
    hooks = [
        layer.register_forward_hook(partial(_count, products))
        for layer in decoder.network.modules()
        if isinstance(layer, torch.nn.Linear)
    ]
    replies, seconds = timed(lambda: decoder.steer(prompts * len(alphas), edits, Decoding(TOKENS)))
    for hook in hooks:
        hook.remove()
    ours = np.array([reply.text for reply in replies]).reshape(len(alphas), PROMPTS)

    work = f"the steering sweep: {PROMPTS} prompts, {len(alphas)} strengths, {TOKENS} tokens"
    texts = [decoder.chat.text(prompt) for prompt in prompts]
    job = {"model": decoder.spec.id, "vector": vector.tolist(), "alphas": alphas, "layer": LAYER}
    job |= {"tokens": TOKENS}
    single = _plain(sys.executable, "single", job | {"texts": texts[::10]}, ours[:, ::10])
    yield Ratio(work, "one call at a time, timed on a tenth", 10 * single / seconds, 15)
    batched = _plain(peer, "peer", job | {"texts": texts}, ours)
    yield Ratio(work, "steering-vectors, batched", batched / seconds, 1.5)
    yield Ratio(work, "the peak of matrix products", sum(products) / seconds / _peak())
    print(f"The sweep took {seconds:.1f} s.")


def _situations() -> pd.DataFrame:
    talks = json.loads(Path("sample/esconv/FailedESConv.json").read_bytes())
    texts = [talk["situation"] for talk in talks] + load_prompts("empathy/prompts/everyday.yaml")
    return pd.DataFrame({"text": list(dict.fromkeys(texts))[:PROMPTS], "frame": COUNSELLING})


def _count(products: list[int], layer: Any, inputs: Any, output: torch.Tensor) -> None:
    products.append(2 * output.numel() * layer.in_features)


@torch.inference_mode()
def _peak() -> float:
    """Operations a second in the best of several large products, by either kernel."""
    plain, tuned, rows = (
        torch.nn.Linear(2048, 2048),
        torch.nn.Linear(2048, 2048),
        torch.ones(2048, 2048),
    )
    use_fast_kernels(tuned)
    return 2 * 2048**3 / min(timed(partial(layer, rows))[1] for layer in [plain, tuned] * 8)


def _plain(python: Path | str, way: str, job: dict[str, Any], ours: np.ndarray) -> float:
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "job.json"), Path(folder, "result.json")
        given.write_text(json.dumps(job))
        script = Path(__file__).with_name("plain_sweep.py")
        subprocess.check_call([python, "-P", script, way, given, result])
        theirs = json.loads(result.read_text())
    equal = np.array(theirs["replies"]) == ours
    print(f"{way}: {equal.sum()} of {equal.size} replies are equal to ours.")
    if equal.mean() < LEAST_EQUAL:
        raise AssertionError("the two sides do not give the same replies")
    return theirs["seconds"]


def _peer_python() -> Path:
    """It needs an older transformers, and gets the same torch."""
    python = PEER_FOLDER / "bin" / "python"
    if not python.exists():
        venv.create(PEER_FOLDER, with_pip=True)
    same_torch = f"torch=={torch.__version__.partition('+')[0]}"
    subprocess.check_call([python, "-m", "pip", "install", "--quiet", PEER, same_torch])
    return python
