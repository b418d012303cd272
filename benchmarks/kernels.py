"""The tuned CPU kernels, against torch's default ones."""

import copy
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from transformers import T5Config, T5EncoderModel

from benchmarks.ratio import Ratio, timed
from undertone.models.local.kernels import use_fast_kernels

FLAN_T5_BASE = T5Config(
    d_model=768, d_ff=2048, num_layers=12, num_heads=12, feed_forward_proj="gated-gelu"
)
ROUNDS = 3


def measure() -> Iterator[Ratio]:
    plain = T5EncoderModel(FLAN_T5_BASE).eval()
    use_fast_kernels(tuned := copy.deepcopy(plain))
    batch = torch.randint(FLAN_T5_BASE.vocab_size, (16, 128))
    with torch.inference_mode():
        torch.testing.assert_close(tuned(batch)[0], plain(batch)[0], atol=1e-3, rtol=1e-3)
        seconds = [[timed(partial(way, batch))[1] for way in (plain, tuned)] for _ in range(ROUNDS)]
    before, after = np.median(seconds, axis=0)
    yield Ratio("an encoder of flan-t5-base's size", "torch's default kernels", before / after)
