import numpy as np
import pandas as pd
import pytest
from support.forests import SETTINGS, posts_from, random_parents

from undertone.inputs.posts.trees import ancestor_rows, parent_rows
from undertone.papers.threads.analysis.effect_claims import planted_control_results
from undertone.papers.threads.causal.effects import PostEffects, average_effects
from undertone.papers.threads.causal.observed import (
    ObservedEffects,
    is_negative,
    mood_elsewhere,
    timing,
)
from undertone.papers.threads.causal.planted import PlantedEffectCheck
from undertone.papers.threads.causal.simulator import PLANTED, SMALL, simulate
from undertone.questions.moves.measurements import earlier_mean, later_mean
from undertone.stats.bootstrap import Bootstrap, random_stream


def observed_effects(labelled, k, bootstrap, tags=("toxicity", "denial", "placebo"), names=None):
    return ObservedEffects(labelled, k, bootstrap).estimate(tags, names or ["plain", "aipw"])


def later_negativity(posts, k):
    return later_mean(posts, is_negative(posts), k)


def earlier_negativity(posts):
    return earlier_mean(posts, is_negative(posts))


@pytest.mark.e2e
def test_the_doubly_robust_estimate_covers_what_the_plain_difference_misses(rng, bootstrap):
    world = simulate(1500, 16, 2, False, rng)
    truth = world.effects.query("k == 2").groupby("tag").effect.mean()
    table = observed_effects(world.posts.merge(world.labels), 2, bootstrap).query(
        "subgroup == 'all'"
    )
    covers = table.tag.map(truth).between(table.ci_low, table.ci_high)
    covers = covers.set_axis(pd.MultiIndex.from_frame(table[["estimator", "tag"]]))
    assert covers["aipw"][["toxicity", "denial", "placebo"]].all()
    assert not covers["plain"][["toxicity", "denial"]].any()
    assert np.sign(truth[list(PLANTED)]).tolist() == np.sign(list(PLANTED.values())).tolist()
    assert truth[SMALL] == pytest.approx(0.05, abs=0.005)
    assert truth.drop([*PLANTED, SMALL]).eq(0).all()


def test_no_covariate_comes_from_the_post_or_its_branch(rng, bootstrap):
    world = simulate(5, 16, 2, False, rng)
    labelled = world.posts.merge(world.labels)
    post = labelled.index[labelled.post_id.isin(labelled.parent_id) & (labelled.depth == 2)][0]
    branch = (ancestor_rows(parent_rows(labelled), 16) == post).any(axis=1)
    branch[post] = True
    flipped = np.where(labelled.sentiment == "negative", "neutral", "negative")
    changed = labelled.assign(
        denial=labelled.denial ^ branch, sentiment=labelled.sentiment.mask(branch, flipped)
    )
    first, second = (
        ObservedEffects(rows, 2, bootstrap)._design("aipw").before for rows in (labelled, changed)
    )
    # The mood is taken from the event's mean, in which the branch has a small part.
    assert (first != second).loc[post].drop("thread_mood").sum() == 0
    assert (first != second).parent_denial[labelled.parent_id == labelled.post_id[post]].all()


def test_a_threads_mood_leaves_out_the_own_branch_and_the_negative_controls_posts(rng):
    posts = posts_from(random_parents(rng, 2, 25)).assign(event="one")
    negative = np.where(rng.random(50) < 0.1, np.nan, rng.random(50) < 0.4)
    deviations, ancestors = negative - np.nanmean(negative), ancestor_rows(parent_rows(posts), 25)
    expected = []
    for post in range(50):
        rest = (posts.thread_id == posts.thread_id[post]) & ~(ancestors == post).any(axis=1)
        rest &= ~posts.index.isin(range(post - 8, post + 1)) & ~np.isnan(negative)
        expected.append(deviations[rest].sum() / (rest.sum() + 10))
    rows = rng.permutation(50)
    found = mood_elsewhere(posts.iloc[rows].reset_index(drop=True), negative[rows], rows)
    np.testing.assert_allclose(found, np.array(expected)[rows], atol=1e-12)


def test_later_posts_do_not_make_a_post_early():
    posts = posts_from([None, *[0] * 39])
    assert timing(posts).tolist() == ["early"] * 10 + ["late"] * 30
    assert timing(posts.head(12)).equals(timing(posts).head(12))


def labelled_thread(authors):
    """A root with the replies 1, 2 and 5, and the chain 2, 3, 4. Posts 0, 1 and 4 are negative."""
    sentiment = ["negative", "negative", "neutral", "neutral", "negative", None]
    return posts_from([None, 0, 0, 2, 3, 0]).assign(author_id=authors, sentiment=sentiment)


def test_an_authors_own_later_replies_are_left_out_of_the_outcome():
    strangers, returning = (labelled_thread(a) for a in ([None] * 6, list("abcdce")))
    nan = np.nan
    np.testing.assert_allclose(later_negativity(strangers, 2), [1 / 3, nan, 0.5, 1, nan, nan])
    np.testing.assert_allclose(later_negativity(returning, 2), [1 / 3, nan, 0, 1, nan, nan])


def test_the_negative_control_has_earlier_posts_but_the_root_the_parent_and_the_authors_own():
    thread, expected = labelled_thread(list("abcdce")), [np.nan, np.nan, 1, 1, 1, 0.5]
    np.testing.assert_allclose(earlier_negativity(thread), expected)
    np.testing.assert_allclose(earlier_negativity(thread[::-1]), expected[::-1])
    assert np.isnan(
        earlier_negativity(thread.assign(time=thread.time.where(thread.depth < 0)))
    ).all()


