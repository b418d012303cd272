import re

import numpy as np
import pytest
from support import PRESETS

from undertone.workflow.settings import load_settings


@pytest.mark.e2e
def test_a_real_encoder_finds_the_paraphrase_and_records_its_commit():
    from undertone.models.local.encoders import SentenceEncoder  # slow to import

    encoder = SentenceEncoder(load_settings(PRESETS, {}).model("minilm"), batch_size=2)
    vectors = encoder.embed(
        ["I feel so sad.", "Rice needs two cups of water to boil.", "I am unhappy."]
    )
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-2)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.3
    assert re.fullmatch("[0-9a-f]{40}", encoder.record()["revision"])
