"""The reference set's design, and the scores that are read from it."""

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
from undertone.papers.threads.labelling.quality import balanced_agreement
from undertone.papers.threads.prompted import draw_inputs, prompted_predictions
from undertone.papers.threads.scheme import SENTIMENTS
from undertone.papers.threads.settings import SplitSettings
from undertone.papers.threads.splits import draw_splits, train_validation_test

# Each stratum's deep replies in the test event, outside the replies that have tags.
STRATA = {"continuation": 107, "dialogue": 1437, "echo": 427, "newcomer": 891}


def test_the_weights_give_back_each_stratum_and_over_100_sources_are_not_the_parent():
    drawn = reference_replies().dropna(subset="stratum")
    assert drawn.groupby("stratum").weight.sum().round().to_dict() == STRATA
    assert (drawn.source_hops > 1).sum() >= 100
    assert reference_set().post_id.is_unique
    assert set(reference_set().sentiment) == set(SENTIMENTS)
    assert len(reference_labels()) + len(drawn) == len(reference_replies()) == 850 + 677


@pytest.fixture
def study(rng):
    """Twelve chains of three posts. Two train, and eight of the rest end in a reference reply."""
    posts = posts_from([None if n % 3 == 0 else n - 1 for n in range(36)])
    ids = dict(zip(posts.post_id[14::3], reference_replies().post_id, strict=False))
    posts = posts.replace(ids).assign(split=np.repeat(["train", "test"], [6, 30]))
    sizes = SplitSettings(validation_threads=None, test_threads=3, in_domain=True)
    return posts, draw_splits(posts, sizes, rng), set(ids.values())


def test_every_reference_reply_of_the_test_event_is_predicted_and_none_joins_the_sample(study):
    posts, splits, in_reference = study
    assert in_reference <= set(train_validation_test(posts, splits, "event_out")[2].post_id)
    sizes = splits.groupby(["setting", "split"]).size()
    assert sizes["event_out", "test"] == 3
    assert sizes["in_domain"].to_dict() == {"test": 3, "train": 2}


def test_a_prompted_model_names_every_reference_source_and_classifies_only_those_drawn(study, rng):
    posts, splits, in_reference = study
    labels = posts[["post_id"]].assign(sentiment="neutral", shift="same", source_hops=1)
    settings = SETTINGS.prompted.model_copy(update={"replies": 5, "shots": [0]})
    model = Scripted(lambda p: "A" if "Options" in p else "same" if "or up" in p else "neutral")
    inputs = draw_inputs(posts, splits, labels, 16, settings, rng)
    table = prompted_predictions(model, *inputs, settings).assign(source_rank=None)
    sources = table.dropna(subset="source_status")
    assert (set(sources.post_id), set(sources.source_hops)) == (in_reference, {2})
    assert sources.status.value_counts().to_dict() == {"ok": 5, "not_asked": 3}
    scored = score_predictions(table, posts.merge(labels), reference_set(), splits, 16)
    sizes = score_models(scored).set_index(["model", "subset", "metric"]).n
    assert sizes["scripted/0-shot/ancestors", "reference", "reference_top1"] == 8
    assert sizes["scripted/0-shot/ancestors", "reference", "reference_sentiment_f1"] == 5


def test_a_model_with_a_short_context_is_shown_only_the_nearest_ancestors(study, rng):
    posts, splits, _ = study
    labels = posts[["post_id"]].assign(sentiment="neutral", shift="same", source_hops=1)
    for most, shown in {None: 2, 1: 1}.items():
        settings = SETTINGS.prompted.model_copy(update={"max_ancestors": most, "shots": [0]})
        replies, _ = draw_inputs(posts, splits, labels, 16, settings, rng)
        assert replies.ancestors.map(len).max() == shown


def test_reference_scores_are_weighted_and_take_the_shift_from_the_parents_label():
    labelled = posts_from([None, 0, 1, None, 3, 4]).assign(
        sentiment="neutral", shift="same", source_hops=1
    )
    reference = pd.DataFrame(
        {"sentiment": ["neutral", "negative", "neutral", "neutral"]}
        | {
            "post_id": ["p1", "p2", "p4", "p5"],
            "source_hops": [None, 2, None, 1],
            "weight": [None, 1, None, 3],
        }
    )
    splits = pd.DataFrame({"thread_id": ["p0", "p3"], "split": ["reference", "test"]})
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
