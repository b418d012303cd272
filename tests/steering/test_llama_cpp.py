"""An exported vector in llama.cpp's real server, against `Direction.applied`.

UNDERTONE_LLAMA_SERVER names the program, and UNDERTONE_GGUF SmolLM2-135M-Instruct in float32.
"""

from dataclasses import replace

import httpx2
import pandas as pd
import pytest
import torch
from support import ROOT
from support.llama_server import llama_server

import undertone as ut
from undertone.models.interface import Prompt

pytestmark = pytest.mark.slow

TOKENS = 24
EXACT = ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]


@pytest.fixture(scope="module")
def smol():
    return ut.load_model("smollm2-135m", cache_dir=None, plain_transformers=True)


@pytest.mark.parametrize(
    ("method", "layers", "alpha"),
    [("mean_difference", [15], 8), ("mean_difference", [29], 2), ("preference", range(10, 20), 4)],
)
def test_llama_cpp_gives_the_same_tokens_and_not_a_neighbours(
    smol, tmp_path, method, layers, alpha
):
    texts = pd.read_csv(ROOT / "examples" / "politeness.csv")
    direction = replace(ut.fit_direction(smol, texts, method, layer=layers), alpha=alpha)
    prompt = smol.chat.encode(Prompt("Tell my neighbour to move his car."))

    def ours(shift):
        further = {layer + shift: offset for layer, offset in direction.further.items()}
        with replace(direction, layer=direction.layer + shift, further=further).applied(
            smol.network
        ):
            output = smol.network.generate(torch.tensor([prompt]), max_new_tokens=TOKENS)
        return output[0, len(prompt) :].tolist()

    direction.save(file := tmp_path / "polite.gguf")
    with llama_server("--control-vector", file, *EXACT) as address:
        request = {"prompt": prompt, "n_predict": TOKENS, "temperature": 0, "return_tokens": True}
        theirs = httpx2.post(f"{address}/completion", json=request, timeout=120).json()["tokens"]
    assert theirs == ours(0)
    assert all(theirs != ours(shift) for shift in (-1, 1) if max(layers) + shift < 30)
