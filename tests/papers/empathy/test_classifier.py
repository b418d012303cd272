import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score

from undertone.models.local.encoders import TokenEncoder
from undertone.models.local.training import ResumePoint
from undertone.papers.empathy.classifier import (
    BiEncoder,
    as_instrument,
    load_network,
    predict,
    save_network,
    train,
)
from undertone.papers.empathy.held_out import held_out_metrics
from undertone.papers.empathy.settings import ClassifierSettings

SETTINGS = ClassifierSettings(
    encoder="x",
    max_tokens=12,
    learning_rate=3e-3,
    epochs=8,
    pairs_per_batch=8,
    balance_classes=True,
    augment=False,
)
LEVEL = np.arange(60) % 3
ROWS = pd.DataFrame(
    {
        "level": LEVEL,
        "message": [f"post {'x' * (n % 5)}" for n in range(60)],
        "reply": ["abc"[level] * (3 + n % 7) for n, level in enumerate(LEVEL)],
    }
)


@pytest.fixture(scope="module")
def encoder(tiny):
    return TokenEncoder(tiny("roberta"), batch_size=7)


@pytest.fixture(scope="module")
def trained(encoder):
    torch.manual_seed(0)
    network = BiEncoder(encoder, SETTINGS.max_tokens)
    return network, train(network, ROWS[:45], ROWS[45:], SETTINGS)


def test_it_learns_a_planted_rule_and_the_seekers_encoder_stays_as_it_was(trained, encoder):
    network, history = trained
    assert history.validation_macro_f1.max() == 1
    assert predict(network, ROWS).predicted.tolist() == list(LEVEL)
    for side, frozen in [(network.seeker, True), (network.responder, False)]:
        assert all(map(torch.equal, side.parameters(), encoder.network.parameters())) == frozen


def test_an_interrupted_training_resumes_to_the_very_same_network(trained, encoder, tmp_path):
    class Interrupted(ResumePoint):
        def save(self, progress, *parts):
            super().save(progress, *parts)
            if progress.epoch == 2:
                raise KeyboardInterrupt

    torch.manual_seed(0)
    data, path = (ROWS[:45], ROWS[45:], SETTINGS), tmp_path / "resume.pt"
    with pytest.raises(KeyboardInterrupt):
        train(BiEncoder(encoder, SETTINGS.max_tokens), *data, Interrupted(path))
    history = train(network := BiEncoder(encoder, SETTINGS.max_tokens), *data, ResumePoint(path))
    pd.testing.assert_frame_equal(history, trained[1])
    torch.testing.assert_close(network.state_dict(), trained[0].state_dict())


def test_the_score_is_the_expected_level_whatever_the_batch_and_after_reloading(
    trained, encoder, tmp_path
):
    save_network(trained[0], tmp_path / "weights.safetensors")
    instrument = as_instrument({"f": load_network(encoder, tmp_path / "weights.safetensors")})
    alone = [trained[0].probabilities(ROWS[n : n + 1])[0] for n in range(10)]
    scores = [rating.score for rating in instrument("f", ROWS[:10])]
    assert scores == pytest.approx([p[1] + 2 * p[2] for p in alone], abs=1e-5)


def test_the_frozen_encoders_kernels_give_the_plain_results_with_loaded_weights_too(tiny):
    spec = tiny("roberta")
    fast = BiEncoder(TokenEncoder(spec), 12)
    plain = BiEncoder(TokenEncoder(spec.model_copy(update={"plain_transformers": True})), 12)
    for weight in plain.seeker.parameters():
        weight += 0.1 * torch.randn_like(weight)
    fast.load_state_dict(plain.state_dict())
    np.testing.assert_allclose(fast.probabilities(ROWS), plain.probabilities(ROWS), atol=1e-5)


def test_it_reads_the_post_and_no_further_than_its_token_limit(encoder):
    texts = pd.DataFrame(
        {"message": ["sad", "sad", "WELL"], "reply": ["a" * 20, "a" * 30, "a" * 20]}
    )
    shares = BiEncoder(encoder, 12).probabilities(texts)
    np.testing.assert_allclose(shares[0], shares[1], atol=1e-7)
    assert not np.allclose(shares[0], shares[2], atol=1e-6, rtol=0)


def test_the_metrics_their_baseline_and_the_overlap(rng, bootstrap):
    test = ROWS.assign(facet="resonance", predicted=rng.integers(3, size=60), seeker_id=range(60))
    splits = pd.DataFrame({"row": range(4), "emotional_reactions": [0, 1, 1, 0]})
    splits["split"] = ["train", "train", "train", "test"]
    items = pd.DataFrame({"facet": "resonance", "item_id": [1, 2, 3]})
    history = pd.DataFrame({"facet": "resonance", "validation_macro_f1": [0.4, 0.6, 0.5]})
    row = held_out_metrics(test, history, splits, items, bootstrap).iloc[0]
    assert row.macro_f1 == pytest.approx(f1_score(LEVEL, test.predicted, average="macro"))
    assert row.majority_macro_f1 == pytest.approx(0.5 / 3)
    assert (row.validation_macro_f1, row.probe_items, row.probe_items_in_training) == (0.6, 3, 2)
