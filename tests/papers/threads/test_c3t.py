from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.forests import SETTINGS, new_model, random_forest, random_tables

from undertone.papers.threads.causal.counterfactuals import post_effects, tag_effects
from undertone.papers.threads.forest import build_forest

SEEDS = st.integers(0, 10_000).map(np.random.default_rng)


def hops_below(forest, post):
    """Each descendant's distance, by walking."""
    found = {}
    for row, parent in enumerate(forest.parent.tolist()):
        if parent == post or parent in found:
            found[row] = found.get(parent, 0) + 1
    return found


def forcing(forest, post, tag, value):
    tags = forest.tags.clone()
    tags[post, tag] = value
    return replace(forest, tags=tags)


@settings(max_examples=12)
@given(SEEDS, st.integers(0, 20))
def test_a_post_reaches_only_itself_and_its_descendants(rng, post):
    model, forest = new_model(), random_forest(rng)
    changed = forcing(forest, post, 0, 1 - forest.tags[post, 0])
    changed = replace(changed, text=forest.text.index_fill(0, torch.tensor(post), 0))
    moved = (model(changed).sentiment - model(forest).sentiment).abs().amax(dim=1) > 1e-7
    below = hops_below(forest, post)
    near = {row for row, hops in below.items() if hops <= model.window}
    assert {post, *near} <= set(moved.nonzero()[:, 0].tolist()) <= {post, *below}


@settings(max_examples=12)
@given(SEEDS)
def test_a_prediction_does_not_depend_on_the_batch_or_on_any_label(rng):
    model, forest = new_model(), random_forest(rng)
    whole = model(forest).sentiment
    for rows, batch in forest.batches(2, shuffle=True):
        blind = replace(batch, sentiment=None, shift=None, source=None)
        torch.testing.assert_close(model(blind).sentiment, whole[rows])


def test_forcing_a_posts_own_tag_is_one_addition(rng):
    model, forest = new_model(), random_forest(rng)
    z = model.represent(forest, forest.ancestors(model.window))
    for post, tag, value in [(0, 1, 1), (5, 2, 0), (5, 2, 1), (20, 7, 1)]:
        again = model(forcing(forest, post, tag, value)).sentiment.softmax(dim=1)
        torch.testing.assert_close(model.forced(z, forest.tags, value)[post, tag], again[post])


@pytest.mark.parametrize(
    ("k", "window", "layers"), [(1, 3, 2), (2, 3, 2), (5, 3, 2), (3, 1, 3), (2, 16, 1), (3, 2, 3)]
)
@pytest.mark.parametrize(("name", "others_only"), [("c3t", False), ("c3t_forecast", True)])
@torch.no_grad()
def test_effects_in_one_pass_equal_forcing_post_by_post(rng, name, others_only, k, window, layers):
    model, forest = new_model(name, window, layers=layers), random_forest(rng, threads=2, size=9)
    forest = replace(forest, speaker=forest.speaker % 3)
    model.r *= 20
    forest.tags[0, 3] = torch.nan
    expected = torch.full((k, *forest.tags.shape), torch.nan)
    for post, tag in (~forest.tags.isnan()).nonzero().tolist():
        on, off = (
            model(forcing(forest, post, tag, v)).sentiment.softmax(dim=1)[:, 0] for v in (1, 0)
        )
        for within in range(k):
            reached = [row for row, hops in hops_below(forest, post).items() if hops <= within + 1]
            if others_only:
                reached = [row for row in reached if forest.speaker[row] != forest.speaker[post]]
            expected[within, post, tag] = (on - off)[reached].mean()
    assert expected.nan_to_num().abs().max() > 1e-3
    torch.testing.assert_close(
        tag_effects(model, forest, k, others_only), expected, equal_nan=True, atol=1e-6, rtol=1e-3
    )


def test_a_batch_without_replies_has_no_effects(rng):
    forest = build_forest(*random_tables([None, None], rng))
    effects = tag_effects(new_model(), forest, 2)
    assert effects.shape == (2, *forest.tags.shape)
    assert effects.isnan().all()


