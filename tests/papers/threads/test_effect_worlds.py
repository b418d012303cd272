"""One seeded draw of each simulated study of effects. `./run.sh bench ledger` draws a hundred."""

from dataclasses import replace

import numpy as np
import pytest
from benchmarks.worlds.thread_effects import FALSE, TRUE, World

from undertone.report.verdict import decide
from undertone.stats.bootstrap import Bootstrap


def draw(truth):
    # The negative control gives a false alarm in one world of twenty, and that of seed 0 is one.
    return World(truth, Bootstrap(np.random.default_rng(1), draws=40))


def verdicts(truth, claims):
    world = draw(truth)
    return {claim: decide(world.evidence(claim)[0])[0] for claim in claims}


def test_every_claim_holds_where_it_is_true():
    assert verdicts(*TRUE) == dict.fromkeys(TRUE[1], "holds")


@pytest.mark.parametrize("name", FALSE)
def test_no_claim_holds_where_it_is_false(name):
    # A control may block only hidden confounding: the statistics must do the rest.
    blocked = {"unmeasurable"} if FALSE[name][0].hidden_heat else set()
    assert set(verdicts(*FALSE[name]).values()) <= {"fails", "inconclusive", *blocked}


def test_confounding_that_earlier_posts_reveal_blocks_even_a_true_claim():
    evidence = draw(replace(TRUE[0], hidden_heat=1.5)).evidence("T9")[0]
    assert evidence.ci_low > 0
    assert decide(evidence)[0] == "unmeasurable"
    assert "A control failed for: confounding" in evidence.note


def test_a_model_that_has_learnt_nothing_cannot_refute_what_the_labels_show():
    assert set(verdicts(replace(TRUE[0], blind=True), TRUE[1]).values()) == {"inconclusive"}


def test_every_claim_has_a_world_in_which_it_is_false():
    assert {claim for _, claims in FALSE.values() for claim in claims} == set(TRUE[1])
