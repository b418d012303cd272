"""Decoders of other families work by name alone, in a batch as they do one at a time."""

import numpy as np
import pytest
from support.tiny_models import quick_and_rest

from undertone.models.interface import Decoding, Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition

FAMILIES = [
    *("mistral", "phi3", "olmo2", "gemma3_text", "qwen3_moe", "gpt_neox", "gptj", "opt", "falcon"),
    "mamba",
]
PROMPTS = [Prompt(text, system="Be kind.") for text in ("Hi", "I have not slept for a week.", "No")]


@pytest.mark.parametrize("family", quick_and_rest(FAMILIES, quick={"opt"}))
def test_it_is_probed_steered_and_ablated(family, tiny, rng):
    together, alone = Decoder(tiny(family), batch_size=3), Decoder(tiny(family), batch_size=1)
    first, second = ([r.layers for r in model.activations(PROMPTS)] for model in (together, alone))
    assert np.shape(first) == (3, 3, 32)
    np.testing.assert_allclose(first, second, rtol=1e-2, atol=1e-2)

    edits = [Ablation(np.eye(32)[0]), Addition(1, 300 * rng.normal(size=32)), None]
    replies = together.steer(PROMPTS, edits, Decoding(5))
    assert replies == alone.steer(PROMPTS, edits, Decoding(5))
    assert replies[1] != together.steer(PROMPTS, [None] * 3, Decoding(5))[1]
