from dataclasses import replace

import pytest
from support.scripted import Scripted

from undertone.annotation.rating import Rating, Rubric, rate
from undertone.models.local.batching import sorted_batches
from undertone.status import Status

RUBRIC = Rubric(1, 7, scale="Rate {text}", yes_no="Is {text} so?")
ITEM = [{"text": "this"}]


@pytest.mark.parametrize(
    ("answer", "yes_means", "score"),
    [(0.25, "high", 2.5), (0.25, "low", 5.5), ("yes", "high", 7), ("yes", "low", 1)],
)
def test_yes_or_no_is_stretched_over_the_scale(answer, yes_means, score):
    rubric = replace(RUBRIC, yes_means=yes_means)
    assert rate(Scripted(lambda _: answer), rubric, ITEM) == [Rating(score, Status.OK)]


def test_a_capable_model_names_a_level_and_braces_stay_text():
    model = Scripted(lambda _: "7", rates_by="scale")
    assert rate(model, RUBRIC, [{"text": "{text} {0}"}]) == [Rating(7, Status.OK)]
    assert model.asked == ["Rate {text} {0}"]


@pytest.mark.parametrize("rates_by", ["scale", "yes_no"])
def test_an_unread_item_has_no_score(rates_by):
    assert rate(Scripted(lambda _: None, rates_by), RUBRIC, ITEM) == [Rating(None, Status.TOO_LONG)]


def test_batches_run_from_longest_to_shortest():
    assert list(sorted_batches({0: 2, 1: 9, 3: 5, 4: 7, 5: 1}, 2, "")) == [[1, 4], [3, 0], [5]]


def test_one_long_text_has_no_short_ones_padded_to_its_length():
    lengths = dict(enumerate([20, 2000, 250, 1100, 5, 600]))
    assert list(sorted_batches(lengths, 64, "")) == [[1, 3], [5], [2, 0, 4]]
