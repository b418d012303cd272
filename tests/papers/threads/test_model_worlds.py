"""One seeded draw of each simulated comparison of models. `./run.sh bench ledger` draws 100."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.thread_models import FALSE, TIED, TRUE, Truth, World

from undertone.papers.threads.analysis.metrics import PairedScorer, subsets
from undertone.papers.threads.analysis.model_claims import ModelClaims
from undertone.report.verdict import Control, decide
from undertone.stats.bootstrap import Bootstrap


def world(truth, seed=1):
    return World(truth, Bootstrap(np.random.default_rng(seed), draws=100))


def verdicts(truth, claims, seed=1):
    drawn = world(truth, seed)
    return {claim: decide(drawn.evidence(claim)[0])[0] for claim in claims}


def lead(drawn, scored, metric, subset):
    scorer = PairedScorer(scored[subsets(scored)[subset]], drawn.bootstrap)
    return (scorer.score("c3t", metric) - scorer.score("no_invariance", metric)).estimate.value


def test_every_claim_holds_where_it_is_true():
    # Three of them hold in nine draws of ten, so not every seed would do.
    assert verdicts(*TRUE, seed=0) == dict.fromkeys(TRUE[1], "holds")


@pytest.mark.parametrize("name", FALSE)
def test_no_claim_holds_where_it_is_false(name):
    # Where the models are tied every control passes, and the statistics must do the work.
    blocked = set() if FALSE[name][0] == TIED else {"unmeasurable"}
    assert set(verdicts(*FALSE[name]).values()) <= {"fails", "inconclusive"} | blocked


def test_every_claim_has_a_world_in_which_it_is_false():
    assert {claim for _, claims in FALSE.values() for claim in claims} == set(TRUE[1])


@pytest.mark.parametrize(
    ("name", "metric", "subset"),
    [
        ("a labeller that reads only the post, which C3T imitates", "sentiment_f1", "all"),
        ("labels that copy the features, which C3T reproduces", "sentiment_f1", "all"),
        ("random sources, which C3T learns best", "top1", "deep"),
    ],
)
def test_these_worlds_would_fool_a_score_against_the_labeller(name, metric, subset):
    drawn = world(FALSE[name][0])
    assert lead(drawn, drawn.scored("T7"), metric, subset) > 0.01


def test_without_its_weights_the_reference_set_would_favour_a_model_that_avoids_the_parent():
    drawn = world(FALSE["a C3T that gains only where the reference set oversamples"][0])
    scored = drawn.scored("T7")
    weighted, unweighted = (
        lead(drawn, scored.assign(weight=weights), "reference_top1", "reference_deep")
        for weights in (scored.weight, scored.weight * 0 + 1)
    )
    assert unweighted > weighted + 0.01


def test_under_the_light_labeller_a_lead_can_hold_and_only_context_can_fail():
    strong = Truth(c3t=Truth.c3t._replace(reads=0.7), labeller="post", context_gain=0.25)
    expected = {"T1": "holds", "T3": "unmeasurable", "T4": "holds", "T7": "holds"}
    assert verdicts(strong, expected) == expected
    weak = replace(strong, c3t=Truth.c3t._replace(reads=0.2), context_gain=-0.2)
    assert verdicts(weak, expected) == dict.fromkeys(expected, "unmeasurable") | {"T4": "fails"}


def test_the_ablation_of_an_inactive_term_cannot_fail():
    drawn = world(Truth(c3t=Truth.c3t._replace(reads=0.2)))
    scored = drawn.scored("T7")
    same = scored[scored.model == "no_invariance"].assign(model="no_counterfactual")
    quality = pd.DataFrame({"task": ["sentiment", "source"], "result": Control.PASSED})
    quality = quality.assign(labeller="llm", against="the truth")
    rows = ModelClaims(pd.concat([scored, same]), quality, [], drawn.bootstrap).about("T7")
    found = [decide(row)[0] for row in rows if row.subject.startswith("Sentiment")]
    assert found == ["unmeasurable", "fails"]


def test_a_null_under_the_light_labeller_is_not_blamed_on_a_control_that_passed():
    weak = Truth(c3t=Truth.c3t._replace(reads=0.2), labeller="post")
    assert decide(world(weak).evidence("T1")[0])[1].startswith("The light labeller reads each post")


def test_after_training_on_failed_sources_only_a_lead_over_the_parent_is_a_verdict():
    strong = Truth(sources_pass=False, subject="Source")
    expected = {"T2": "holds", "T5": "unmeasurable", "T6": "holds", "T7": "unmeasurable"}
    assert verdicts(strong, expected) == expected
    weak = replace(strong, c3t=Truth.c3t._replace(keeps=0.5))
    assert set(verdicts(weak, expected).values()) == {"unmeasurable"}
    assert set(verdicts(replace(weak, sources_pass=True), expected).values()) == {"fails"}
