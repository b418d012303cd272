"""Fixtures of a tiny model and a toy concept, for the tests of steering and of its search."""

import pandas as pd
import pytest

from support.scripted import Scripted
from undertone.models.load import load_model
from undertone.questions.concept.tune import tune_steering

SMALL = {
    "layers": [1],
    "strengths": [0.5, 1.0],
    "screening_strengths": [1.0],
    "screening_prompts": 3,
    "refinements": 1,
    "practice_prompts": 12,
    "max_new_tokens": 6,
    "kl_tokens": 2,
    "refits": 2,
    "random_directions": 4,
    "random_per_prompt": 1,
    "shuffles": 5,
    "max_prompts": 10,
    "side_effect_prompts": 5,
    "side_effect_tokens": 6,
    "sentiment": None,
}
PROMPTS = [f"Tell me {n}" for n in range(25)]


def judge(name="judge"):
    return Scripted(lambda asked: "7" if "!" in asked else str(1 + len(asked) % 3), "scale", name)


def tune(model, texts=None, **more):
    given = {"name": "tact", "judge": judge(), "prompts": PROMPTS, "methods": ["mean_difference"]}
    return tune_steering(model, texts, **given | SMALL | more)


@pytest.fixture(scope="session")
def model(tiny):
    return load_model(tiny("llama").id, cache_dir=None)


@pytest.fixture
def pairs():
    """The last character decides the class, and the number makes each text distinct."""
    return pd.DataFrame(
        [(f"{n} please!!!", f"{n} now???") for n in range(12)], None, ["high", "low"]
    )


@pytest.fixture
def texts(pairs):
    """Sorted by label, as users' frames are."""
    return pairs.melt(var_name="label", value_name="text")
