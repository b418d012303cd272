"""Training on trees in which toxicity makes the replies negative, and the text is noise."""

import numpy as np
import pandas as pd
import pytest
from support.forests import SETTINGS, new_model, posts_from, random_parents, random_tables

from undertone.stats.classification import macro_f1
from undertone.threads.counterfactuals import post_effects
from undertone.threads.effects import average_effects
from undertone.threads.forest import build_forest
from undertone.threads.metrics import score_models
from undertone.threads.networks.weights import load_model, save_model
from undertone.threads.prediction import predict
from undertone.threads.scheme import SENTIMENTS
from undertone.threads.training import train

SCHEDULE = SETTINGS.training.model_copy(update={"learning_rate": 0.02, "threads_per_batch": 8})


def planted(rng):
    parents = random_parents(rng, threads=60, size=8)

    def sentiment(tags):
        provoked = [parent is not None and tags.toxicity[parent] for parent in parents]
        return np.where(provoked, "negative", np.where(tags.evidence, "positive", "neutral"))

    tables = random_tables(parents, rng, sentiment)
    return *tables[:2], build_forest(*tables)


def f1(model, posts, labels, forest):
    predicted = predict(model, forest, posts.post_id).set_index("post_id").sentiment[posts.post_id]
    return macro_f1(labels.sentiment, predicted, SENTIMENTS)


def test_c3t_finds_the_planted_effect_that_text_cannot(rng, bootstrap, tmp_path):
    training, validation, test = (planted(rng) for _ in range(3))
    c3t, text = new_model("c3t"), new_model("text")
    train(c3t, training[2], validation[2], SETTINGS.loss, SCHEDULE)
    history = train(text, training[2], validation[2], SETTINGS.loss, SCHEDULE)
    assert f1(c3t, *test) > 0.9 > 0.6 > f1(text, *test)

    by_epoch = history.query("quantity == 'validation_f1'").set_index("epoch").value
    assert by_epoch.index[-1] == by_epoch.idxmax() + SCHEDULE.patience
    assert f1(text, *validation) == pytest.approx(by_epoch.max())

    posts, _, forest = test
    effects = average_effects(post_effects(c3t, forest, posts, k=1).assign(seed=0), bootstrap)
    toxicity = effects.tag == "toxicity"
    assert (effects.ci_low[toxicity] > 0.5).all()
    assert (effects.ate[~toxicity].abs() < 0.15).all()

    save_model(c3t, "c3t", tmp_path / "weights.safetensors")
    again = predict(load_model(tmp_path / "weights.safetensors"), forest, posts.post_id)
    pd.testing.assert_frame_equal(again, predict(c3t, forest, posts.post_id))


def test_the_predicted_source_is_an_ancestor_and_rank_one_means_right(rng):
    posts, _, forest = planted(rng)
    rows = predict(new_model(), forest, posts.post_id).merge(posts).query("depth > 0")
    parent_of = posts.set_index("post_id").parent_id
    grandparent = rows.parent_id.map(parent_of)
    within = [rows.parent_id, grandparent, grandparent.map(parent_of)]
    assert np.any([rows.source_id == ancestor for ancestor in within], axis=0).all()
    assert ((rows.source_rank == 1) == (rows.source_id == grandparent.fillna(rows.parent_id))).all()


def test_scores_and_trivial_baselines_by_hand():
    posts = posts_from([None, 0, None, 2, 3, 4])
    splits = pd.DataFrame({"setting": "s", "thread_id": ["p0", "p2"], "split": ["train", "test"]})
    labels = posts[["post_id"]].assign(
        sentiment=["neutral"] * 4 + ["negative"] * 2,
        shift=[None, "same", None, "same", "down", "same"],
        source_hops=[None, 1, None, 1, 1, 3],
    )
    posts = pd.concat([posts, posts[5:].assign(post_id="unlabelled")], ignore_index=True)
    labels.loc[6, "post_id"] = "unlabelled"
    predictions = (
        labels[2:]
        .fillna({"sentiment": "neutral"})
        .assign(model="m", setting="s", seed=0, source_rank=[None, 1, 2, 2, None])
    )
    table = score_models(predictions, posts, labels, splits, window=16)
    value = table.set_index(["model", "subset", "metric"]).value
    assert value["m", "all", "sentiment_f1"] == value["m", "all", "shift_f1"] == 1
    assert (value["m", "all", "top1"], value["m", "deep", "top1"]) == (1 / 3, 0)
    assert value["majority", "all", "sentiment_f1"] == pytest.approx(1 / 3)
    assert value["always_parent", "deep", "mrr"] == pytest.approx((1 + 1 / 3) / 2)
    assert value["always_root", "deep", "mrr"] == pytest.approx((1 / 2 + 1) / 2)
    assert value["random", "deep", "top1"] == pytest.approx((1 / 2 + 1 / 3) / 2)
    assert value["random", "deep", "mrr"] == pytest.approx((3 / 4 + 11 / 18) / 2)
