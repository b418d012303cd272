"""Training on trees in which toxicity makes the replies negative, and the text is noise."""

import numpy as np
import pandas as pd
import pytest
import torch
from support.forests import SETTINGS, new_model, random_parents, random_tables
from transformers import AutoConfig, AutoModel, AutoTokenizer

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.local.encoders import TokenEncoder
from undertone.models.local.training import ResumePoint
from undertone.papers.threads.causal.counterfactuals import post_effects
from undertone.papers.threads.embedding import tokenize_texts
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks.weights import load_model, save_model
from undertone.papers.threads.prediction import predict
from undertone.papers.threads.saved_model import check_compatible
from undertone.papers.threads.scheme import SENTIMENTS
from undertone.papers.threads.training import labels_for, loss_for, posts_to_learn, train
from undertone.papers.threads.training import new_model as build
from undertone.papers.threads.variants import VARIANTS
from undertone.stats.classification import macro_f1

SCHEDULE = SETTINGS.training.model_copy(update={"learning_rate": 0.02, "threads_per_batch": 8})
ONE_EPOCH = SCHEDULE.model_copy(update={"max_epochs": 1})
SMALL = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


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


def test_c3t_finds_the_planted_effect_that_text_cannot(rng):
    training, validation, test = (planted(rng) for _ in range(3))
    c3t, text = new_model("c3t"), new_model("text")
    train(c3t, training[2], validation[2], SETTINGS.loss, SCHEDULE)
    history = train(text, training[2], validation[2], SETTINGS.loss, SCHEDULE)
    assert f1(c3t, *test) > 0.9 > 0.6 > f1(text, *test)

    by_epoch = history.query("quantity == 'validation_f1'").set_index("epoch").value
    assert by_epoch.index[-1] == by_epoch.idxmax() + SCHEDULE.patience
    assert f1(text, *validation) == pytest.approx(by_epoch.max())

    effects = post_effects(c3t, test[2], test[0], hops=1).groupby("tag").effect.mean()
    assert effects.toxicity > 0.5 > 0.15 > effects.drop("toxicity").abs().max()


@pytest.mark.parametrize("name", VARIANTS)
def test_a_trained_model_reloads_to_the_same_predictions(name, rng, tmp_path):
    posts, _, forest = planted(rng)
    model = new_model(name)
    train(model, forest, forest, loss_for(VARIANTS[name], SETTINGS.loss), ONE_EPOCH)
    save_model(model, name, tmp_path / "weights.safetensors")
    again = predict(load_model(tmp_path / "weights.safetensors"), forest, posts.post_id)
    pd.testing.assert_frame_equal(again, predict(model, forest, posts.post_id))


@pytest.mark.parametrize(
    ("name", "reads", "further", "said"),
    [
        ("text", "e", 0, "not a C3T model"),
        ("c3t", "another", 0, "reads e, and this run makes another"),
        ("c3t", "e", 1, "Set threads.window to"),
    ],
)
def test_a_saved_model_that_does_not_fit_the_run_is_refused(name, reads, further, said, tmp_path):
    save_model(model := new_model(name), name, path := tmp_path / "weights.safetensors", "e")
    with pytest.raises(InputError, match=said):
        check_compatible(path, reads, model.window + further)


def test_training_without_any_sentiment_is_refused(rng):
    posts, labels, _ = planted(rng)
    with pytest.raises(InputError, match="cannot read them"):
        posts_to_learn(VARIANTS["c3t"], posts, labels.assign(sentiment=None))


@pytest.mark.parametrize("name", VARIANTS)
def test_leaving_out_unlabelled_posts_changes_no_labelled_posts_outputs(name, rng):
    posts, labels, vectors = random_tables(random_parents(rng, threads=12, size=8), rng)
    known = rng.random(len(posts)) < 0.12
    labels.loc[~known, ["sentiment", "shift", "source_hops"]] = None
    kept, model = posts_to_learn(VARIANTS[name], posts, labels), new_model(name)
    assert len(kept) < len(posts)

    def outputs(part):
        logits = model(model.prepare(build_forest(part, labels, vectors)))
        return logits.sentiment[part.post_id.isin(posts.post_id[known]).tolist()]

    torch.testing.assert_close(outputs(kept), outputs(posts))


