"""A training that diverges stops, and names the setting."""

from typing import get_args

import pandas as pd
import pytest
import torch
from support.forests import SETTINGS, random_parents, random_tables

from undertone.errors import InputError
from undertone.models.local.encoders import TokenEncoder
from undertone.papers.empathy.classifier import BiEncoder, train
from undertone.papers.empathy.settings import ClassifierSettings
from undertone.papers.threads.causal.planted import PlantedEffectCheck
from undertone.papers.threads.embedding import tokenize_texts
from undertone.papers.threads.settings import Baseline, RunSettings
from undertone.papers.threads.training import train_variant
from undertone.papers.threads.variants import VARIANTS

NETWORK = SETTINGS.network.model_copy(update={"width": 16})


@pytest.fixture
def tables(rng):
    return random_tables(random_parents(rng, threads=8, size=6), rng)


def run(name, tables, rate, batch=2, encoder=None, encoder_rate=0.0):
    posts, labels, embeddings = tables
    schedule = {"learning_rate": rate, "threads_per_batch": batch, "max_epochs": 1, "patience": 1}
    sections = {"network": NETWORK, "loss": SETTINGS.loss, "training": schedule}
    settings = RunSettings(labeller="a", window=3, encoder_rate=encoder_rate, **sections)
    data = [posts] * 3, labels.assign(labeller="a"), embeddings
    train_variant(VARIANTS[name], *data, settings, seed=0, load_encoder=encoder)


@pytest.mark.parametrize("name", ["c3t", *get_args(Baseline)])
@pytest.mark.parametrize("rate", [1000, 1e30])
def test_a_tree_model_that_explodes_or_overflows(name, rate, tables):
    with pytest.raises(InputError, match=r"training diverged.*threads\.training\.learning_rate"):
        run(name, tables, rate)


def test_a_tree_model_that_explodes_in_its_last_step(tables):
    with pytest.raises(InputError, match=r"training diverged.*learning_rate from 1000,"):
        run("text", tables, 1000, batch=8)


def test_a_high_rate_that_does_not_diverge_still_trains(tables):
    run("c3t", tables, 0.1)


def test_the_planted_check(bootstrap):
    loss = SETTINGS.loss.model_copy(update={"shift": 1e39})
    with pytest.raises(InputError, match=r"training diverged.*planted.*threads\.loss"):
        PlantedEffectCheck(50, 3, 1, NETWORK, loss, bootstrap).table()


def test_a_fine_tuned_encoder(tiny, tables):
    (posts, labels, _), encoder = tables, TokenEncoder(tiny("roberta"))
    tokens = tokenize_texts(encoder, labels.sentiment.set_axis(posts.post_id), max_tokens=8)
    with pytest.raises(InputError, match=r"diverged.*threads\.fine_tuning\.learning_rate from 1e"):
        run("c3t", (posts, labels, tokens), 0.001, encoder=lambda: encoder, encoder_rate=1e30)


def test_the_empathy_classifier(tiny):
    rows = pd.DataFrame({"level": [0, 1, 2] * 4, "message": "post", "reply": list("abc") * 4})
    sizes = {"max_tokens": 8, "epochs": 1, "pairs_per_batch": 4, "augment": False}
    settings = ClassifierSettings(encoder="x", learning_rate=1000, balance_classes=False, **sizes)
    torch.manual_seed(0)
    with pytest.raises(InputError, match=r"training diverged.*empathy\.classifier\.learning_rate"):
        train(BiEncoder(TokenEncoder(tiny("roberta")), 8), rows, rows, settings)
