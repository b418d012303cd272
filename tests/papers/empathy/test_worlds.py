"""One seeded draw of each simulated study. `./run.sh bench ledger` draws a hundred."""

import numpy as np
import pytest
from benchmarks.worlds import empathy_design as size
from benchmarks.worlds.empathy import FALSE, TRUE, World
from support import PRESETS

from undertone.report.verdict import decide
from undertone.stats.bootstrap import Bootstrap
from undertone.workflow.settings import load_settings

# A control may block only these: the statistics must do the rest.
BLOCKED = {
    "a classifier that is inverted on its fine control": "inverted on its fine control",
    "a classifier that a stock apology fools": "fooled by a stock apology",
    "instruments that see no emotion": "",
    "a panel that answers at random": "coarse control failed",
}


def misjudged(truth, claims, is_right):
    """No verdict is right in every draw, so a claim that is wrong in one gets a second."""
    for seed in (0, 1):
        world = World(truth, Bootstrap(np.random.default_rng(seed), draws=200))
        claims = [claim for claim in claims if not is_right(*decide(world.evidence(claim)[0]))]
    return claims


def test_every_claim_holds_where_it_is_true():
    assert not misjudged(*TRUE, lambda verdict, _: verdict == "holds")


@pytest.mark.parametrize("name", FALSE)
def test_no_claim_holds_where_it_is_false(name):
    def is_right(verdict, reason):
        if name in BLOCKED:
            return verdict != "holds" and BLOCKED[name] in reason
        return verdict in {"fails", "inconclusive"} or "which a null needs" in reason

    assert not misjudged(*FALSE[name], is_right)


def test_every_claim_has_a_world_in_which_it_is_false():
    assert {claim for _, claims in FALSE.values() for claim in claims} == set(TRUE[1])


def test_the_worlds_have_the_size_of_the_preset_open():
    run = load_settings(PRESETS, {"preset": "open"}).empathy
    assert (run.prompts.emotional, run.prompts.neutral) == (size.EMOTIONAL, size.NEUTRAL)
    assert set(run.steering.alphas) == {0, *size.ALPHAS}
    matching = run.random_matched
    assert (matching.directions, matching.per_prompt) == (size.DIRECTIONS, size.PER_PROMPT)
    assert (2 * run.items_per_level, run.matched_pairs) == (size.ITEMS, size.MATCHED_PAIRS)
    assert (run.panel.raters, run.panel.steered_pairs) == (size.RATERS, size.STEERED_PAIRS)