def test_the_targets_replace_the_labellers_but_for_its_tags_and_for_the_forecast(rng):
    _, labels, _ = planted(rng)
    labels, targets = labels.assign(labeller="light"), labels.assign(sentiment="other", denial=None)
    found = labels_for(VARIANTS["c3t"], labels, "light", targets)
    assert set(found.sentiment) == {"other"}
    assert found.denial.equals(labels.denial)
    found = labels_for(VARIANTS["c3t_forecast"], labels, "light", targets)
    assert found.sentiment.equals(labels.sentiment)


@pytest.mark.parametrize(("name", "killed_after"), [("c3t", 1), ("c3t", 3), ("c3t_forecast", 1)])
def test_an_interrupted_run_resumes_to_the_very_same_model(name, killed_after, rng, tmp_path):
    _, _, forest = planted(rng)

    def run(seed, epochs, resume=None):
        model, schedule = new_model(name), SCHEDULE.model_copy(update={"max_epochs": epochs})
        torch.manual_seed(seed)
        return model, train(model, forest, forest, SETTINGS.loss, schedule, resume=resume)

    whole, expected = run(0, 3)
    run(0, killed_after, resume := ResumePoint(tmp_path / "resume.pt"))
    resumed, history = run(1, 3, resume)
    pd.testing.assert_frame_equal(history, expected)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


@pytest.mark.e2e
def test_a_tiny_deberta_is_fine_tuned_at_its_own_rate_and_reloaded(tiny, rng, tmp_path):
    config = AutoConfig.for_model("deberta", vocab_size=300, relative_attention=True, **SMALL)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny("gpt2").id).save_pretrained(tmp_path)
    encoder = TokenEncoder(Model(name="deberta", id=str(tmp_path)))
    posts, labels, _ = planted(rng)
    texts = (labels.sentiment + "!" * rng.integers(9)).set_axis(posts.post_id)
    forest = build_forest(posts, labels, tokenize_texts(encoder, texts, max_tokens=12))
    first = encoder.network.embeddings.word_embeddings.weight.clone()
    model = build(VARIANTS["c3t"], 12, 3, SETTINGS.network, encoder)
    train(model, forest, forest, SETTINGS.loss, ONE_EPOCH, encoder_rate=1e-5)
    moved = (encoder.network.embeddings.word_embeddings.weight - first).abs().max()
    assert 1e-5 < moved < 2e-4
    model.eval()
    torch.testing.assert_close(model.reader(forest.text)[:3], model.reader(forest.text[:3]))

    save_model(model, "c3t", tmp_path / "weights.safetensors")
    again = load_model(tmp_path / "weights.safetensors")
    assert predict(again, forest, posts.post_id).equals(predict(model, forest, posts.post_id))
    assert post_effects(again, forest, posts, hops=1).effect.notna().all()


def test_the_light_tags_ablation_swaps_the_tags_and_keeps_the_targets(rng):
    _, own, _ = planted(rng)
    light = own.assign(labeller="light", sentiment="neutral", denial=~own.denial)
    labels = labels_for(
        VARIANTS["light_tags"], pd.concat([own.assign(labeller="llm"), light]), "llm"
    )
    assert (labels.sentiment.equals(own.sentiment), labels.denial.equals(light.denial)) == (
        True,
        True,
    )


def test_the_predicted_source_is_an_ancestor_and_rank_one_means_right(rng):
    posts, _, forest = planted(rng)
    rows = predict(new_model(), forest, posts.post_id).merge(posts).query("depth > 0")
    parent_of = posts.set_index("post_id").parent_id
    grandparent = rows.parent_id.map(parent_of)
    within = [rows.parent_id, grandparent, grandparent.map(parent_of)]
    assert np.any([rows.source_id == ancestor for ancestor in within], axis=0).all()
    assert ((rows.source_rank == 1) == (rows.source_id == grandparent.fillna(rows.parent_id))).all()
