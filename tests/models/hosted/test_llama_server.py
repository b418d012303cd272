"""Each role on a few items, over HTTP to llama.cpp's real server. The texts are model-written.

UNDERTONE_LLAMA_SERVER names the program, and UNDERTONE_GGUF a GGUF of SmolLM2-135M-Instruct.
"""

import numpy as np
import pandas as pd
import pytest
from support import PRESETS, stances
from support.forests import posts_from
from support.llama_server import llama_server

from undertone import load_model
from undertone.annotation.sici.rating import rate_items
from undertone.models.interface import Decoding, Prompt
from undertone.papers.empathy.design import FACETS
from undertone.papers.empathy.instruments import judge
from undertone.papers.stance.methods.catalogue import load_methods
from undertone.papers.stance.methods.exemplars import choose_exemplars
from undertone.papers.stance.methods.run import MethodInputs, run_methods
from undertone.papers.stance.prediction import zero_shot
from undertone.papers.stance.settings import BUILT_IN
from undertone.papers.threads.context import with_context
from undertone.papers.threads.labelling.llm import annotate, tag_confidences
from undertone.papers.threads.prompted import prompted_predictions
from undertone.workflow.settings import load_settings

pytestmark = pytest.mark.slow

LONG = "The new bus lane is a bad idea. " * 200
# In each role's input, the last text is too long for the context.
ITEMS = stances.items(["against", "against"], text=["Cats ruin my garden.", LONG])
TEXTS = ["The bridge is closed.", "Who says so?", "The police did. Stop lying!", LONG]
POSTS = posts_from([None, 0, 1, 2]).assign(text=TEXTS, split="train")
NO_EXAMPLES = pd.DataFrame(columns=["task", "origin", "use", "text_id", "text"], dtype="str")
SMALL = {
    "stance": {
        "interventions": {
            "notes": {"max_new_tokens": 6, "samples": 3},
            "retrieval": {"examples_per_label": 1, "nearest": 2, "passages": 1},
        }
    },
    "threads": {"prompted": {"shots": [0], "summary_tokens": 6}},
}
SETTINGS = load_settings(PRESETS, SMALL)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    with llama_server() as address:
        usual = {
            "provider": dict(SETTINGS.providers["llama-server"]) | {"base_url": f"{address}/v1"},
            "cache_dir": tmp_path_factory.mktemp("cache"),
            "max_null_share": 1,
        }
        yield lambda **entry: load_model("served", **usual | entry)


@pytest.fixture(scope="module")
def model(load):
    return load(rates_by="yes_no")


def only_the_last_is_too_long(statuses):
    *fitting, last = statuses
    return fitting and set(fitting) == {"ok"} and last == "too_long"


def test_the_schema_holds_the_model_to_options_that_it_is_not_shown(model):
    (choice,) = model.choose([Prompt("Is the sea wet?")], ["yes", "no"])
    assert choice.status == "ok"
    assert 0.5 < choice.probabilities[choice.option] < 1
    assert model.record()["revision"]


def test_an_option_that_the_model_would_never_write_is_unreadable(model):
    (choice,) = model.choose([Prompt("Is the sea wet?")], ["zygote", "quark"])
    assert choice.status == "unreadable"


def test_without_a_schema_the_reply_is_prose(load):
    (choice,) = load(accepts=["temperature", "logprobs"]).choose(
        [Prompt("Is the sea wet? Answer yes or no.")], ["yes", "no"]
    )
    assert choice.status == "ok"
    assert 0.5 < choice.probabilities[choice.option] < 1


def test_a_reply_that_reaches_its_cap_is_truncated(model):
    (reply,) = model.generate([Prompt("Tell a long story.")], Decoding(4))
    assert (reply.status, reply.tokens) == ("truncated", 4)


@pytest.mark.parametrize("rates_by", ["scale", "yes_no"])
def test_the_judge(load, rates_by):
    texts = pd.DataFrame({"message": "My dog died.", "reply": ["I am so sorry for you.", LONG]})
    ratings = judge(load(rates_by=rates_by), 0)(next(iter(FACETS)), texts)
    assert only_the_last_is_too_long(rating.status for rating in ratings)
    assert 1 <= ratings[0].score <= 7
    assert ratings[0].score.is_integer() == (rates_by == "scale")


def test_the_rater_and_the_predictor_with_every_method(model, rng):
    ratings, zero = rate_items(model, ITEMS), zero_shot(model, ITEMS)
    assert only_the_last_is_too_long(ratings.status)
    assert only_the_last_is_too_long(zero.status)
    assert 0 < ratings.sici[0] < 1

    plan = SETTINGS.stance.interventions
    texts = ["Cats are the best.", "Cats are pests.", "It rained all day."]
    training = stances.items(["favor", "against", "none"], prefix="t", text=texts)
    exemplars = choose_exemplars(
        ITEMS, training, None, lambda texts: np.ones((len(texts), 2)), plan.retrieval, rng
    )
    inputs = MethodInputs(ITEMS, exemplars, ratings, other_votes=zero)
    found = run_methods(model, load_methods(BUILT_IN, []), inputs, plan.notes, seed=0)
    statuses = found.pivot(index="method", columns="item_id", values="status")
    print(statuses)
    assert set(statuses.index) == set(BUILT_IN)
    assert set(statuses.i0) == {"ok"}
    # The method that shows an item's ratings has none to show.
    assert set(statuses.i1.drop("sici_aware")) == {"too_long"}


def test_the_tagger(model):
    posts = posts_from([None, 0]).assign(text=TEXTS[2:], split="train")
    table = tag_confidences(model, posts, NO_EXAMPLES)
    fits = table.text_id == "p0"
    assert (set(table.status[fits]), set(table.status[~fits])) == ({"ok"}, {"too_long"})
    assert table.confidence[fits].between(0, 1, inclusive="neither").any()
    assert table.confidence[~fits].isna().all()


def test_the_annotator(model, rng):
    confidences, labels = annotate(model, POSTS, NO_EXAMPLES, 16, rng)
    assert only_the_last_is_too_long(labels.status)
    assert confidences.confidence[:3].between(0, 1).all()
    assert labels.source_hops[2] in (1, 2)


def test_the_prompted_baseline(model):
    replies = with_context(POSTS, 16).iloc[2:]
    found = prompted_predictions(model, replies, replies.head(0), SETTINGS.threads.prompted)
    print(found)
    assert found.groupby("model").status.agg(only_the_last_is_too_long).all()
    first, last = found.source_status.dropna()
    assert (first in {"ok", "unreadable"}, last) == (True, "too_long")
