"""One seeded draw of each simulated study. `./run.sh bench ledger` draws a hundred."""

import numpy as np
import pytest
from benchmarks.worlds.stance import FALSE, TRUE, World

from undertone.report.verdict import decide
from undertone.stats.bootstrap import Bootstrap


def verdicts(truth, claims):
    world = World(truth, Bootstrap(np.random.default_rng(0), draws=40))
    return {claim: decide(world.evidence(claim)[0])[0] for claim in claims}


def test_every_claim_holds_where_it_is_true():
    assert verdicts(*TRUE) == dict.fromkeys(TRUE[1], "holds")


@pytest.mark.parametrize("name", FALSE)
def test_no_claim_holds_where_it_is_false(name):
    # A control may block only the raters who see nothing: the statistics must do the rest.
    expected = (
        {"fails", "inconclusive"} if FALSE[name][0].raters_see_difficulty else {"unmeasurable"}
    )
    assert set(verdicts(*FALSE[name]).values()) <= expected


def test_every_claim_has_a_world_in_which_it_is_false():
    assert {claim for _, claims in FALSE.values() for claim in claims} == set(TRUE[1])