def test_only_posts_with_a_reply_have_an_effect(rng):
    tables = random_tables([None, 0, 1, None], rng)
    effects = post_effects(new_model(), build_forest(*tables), tables[0], hops=2)
    assert (set(effects.post_id), len(effects), effects.effect.isna().sum()) == (
        {"p0", "p1"},
        36,
        0,
    )


@pytest.mark.parametrize("normaliser", ["sparsemax", "softmax"])
def test_all_six_losses_have_a_gradient(rng, normaliser):
    model = new_model(attribution=normaliser)
    terms = model.losses(random_forest(rng), SETTINGS.loss)
    assert set(terms) == {
        "sentiment",
        "shift",
        "attribution",
        "counterfactual",
        "sparsity",
        "invariance",
    }
    for term in terms.values():
        (gradient,) = torch.autograd.grad(term, model.r, retain_graph=True)
        assert 0 < gradient.abs().sum() < torch.inf


def test_a_batch_of_threads_without_replies_has_finite_losses(rng):
    terms = new_model().losses(build_forest(*random_tables([None, None], rng)), SETTINGS.loss)
    assert all(term.isfinite() for term in terms.values())
    assert terms["shift"] == terms["attribution"] == terms["sparsity"] == 0


@settings(max_examples=12)
@given(SEEDS, st.integers(0, 20), st.integers(0, 8))
def test_forcing_a_tag_moves_its_post_and_descendants_alone_and_to_its_own_value_nothing(
    rng, post, tag
):
    model, forest = new_model(), random_forest(rng)
    observed, before = forest.tags[post, tag], model(forest).sentiment
    assert torch.equal(model(forcing(forest, post, tag, observed)).sentiment, before)
    moved = (model(forcing(forest, post, tag, 1 - observed)).sentiment - before).abs().amax(dim=1)
    assert (
        {post} <= set((moved > 1e-7).nonzero()[:, 0].tolist()) <= {post, *hops_below(forest, post)}
    )


@torch.no_grad()
def test_the_batched_model_equals_the_equations_post_by_post(rng):
    model, forest = new_model(), random_forest(rng)

    def line(post):
        parent = int(forest.parent[post])
        return [] if parent < 0 else [parent, *line(parent)][: model.window]

    def state(post, layers, tagged):
        if not layers:
            u = forest.tags[post] @ model.r * tagged
            e, p = model.text(forest.text[post]), model.depth(forest.depth[post])
            return model.input(
                torch.cat([e, p, model.time(forest.delay[post]), forest.author[post], u])
            )
        layer, message = model.layers[layers - 1], torch.zeros(32)
        if above := [state(a, layers - 1, True) for a in line(post)]:
            query = layer.query(state(post, layers - 1, False))
            weights = torch.stack([query @ layer.key(h) / 4 for h in above]).softmax(dim=0)
            attended = sum(w * layer.value(h) for w, h in zip(weights, above, strict=True))
            message = torch.cat([layer.w_p(above[0]), attended])
        return layer.gru(message, state(post, layers - 1, tagged))

    z = [
        state(post, 2, False) + model.w_u(forest.tags[post] @ model.r)
        for post in range(len(forest))
    ]
    batched = model(forest)
    torch.testing.assert_close(batched.sentiment, model.out.sentiment(torch.stack(z)))
    scores = torch.stack([model.out.w_c(z[6]) @ model.out.w_a(z[a]) / 4 for a in line(6)])
    torch.testing.assert_close(batched.attribution[6, : len(scores)], scores)


@pytest.mark.parametrize("parents", [range(4999), [0] * 10_000], ids=["deep", "wide"])
def test_a_chain_5000_deep_and_a_post_with_10000_replies(parents, rng):
    tables = random_tables([None, *parents], rng)
    forest = build_forest(*tables)
    for name in ("c3t", "bigcn", "gacl", "tgat", "tgn"):
        total = sum(new_model(name, window=16).train().losses(forest, SETTINGS.loss).values())
        total.backward()
        assert total.isfinite()
    effects = post_effects(new_model(), forest, tables[0], hops=2)
    assert effects.effect.count() == len(set(parents)) * 9 * 2
