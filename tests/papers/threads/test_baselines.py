"""What each model reads, and the mechanism that defines it."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.forests import SETTINGS, new_model, random_forest, random_parents, random_tables

from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.labelling.labels import shifts
from undertone.papers.threads.networks.graph import Convolution, supervised_contrast
from undertone.papers.threads.networks.temporal import earlier_siblings
from undertone.papers.threads.prediction import predict
from undertone.papers.threads.training import train

SEEDS = st.integers(0, 10_000).map(np.random.default_rng)
TREE = [None, 0, 0, 1, 1, 2, 4]  # post 4 has the elder sibling 3, the uncle 2 and the reply 6


def read_by(name, forest, post):
    """The posts whose text moves `post`'s sentiment."""
    text = forest.text.clone().requires_grad_()
    new_model(name)(replace(forest, text=text)).sentiment[post, 0].backward()
    return set(text.grad.abs().sum(dim=1).nonzero()[:, 0].tolist())


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("text", {4}),
        ("text_tags", {4}),
        ("c3t", {0, 1, 4}),
        ("c3t_forecast", {0, 1}),
        ("tgat", {0, 1, 3, 4}),
        ("gacl", {0, 1, 3, 4, 6}),
        ("bigcn", {0, 1, 2, 4, 6}),
    ],
)
def test_which_posts_a_model_reads(name, read, rng):
    assert read_by(name, build_forest(*random_tables(TREE, rng)), 4) == read


def test_tgn_remembers_what_an_author_wrote_and_was_told_in_other_branches(rng):
    posts, *rest = random_tables([None, 0, 0, 1, 0, 0, 0, 0, 0], rng)
    strangers = posts.assign(author_id=list("abcdefghi"))
    again = posts.assign(author_id=list("abcdefghd"))
    assert 3 not in read_by("tgn", build_forest(strangers, *rest), 8)
    assert 3 in read_by("tgn", build_forest(again, *rest), 8)


@pytest.mark.parametrize("name", ["c3t", "tgat", "tgn"])
@settings(max_examples=5)
@given(SEEDS, st.integers(1, 19))
def test_a_prediction_does_not_depend_on_later_posts(name, rng, kept):
    posts, *rest = random_tables(random_parents(rng, 1, 20), rng)
    whole, early = (new_model(name)(build_forest(p, *rest)) for p in (posts, posts.head(kept)))
    torch.testing.assert_close(early.sentiment, whole.sentiment[:kept])


@pytest.mark.parametrize("name", ["c3t", "c3t_forecast", "bigcn", "gacl", "tgat", "tgn"])
@settings(max_examples=5)
@given(SEEDS)
def test_a_prediction_does_not_depend_on_the_order_of_rows_or_the_batch(name, rng):
    posts, *rest = random_tables(random_parents(rng, 3, 9), rng)
    order, model = rng.permutation(len(posts)), new_model(name)
    whole = model(build_forest(posts, *rest)).sentiment[order]
    for rows, batch in build_forest(posts.iloc[order], *rest).batches(2):
        torch.testing.assert_close(model(batch).sentiment, whole[rows])


@pytest.mark.parametrize(
    ("name", "moves"), [("text", 0), ("text_tags", 1), ("no_tags", 0), ("c3t", 1)]
)
def test_which_models_see_the_tags(name, moves, rng):
    model, forest = new_model(name), random_forest(rng)
    first, second = (
        model(model.prepare(f)) for f in (forest, replace(forest, tags=1 - forest.tags))
    )
    assert torch.equal(first.sentiment, second.sentiment) != moves


def test_the_shift_baseline_subtracts_the_text_models_sentiments(rng):
    posts, *rest = random_tables(random_parents(rng, 3, 9), rng)
    forest, found = build_forest(posts, *rest), {}
    for name in ("text", "text_shift"):
        model, schedule = (
            new_model(name),
            SETTINGS.training.model_copy(update={"learning_rate": 0.05}),
        )
        train(model, forest, forest, SETTINGS.loss, schedule)
        found[name] = predict(model, forest, posts.post_id).set_index("post_id").loc[posts.post_id]
    sentiment = found["text"].sentiment
    expected = shifts(sentiment, posts.set_index("post_id").parent_id.map(sentiment))
    assert found["text_shift"].sentiment.equals(sentiment)
    assert found["text_shift"]["shift"].dropna().to_dict() == expected.dropna().to_dict()
    assert expected.nunique() == 3


@pytest.mark.parametrize("name", ["bigcn", "gacl"])
def test_a_posts_text_reaches_the_heads_past_the_convolutions(name, rng):
    model, forest = new_model(name), random_forest(rng)
    for layer in model.modules():
        if isinstance(layer, Convolution):
            layer.weight.data.zero_()
    assert len(model(forest).sentiment.unique(dim=0)) == len(forest)


def test_the_parent_only_ablation_names_the_parent(rng):
    assert not new_model("parent_only")(random_forest(rng)).attribution.argmax(dim=1).any()


def test_the_convolution_is_the_normalised_adjacency_matrix():
    layer, x = Convolution(3, 2), torch.randn(3, 3)
    adjacency = torch.tensor([[1.0, 1, 1], [1, 1, 0], [1, 0, 1]])
    scale = adjacency.sum(dim=1).rsqrt()
    expected = ((scale[:, None] * adjacency * scale) @ x @ layer.weight.T + layer.bias).relu()
    torch.testing.assert_close(
        layer.propagate(x, torch.tensor([[0, 0, 1, 2], [1, 2, 0, 0]])), expected
    )


def test_supervised_contrast_on_a_worked_value():
    z, labels = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]]), torch.tensor([0, 0, 1, 1])
    assert supervised_contrast(z, labels) == pytest.approx(np.log(1 + 2 * np.exp(-1 / 0.3)))


@pytest.mark.parametrize(("part", "change"), [("adversary", 1), ("join", -1)])
def test_a_step_of_gacls_adversary_raises_the_loss_that_its_encoder_lowers(part, change, rng):
    model, forest = new_model("gacl"), random_forest(rng)
    before = model.losses(forest, SETTINGS.loss)["contrastive"]
    before.backward()
    torch.optim.SGD(getattr(model, part).parameters(), lr=0.3).step()
    assert (model.losses(forest, SETTINGS.loss)["contrastive"] - before).sign() == change


def test_earlier_siblings_are_the_latest_first(rng):
    siblings = earlier_siblings(build_forest(*random_tables([None, 0, 1, 0, 0, None], rng)))
    assert siblings[:, :3].tolist() == [[-1] * 3] * 3 + [[1, -1, -1], [3, 1, -1], [-1] * 3]
