"""One seeded draw of each simulated comparison of models. `./run.sh bench ledger` draws 100."""

import numpy as np
import pandas as pd
import pytest
from benchmarks import ledger
from benchmarks.worlds.thread_models import FALSE, TIED, TRUE, Truth, World

from undertone.papers.threads.analysis.metrics import PairedScorer, subsets
from undertone.papers.threads.analysis.model_claims import ModelClaims
from undertone.report.verdict import Control, decide
from undertone.stats.bootstrap import Bootstrap


def world(truth, seed=1):
    return World(truth, Bootstrap(np.random.default_rng(seed), draws=100))


def verdicts(truth, claims, seed=1):
    drawn = world(truth, seed)
    return {claim: set(ledger.verdicts(drawn, claim)) for claim in claims}


def lead(drawn, scored, metric, subset):
    scorer = PairedScorer(scored[subsets(scored)[subset]], drawn.bootstrap)
    return (scorer.score("c3t", metric) - scorer.score("no_invariance", metric)).estimate.value


def test_every_claim_holds_where_it_is_true():
    # A row holds in most draws, so not every seed would do.
    found = verdicts(*TRUE, seed=2).values()
    assert all("holds" in rows and "fails" not in rows for rows in found)


@pytest.mark.parametrize("name", FALSE)
def test_no_claim_holds_where_it_is_false(name):
    # Where the models are tied every control passes, and the statistics must do the work.
    blocked = set() if FALSE[name][0] == TIED else {"unmeasurable"}
    assert set().union(*verdicts(*FALSE[name]).values()) <= {"fails", "inconclusive"} | blocked


def test_every_claim_has_a_world_in_which_it_is_false():
    assert {claim for _, claims in FALSE.values() for claim in claims} == set(TRUE[1])


@pytest.mark.parametrize(("metric", "subset"), [("sentiment_f1", "all"), ("top1", "deep")])
def test_a_layer_of_noise_would_fool_the_scores_but_for_its_controls(metric, subset):
    drawn = world(FALSE["a layer of noise, which C3T learns best"][0])
    assert lead(drawn, drawn.scored("T7"), metric, subset) > 0.01


def test_without_its_weights_the_layer_would_favour_a_model_that_avoids_the_parent():
    drawn = world(FALSE["a C3T that gains only where the layer oversamples"][0])
    scored = drawn.scored("T7")
    weighted, unweighted = (
        lead(drawn, scored.assign(label_weight=weights), "top1", "deep")
        for weights in (scored.label_weight, 1.0)
    )
    assert unweighted > weighted + 0.01


@pytest.mark.parametrize(("term", "verdict"), [("passed", "fails"), ("failed", "unmeasurable")])
def test_the_ablation_of_the_counterfactual_term_can_fail_only_if_the_term_acts(term, verdict):
    drawn = world(Truth(c3t=Truth.c3t._replace(reads=0.2)))
    quality = pd.DataFrame({"task": ["sentiment", "source"], "result": Control.PASSED})
    quality = quality.assign(labeller="layer", against="the truth")
    rows = ModelClaims(drawn.scored("T7"), quality, [], drawn.bootstrap, Control(term)).about("T7")
    found = [decide(row)[0] for row in rows if row.subject.startswith("Sentiment")]
    assert found == [verdict, "fails", "fails"]
