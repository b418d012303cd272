import numpy as np
import pytest

from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_refits


@pytest.mark.parametrize("by_texts", [0, 0.2, 1])
def test_an_interval_covers_the_mean_over_training_sets(rng, by_texts):
    covered, widths = [], []
    for _ in range(400):
        own = rng.normal(0, by_texts) + rng.normal(size=48)
        refits = rng.normal(size=(48, 1)) + rng.normal(0, by_texts, 5) + rng.normal(size=(48, 5))
        reach = 1.96 / np.sqrt(48)
        _, low, high = widen_for_refits(
            Estimate(*own.mean() + np.array([0, -reach, reach])), refits
        )
        covered.append(low < 0 < high)
        widths.append((high - low) / 2)
    assert np.mean(covered) >= 0.93
    assert np.median(widths) < 1.45 * 1.96 * np.hypot(by_texts, 1 / np.sqrt(48))


def test_too_few_refits_or_scores_add_nothing():
    estimate = Estimate(1, 0, 2)
    for scores in (np.empty((0, 0)), [[1], [2]], [[1, 5], [np.nan, 2]]):
        assert widen_for_refits(estimate, scores) == estimate
