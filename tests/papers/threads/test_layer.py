"""The design of the layer and of the reference set, and the scores that are read from them."""

import numpy as np
import pandas as pd
import pytest
from support.forests import SETTINGS, posts_from
from support.scripted import Scripted

from undertone.papers.threads.analysis.metrics import score_models
from undertone.papers.threads.analysis.scoring import score_predictions
from undertone.papers.threads.labelling.examples import (
    reference_labels,
    reference_replies,
    reference_set,
)
from undertone.papers.threads.labelling.layer import (
    choose_targets,
    layer_labels,
    second_pass,
    strata,
)
from undertone.papers.threads.labelling.quality import (
    balanced_agreement,
    control_results,
    layer_quality,
)
from undertone.papers.threads.prompted import draw_inputs, prompted_predictions
from undertone.papers.threads.scheme import SENTIMENTS
from undertone.papers.threads.settings import SplitSettings
from undertone.papers.threads.splits import draw_splits

# Each stratum's deep replies in the test event, outside the replies that have tags.
STRATA = {"continuation": 107, "dialogue": 1437, "echo": 427, "newcomer": 891}


def test_the_weights_give_back_each_stratum_and_over_100_sources_are_not_the_parent():
    drawn = reference_replies().dropna(subset="stratum")
    assert drawn.groupby("stratum").weight.sum().round().to_dict() == STRATA
    assert (drawn.source_hops > 1).sum() >= 100
    assert reference_set().post_id.is_unique
    assert set(reference_set().sentiment) == set(SENTIMENTS)
    assert len(reference_labels()) + len(drawn) == len(reference_replies()) == 850 + 677


def test_the_layer_has_each_post_once_and_a_weight_for_each_drawn_reply():
    layer = layer_labels()
    assert layer.post_id.is_unique
    assert set(layer.sentiment) == set(SENTIMENTS)
    assert (layer.weight.isna() == (layer.stratum == "parent")).all()
    assert layer.dropna(subset="weight").source_hops.between(1, 16).all()
    assert second_pass().post_id.isin(layer.post_id).all()


def test_a_reply_is_in_the_first_stratum_that_fits_it():
    posts = posts_from([None, 0, 1, 2, 3, 4, 5]).assign(
        author_id=list("abbcdae"), text=["one two three four"] * 6 + ["@a"]
    )
    posts.loc[2, "text"] = "RT @a: one two three four"
    expected = ["", "direct", "continuation", "echo", "newcomer", "dialogue", ""]
    assert strata(posts).fillna("").tolist() == expected


@pytest.mark.parametrize("from_layer", [True, False])
def test_targets_are_the_layers_for_pheme_and_the_labellers_elsewhere(from_layer):
    layer = layer_labels()
    parent = layer.query("stratum == 'parent' and sentiment == 'positive'").iloc[0]
    reply = layer.query("weight > 1 and sentiment == 'negative' and source_hops == 2").iloc[0]
    posts = posts_from([None, 0, 1, None]).assign(split=["test"] * 3 + ["cross_platform"])
    posts = posts.replace({"p1": parent.post_id, "p2": reply.post_id})
    labels = posts[["post_id"]].assign(sentiment="neutral", shift="same", source_hops=1)
    found = choose_targets(posts, labels, 16, from_layer=from_layer).set_index("post_id")
    assert found.loc["p3"].tolist() == ["neutral", "same", 1, 1]
    if from_layer:
        assert found.loc[reply.post_id].tolist() == ["negative", "down", 2, reply.weight]
        assert found.loc["p0"].isna().all()
        assert choose_targets(posts, labels, 1, from_layer=True).source_hops.max() == 1
    else:
        assert set(found.sentiment) == {"neutral"}


@pytest.mark.parametrize(("shuffled", "result"), [(False, "passed"), (True, "failed")])
def test_the_layers_controls_fail_if_its_labels_are_shuffled(
    shuffled, result, bootstrap, monkeypatch
):
    layer = layer_labels().dropna(subset="weight")
    ids = layer.post_id.sample(frac=1, random_state=0).array if shuffled else layer.post_id
    monkeypatch.setattr(
        "undertone.papers.threads.labelling.quality.layer_labels", lambda: layer.assign(post_id=ids)
    )
    posts = layer[["post_id"]].assign(thread_id=layer.index % 50, depth=2, split="test", text="")
    nobody = pd.DataFrame(columns=["post_id", "response_type", "evidentiality"], dtype="str")
    quality = layer_quality(posts, nobody, 16, bootstrap)
    assert {*control_results(quality, "sentiment"), *control_results(quality, "source")} == {result}