def test_the_negative_control_fails_once_the_confounder_is_hidden(rng, bootstrap):
    world = simulate(600, 16, 2, False, rng)
    seen = world.posts.merge(world.labels)
    adjusted, confounded = (
        observed_effects(rows, 2, bootstrap, ["toxicity"], ["negative_control"]).iloc[0]
        for rows in (seen, seen.assign(followers=0))
    )
    assert adjusted.ci_low < 0 < adjusted.ci_high
    assert confounded.ci_low > 0


def test_the_overlap_says_who_was_trimmed(rng, bootstrap):
    world = simulate(400, 16, 2, False, rng)
    rows = world.posts.merge(world.labels).assign(verified=lambda posts: posts.index % 3 == 1)
    rows["claim"] = (rng.random(len(rows)) < 0.3) & ~rows.verified
    found = observed_effects(rows, 2, bootstrap, ["claim"], ["aipw"]).iloc[0]
    answered = rows[rows.post_id.isin(rows.parent_id)]
    assert found.n + found.trimmed == len(answered)
    assert found.clipped == pytest.approx(answered.verified.mean(), abs=0.03)
    assert found.kept_against_trimmed.startswith("author_verified 0.0")
    assert found.robustness >= found.robustness_of_interval == found.trimmed_tagged == 0


def test_too_few_threads_give_no_doubly_robust_estimate(rng, bootstrap):
    world = simulate(9, 16, 2, False, rng)
    table = ObservedEffects(world.posts.merge(world.labels), 2, bootstrap).table()
    assert table.query("estimator != 'plain'").ate.isna().all()
    assert {"timing=early", "timing=late", "hop=second"} < set(table.subgroup)


@pytest.mark.slow
def test_the_planted_effects_are_recovered_at_the_size_of_the_presets():
    """The workflow's own draw."""
    bootstrap = Bootstrap(random_stream(0, "threads_planted"), 2000)
    size, sections = SETTINGS.planted_threads, (SETTINGS.network, SETTINGS.loss)
    table = PlantedEffectCheck(size, 16, 2, *sections, bootstrap).table()
    rows = table.set_index(["world", "estimator", "tag"]).sort_index()
    kept, large = rows.value / rows.truth, list(PLANTED)
    assert kept["hidden", "c3t"][large].gt(0.7).all()
    assert kept["revealing", "c3t"][large].lt(0.5).all()
    assert kept["revealing", "c3t_forecast"][[*large, SMALL]].ge(0.7).all()
    assert rows.truth["revealing", "c3t_forecast", SMALL] == pytest.approx(0.05, abs=0.005)
    assert abs(rows.value["revealing", "c3t_forecast", "placebo"]) < 0.02
    top1 = rows.loc["hidden"].xs("source", level="tag").value
    assert top1["c3t"] > top1.drop("c3t").max() + 0.15
    for estimator in ("c3t_forecast", "aipw"):
        assert planted_control_results(table, estimator) == ("passed", "passed")


@pytest.mark.parametrize(
    ("changed", "results"),
    [
        ({}, ("passed", "passed")),
        ({"denial": -0.13}, ("passed", "failed")),
        ({SMALL: 0.034}, ("passed", "failed")),
        ({SMALL: 0.036, "placebo": 0.035}, ("passed", "failed")),
        ({"placebo": -0.042}, ("failed", "passed")),
        ({"denial": 0.1}, ("failed", "failed")),
    ],
)
def test_the_planted_controls_are_the_forecasts_own(changed, results):
    truth = dict.fromkeys(PLANTED, -0.2) | {SMALL: 0.05, "placebo": 0}
    rows = pd.DataFrame({"truth": truth, "value": truth | {"placebo": 0.01} | changed})
    rows = rows.reset_index(names="tag").assign(world="revealing", ci_low=lambda r: r.value - 0.005)
    table = pd.concat(
        [rows.assign(estimator="c3t", value=0), rows.assign(estimator="c3t_forecast")]
    )
    assert planted_control_results(table, "c3t_forecast") == results


def made_up(rng, **means):
    """Each tag's effect in two events, on 80 threads of three posts and with three seeds."""
    posts = posts_from([None if n % 3 == 0 else n - 1 for n in range(240)])
    posts = posts.assign(veracity=None, stance=None)
    effects = [
        posts.assign(
            estimator="c3t_forecast",
            tag=tag,
            seed=seed,
            k=2,
            effect=rng.normal(np.where(posts.event == "event0", *mean), 0.01),
        )
        for tag, mean in means.items()
        for seed in range(3)
    ]
    return pd.concat(effects), posts


def test_an_effect_must_pass_the_placebo_whichever_its_sign(rng, bootstrap):
    effects, posts = made_up(
        rng, denial=(-0.1, -0.1), evidence=(-0.02, -0.02), placebo=(0.03, 0.03)
    )
    at_k = PostEffects(effects, posts, bootstrap)
    beyond = [
        at_k.beyond_placebo(tag, -1, at_k.posts.split == "test") for tag in ("denial", "evidence")
    ]
    assert np.array(beyond) == pytest.approx(np.repeat([[0.07], [-0.01]], 3, axis=1), abs=0.006)


def test_the_forecast_is_averaged_in_each_event(rng, bootstrap):
    effects, posts = made_up(rng, question=(0.1, -0.1), sarcasm=(0.05, 0.05), placebo=(0, 0))
    table = (
        average_effects(effects, posts, bootstrap).query("tag == 'question'").set_index("subgroup")
    )
    assert table.ate[["all", "event=event0", "event=event1"]].tolist() == pytest.approx(
        [0, 0.1, -0.1], abs=0.005
    )
    assert table.n["timing=early"] == 240
