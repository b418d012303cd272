"""A run measures whether the counterfactual term acts."""

import pandas as pd
import pytest
from support.forests import SETTINGS, new_model, random_forest

from undertone.papers.threads.analysis.model_claims import term_control
from undertone.papers.threads.causal.term import observed_deltas
from undertone.papers.threads.training import loss_for, train
from undertone.papers.threads.variants import VARIANTS


def test_the_term_makes_tags_matter_that_the_labels_ignore(rng):
    forest, rows = random_forest(rng, threads=150), []
    schedule = SETTINGS.training.model_copy(update={"learning_rate": 0.01, "max_epochs": 12})
    for name in ("c3t", "no_counterfactual"):
        model = new_model(name)
        train(model, forest, forest, loss_for(VARIANTS[name], SETTINGS.loss), schedule)
        rows.append({"model": name} | observed_deltas(model, forest, SETTINGS.loss.gamma))
    assert rows[0]["n"] == forest.tags.sum()
    assert term_control(pd.DataFrame(rows)) == "passed"


@pytest.mark.parametrize(
    ("full", "ablated", "result"),
    [(0.7, 0.3, "passed"), (0.4, 0.1, "failed"), (0.9, 0.8, "failed"), (0.7, None, "not run")],
)
def test_it_must_reach_far_enough_and_farther_than_without_it(full, ablated, result):
    table = pd.DataFrame({"model": ["c3t", "no_counterfactual"], "reached": [full, ablated]})
    assert term_control(table) == result