@pytest.fixture
def study(rng):
    """Twelve chains of three posts. Two train, and the last post of each has a weight."""
    posts = posts_from([None if n % 3 == 0 else n - 1 for n in range(36)])
    posts = posts.assign(split=np.repeat(["train", "test"], [6, 30]))
    labels = posts[["post_id"]].assign(sentiment="neutral", shift="same", source_hops=1)
    sizes = SplitSettings(validation_threads=None, test_threads=None, in_domain=False)
    weights = np.where(posts.depth == 2, 2.0, np.nan)
    return posts, draw_splits(posts, sizes, rng), labels.assign(weight=weights)


def test_a_prompted_model_and_its_rivals_are_scored_on_the_same_drawn_replies(study, rng):
    posts, splits, labels = study
    settings = SETTINGS.prompted.model_copy(update={"replies": 6, "shots": [0]})
    model = Scripted(lambda p: "A" if "Options" in p else "same" if "or up" in p else "neutral")
    inputs = draw_inputs(posts, splits, labels, 16, settings, rng)
    table = prompted_predictions(model, *inputs, settings).assign(source_rank=None)
    assert set(table.source_hops.dropna()) == {2}
    scored = score_predictions(table, posts.merge(labels), reference_set(), splits, 16)
    sizes = score_models(scored).set_index(["model", "subset", "metric"]).n
    assert sizes["scripted/0-shot/ancestors", "prompted_deep", "top1"] == 6
    assert [sizes["always_parent", name, "top1"] for name in ("prompted_deep", "deep")] == [6, 10]


def test_a_model_with_a_short_context_is_shown_only_the_nearest_ancestors(study, rng):
    for most, shown in {None: 2, 1: 1}.items():
        settings = SETTINGS.prompted.model_copy(update={"max_ancestors": most, "shots": [0]})
        replies, _ = draw_inputs(*study, 16, settings, rng)
        assert replies.ancestors.map(len).max() == shown


def test_reference_scores_are_weighted_and_take_the_shift_from_the_parents_label():
    labelled = posts_from([None, 0, 1, None, 3, 4]).assign(
        sentiment="neutral", shift="same", source_hops=1, weight=[None, None, None, 1, 1, 1]
    )
    reference = pd.DataFrame(
        {"sentiment": ["neutral", "negative", "neutral", "neutral"]}
        | {
            "post_id": ["p1", "p2", "p4", "p5"],
            "source_hops": [None, 2, None, 1],
            "weight": [None, 1, None, 3],
        }
    )
    splits = pd.DataFrame({"thread_id": ["p0", "p3"], "split": "test"})
    run = {"model": "m", "setting": "event_out", "seed": 0, "source_rank": None}
    answers = labelled[["post_id", "sentiment", "shift", "source_hops"]].assign(
        **run, status="ok", source_status="ok"
    )
    scored = score_predictions(answers, labelled, reference, splits.assign(setting="event_out"), 16)
    table = score_models(scored).query("model == 'm'").set_index(["subset", "metric"])
    assert table.value["reference"].to_dict() == pytest.approx(
        {"reference_sentiment_f1": 3 / 7, "reference_shift_f1": 3 / 7, "reference_top1": 3 / 4}
    )
    assert table.n["all", "sentiment_f1"] == 3


def test_the_sources_control_is_weighted_within_each_kind_of_source(bootstrap):
    replies = pd.DataFrame({"source_hops": np.repeat([1, 2, 1], 10), "thread_id": range(30)})
    hops, weights = (pd.Series(np.repeat(values, 10)) for values in ([1, 2, 2], [5, 1, 3]))
    assert balanced_agreement(replies, hops, weights, bootstrap).value == (1 + 1 / 4) / 2
