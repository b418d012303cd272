import numpy as np
import pandas as pd
import pytest
from support.forests import SETTINGS, posts_from

from undertone.stats.bootstrap import Bootstrap
from undertone.threads.analysis.effect_claims import planted_control_results
from undertone.threads.causal.effects import PostEffects, average_effects
from undertone.threads.causal.observational import observed_effects, pre_treatment_covariates
from undertone.threads.causal.planted import PlantedEffectCheck
from undertone.threads.causal.simulator import PLANTED, simulate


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
    assert truth.drop(list(PLANTED)).eq(0).all()


def test_no_covariate_comes_from_the_post_or_after_it(rng):
    world = simulate(5, 16, 2, False, rng)
    labelled = world.posts.merge(world.labels)
    later = labelled.depth >= 2
    changed = labelled.assign(
        denial=labelled.denial ^ later, sentiment=labelled.sentiment.mask(later, "positive")
    )
    moved = (pre_treatment_covariates(labelled) != pre_treatment_covariates(changed)).any(axis=1)
    assert moved.tolist() == (labelled.depth > 2).tolist()


@pytest.mark.slow
def test_c3t_recovers_planted_signs_and_sources_from_trees_whose_text_hides_them(rng):
    table = PlantedEffectCheck(
        1000, 16, 2, SETTINGS.network, SETTINGS.loss, Bootstrap(rng, 200)
    ).table()
    hidden = table.query("world == 'hidden'").set_index(["estimator", "tag"])
    found = hidden.loc["c3t"]
    assert (found.value / found.truth)[list(PLANTED)].gt(0).all()
    assert abs(found.value["placebo"]) < found.truth[list(PLANTED)].abs().min() / 5
    top1 = hidden.xs("source", level="tag").value
    assert top1["c3t"] > top1.drop("c3t").max() + 0.15
    assert planted_control_results(table).coarse == "passed"


@pytest.mark.parametrize(
    ("hidden", "revealing", "results"),
    [
        ([-0.1, 0.01], [-0.15, 0], ("passed", "passed")),
        ([-0.1, 0.01], [-0.01, 0], ("passed", "failed")),
        ([-0.1, 0.05], [-0.15, 0], ("failed", "passed")),
        ([0.1, 0.01], [-0.15, 0], ("failed", "passed")),
    ],
)
def test_the_planted_controls(hidden, revealing, results):
    table = pd.DataFrame(
        {
            "world": np.repeat(["hidden", "revealing"], 3),
            "tag": ["denial", "placebo", "source"] * 2,
            "truth": [-0.2, 0, 1] * 2,
            "value": [*hidden, 1, *revealing, 1],
        }
    )
    assert planted_control_results(table.assign(estimator="c3t")) == results


def made_up(rng, **means):
    """Each tag's effect in two events, on 80 threads of three posts and with three seeds."""
    posts = posts_from([None if n % 3 == 0 else n - 1 for n in range(240)])
    posts = posts.assign(veracity=None, stance=None)
    effects = [
        posts.assign(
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


def test_a_spread_between_events_is_found_where_it_is_planted(rng, bootstrap):
    effects, posts = made_up(rng, question=(0.1, -0.1), sarcasm=(0.05, 0.05), placebo=(0, 0))
    at_k = PostEffects(effects, posts, bootstrap)
    assert at_k.spread("question").ci_low > 0.06
    assert at_k.spread("sarcasm").ci_low < 0 < at_k.spread("sarcasm").ci_high < 0.02
    table = (
        average_effects(effects, posts, bootstrap).query("tag == 'question'").set_index("subgroup")
    )
    assert table.ate[["all", "event=event0", "event=event1"]].tolist() == pytest.approx(
        [0, 0.1, -0.1], abs=0.005
    )
    assert table.n[["timing=early", "timing=late"]].tolist() == [80, 160]
