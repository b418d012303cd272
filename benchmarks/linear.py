"""Scoring with linear layers through oneDNN, against torch's default route."""

import copy
import time
from collections.abc import Iterator

import torch
from transformers import T5Config, T5EncoderModel

from undertone.models.onednn import use_onednn

FLAN_T5_BASE = T5Config(d_model=768, d_ff=2048, num_heads=12, feed_forward_proj="gated-gelu")
ROUNDS = 5


@torch.inference_mode()
def measure() -> Iterator[tuple[str, str, float, float]]:
    plain = T5EncoderModel(FLAN_T5_BASE).eval()
    use_onednn(rerouted := copy.deepcopy(plain))
    batch = torch.randint(FLAN_T5_BASE.vocab_size, (16, 128))
    seconds = [[_time(network, batch) for network in (plain, rerouted)] for _ in range(ROUNDS)]
    before, after = torch.tensor(seconds).median(dim=0).values.tolist()
    yield "encoder layers of flan-t5-base's size", "torch's default on a CPU", before / after, 1.0


def _time(network: torch.nn.Module, batch: torch.Tensor) -> float:
    started = time.perf_counter()
    network(batch)
    return time.perf_counter() - started
