"""One seeded draw of each simulated study. `./run.sh bench ledger` draws a hundred."""

import numpy as np
import pytest
from benchmarks.ledger import verdicts
from benchmarks.worlds.stance import FALSE, TRUE, World

from undertone.stats.bootstrap import Bootstrap

# A control may block only these: elsewhere the statistics must do the work.
BLOCKED = {"raters who share only a detector of none", "smooth curves of different shapes"}


def decided(truth, claims):
    world = World(truth, Bootstrap(np.random.default_rng(0), draws=40))
    return {claim: verdicts(world, claim) for claim in claims}


def test_every_claim_holds_where_it_is_true():
    first = {claim: rows[0] for claim, rows in decided(*TRUE).items()}
    assert first == dict.fromkeys(TRUE[1], "holds")


@pytest.mark.parametrize("name", FALSE)
def test_no_claim_holds_where_it_is_false(name):
    expected = {"unmeasurable"} if name in BLOCKED else {"fails", "inconclusive"}
    assert {verdict for rows in decided(*FALSE[name]).values() for verdict in rows} <= expected


def test_every_claim_has_a_world_in_which_it_is_false():
    assert {claim for _, claims in FALSE.values() for claim in claims} == set(TRUE[1])
