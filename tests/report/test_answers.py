import numpy as np
import pytest
from scipy import stats

from undertone.report.answers import Question, answers_table, as_trial, n_needed
from undertone.report.tables import ANSWERS
from undertone.report.verdict import Control, Evidence

WORDS = {"finding": "Found.", "coarse_remedy": "Coarse.", "fine_remedy": "Fine."}


@pytest.mark.parametrize(
    ("interval", "controls", "answer", "reason"),
    [
        ((0.3, 0.1, 0.5), {}, "yes", "Found."),
        ((0.0, -0.1, 0.05), {}, "no", "Found."),
        ((0.2, -0.2, 0.6), {}, "cannot tell", "Found. This run has 40 prompts. About 330 would"),
        ((0.3, 0.1, 0.5), {"coarse": Control.FAILED}, "cannot tell", "Found. Coarse."),
        ((0.0, -0.1, 0.05), {"fine": Control.NOT_RUN}, "cannot tell", "Found. Fine."),
        ((0.3, np.nan, np.nan), {}, "cannot tell", "Too few values"),
        ((0.3, 0.1, 0.5), {"invalid_reason": "Why."}, "cannot tell", "Found. Why."),
    ],
)
def test_each_verdict_becomes_an_answer_with_its_reason(interval, controls, answer, reason):
    evidence = Evidence("works", "model", *interval, 0, 0.1, **controls)
    table = answers_table("study", [Question("Does it?", evidence, 40, "prompts", **WORDS)])
    (row,) = ANSWERS.to_arrow(table).to_pylist()
    assert (row["answer"], row["reason"][: len(reason)]) == (answer, reason)
    assert (row["n_needed"] is not None) == ("About" in reason)


@pytest.mark.parametrize(("value", "room"), [(0.08, 0.08), (0.01, 0.09), (-0.1, 0.2)])
def test_the_data_that_is_needed_gives_a_power_of_80_percent(value, room):
    reach = 1.96 / np.sqrt(50)  # of 50 values whose standard deviation is 1
    needed = n_needed(Evidence("a", "b", value, value - reach, value + reach, 0, 0.1), 50)
    assert 0.8 <= stats.norm.cdf(room * np.sqrt(needed) - 1.96) < 0.84


def test_a_trial_says_its_next_step_once_and_gives_no_advice_on_size():
    evidence = Evidence("works", "model", 0.2, -0.2, 0.6, 0, 0.1, note="Noted.")
    asked = Question("Does it?", evidence, 4000, "prompts", "Found.", also_drawn=["texts"], most=50)
    table = answers_table("study", [asked, asked])
    tried = as_trial(table, "This was a trial: go on.")
    assert list(tried.reason) == [
        "This was a trial: go on. Found. Noted.",
        "This was a trial. Found. Noted.",
    ]
    assert tried.drop(columns="reason").equals(table.drop(columns="reason"))
