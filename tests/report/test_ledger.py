import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undertone.annotation.controls import control_auc
from undertone.report.ledger import Setup, is_decided, study_ledger
from undertone.report.study import Claim
from undertone.report.tables import evidence_table
from undertone.report.verdict import (
    Control,
    Evidence,
    Verdict,
    control_evidence,
    control_result,
    corrected,
    decide,
)
from undertone.stats.estimate import Estimate

CLAIMS = [
    Claim("X1", "It rises.", "the rise", "yes"),
    Claim("X2", "It lasts.", "time", "no", "a clock"),
]


def evidence(low, high, subject="m", **controls):
    return Evidence("X1", subject, (low + high) / 2, low, high, threshold=0, margin=1, **controls)


@pytest.mark.parametrize(
    ("low", "high", "controls", "verdict"),
    [
        (0.1, 0.2, {}, "holds"),
        (0.0, 0.9, {}, "fails"),
        (-3, -2, {}, "fails"),
        (-0.1, 1.0, {}, "inconclusive"),
        (math.nan, math.nan, {}, "not run"),
        (2, 3, {"coarse": Control.FAILED}, "unmeasurable"),
        (-0.1, 0.1, {"coarse": Control.FAILED}, "unmeasurable"),
        (2, 3, {"coarse": Control.NOT_RUN}, "not run"),
        (2, 3, {"coarse": Control.PASSED, "fine": Control.FAILED}, "holds"),
        (-0.1, 0.1, {"coarse": Control.PASSED, "fine": Control.FAILED}, "unmeasurable"),
        (-0.1, 0.1, {"coarse": Control.PASSED, "fine": Control.PASSED}, "fails"),
        (-0.1, 0.1, {"coarse": Control.PASSED, "fine": Control.NOT_RUN}, "not run"),
    ],
)
def test_verdicts(low, high, controls, verdict):
    assert decide(evidence(low, high, **controls))[0] == verdict


@pytest.mark.parametrize(
    ("auc", "result"),
    [((0.65, 0.51, 0.8), "passed"), ((0.64, 0.6, 0.7), "failed"), ((0.9, 0.5, 1), "failed")],
)
def test_a_control_needs_both_its_level_and_its_interval(auc, result):
    assert control_result(Estimate(*auc)) == result


@given(st.lists(st.integers(40, 80), min_size=3, max_size=3).map(sorted))
def test_a_claim_about_a_control_holds_exactly_when_it_passes(points):
    auc = Estimate(points[1] / 100, points[0] / 100, points[2] / 100)
    holds = decide(control_evidence("X1", "m", auc))[0] == Verdict.HOLDS
    assert holds == (control_result(auc) == Control.PASSED)


def test_a_control_on_a_handful_of_items_is_not_run(bootstrap):
    assert control_result(control_auc(range(44), np.arange(44) > 3, bootstrap)) == "not run"
    assert control_result(control_auc(range(44), np.arange(44) > 4, bootstrap)) == "passed"


def test_noise_seldom_passes_a_control(rng, bootstrap):
    trials = (control_auc(rng.random(50), np.arange(50) >= 10, bootstrap) for _ in range(100))
    assert sum(control_result(auc) == "passed" for auc in trials) <= 8


def test_five_comparisons_get_99_percent_intervals():
    rows = corrected([evidence(2.2 - 1.959964, 2.2 + 1.959964)] * 5)
    assert (rows[0].ci_low, rows[0].ci_high) == pytest.approx((2.2 - 2.575829, 2.2 + 2.575829))
    assert decide(rows[0])[0] == "inconclusive"
    assert rows[0].note.endswith("5 comparisons. Alone, this one would be 'holds'.")


def test_a_row_that_could_have_no_verdict_is_no_comparison():
    untested = evidence(1, 2, coarse=Control.FAILED), evidence(1, 2, invalid_reason="It is fooled.")
    rows = [evidence(0.01, 2), *untested, evidence(math.nan, math.nan)]
    assert all(after is before for after, before in zip(corrected(rows), rows, strict=True))


def test_a_corrected_auc_stays_at_most_one():
    rows = corrected([control_evidence("X1", "m", Estimate(0.97, 0.9, 1.0))] * 3)
    assert rows[0].ci_low < 0.9
    assert rows[0].ci_high == 1


def test_noise_holds_in_one_of_many_comparisons_no_more_often_than_in_one(rng):
    def any_holds(values):
        rows = corrected([evidence(value - 1.96, value + 1.96) for value in values])
        return any(decide(row)[0] == "holds" for row in rows)

    # Uncorrected, 14% of these claims would hold.
    assert 0.01 < np.mean([any_holds(values) for values in rng.normal(size=(1000, 6))]) < 0.04


def test_the_ledger_corrects_each_claim_for_its_own_rows():
    alone = replace(evidence(0.1, 2), claim_id="X2")
    rows = evidence_table([evidence(0.1, 2, "a"), evidence(-1, 2, "b"), alone])
    ledger = study_ledger("x", CLAIMS, rows, Setup(True, False, []))
    assert ledger.verdict.tolist() == ["inconclusive", "inconclusive", "holds"]
    assert is_decided(ledger).to_dict() == {"X1": False, "X2": True}


def test_every_claim_has_a_row_that_says_what_was_swapped_or_lacking():
    rows = evidence_table([evidence(1, 2, "a"), evidence(-1, 2, "b")])
    ledger = study_ledger("x", CLAIMS, rows, Setup(True, False, ["model: small in place of big"]))
    assert ledger.verdict.tolist() == ["holds", "inconclusive", "not run"]
    assert set(ledger.setup) == {"substituted"}
    assert ledger.reason[2] == "Needs a clock. Substituted: model: small in place of big."


def test_a_study_that_was_left_out_is_not_run():
    ledger = study_ledger("x", CLAIMS, None, Setup(False, False, []))
    assert ledger.reason.str.contains("not among").all()
    assert (set(ledger.verdict), set(ledger.setup)) == ({"not run"}, {"reconstructed"})
