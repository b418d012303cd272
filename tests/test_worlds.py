"""The simulated studies, taken together, test every claim of the ledger both ways."""

from benchmarks.ledger import STUDIES

from undertone.papers.empathy.study import STUDY as EMPATHY
from undertone.papers.stance.study import STUDY as STANCE
from undertone.papers.threads.study import STUDY as THREADS


def test_each_claim_has_a_true_world_and_a_false_one():
    claims = {claim.claim_id for study in (EMPATHY, STANCE, THREADS) for claim in study.claims}
    true = {claim for worlds in STUDIES for claim in worlds.TRUE[1]}
    false = {claim for worlds in STUDIES for _, some in worlds.FALSE.values() for claim in some}
    assert len(claims) == 35
    assert true == false == claims
