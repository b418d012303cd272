import pandas as pd
import pytest

from undertone.steering.texts import read_concept


@pytest.mark.parametrize(
    "labels", [[0.01, 0.02, 0.03, 0.95, 0.97, 0.99], [1e-5, 2e-5, 3e-5, 8e-5, 9e-5, 1e-4]]
)
def test_a_classifiers_probabilities_are_levels(labels):
    texts = read_concept(pd.DataFrame({"text": list("abcdef"), "label": labels}))
    assert texts.high.tolist() == [False] * 3 + [True] * 3


def test_a_text_that_is_labelled_both_ways_is_left_out(caplog):
    texts = read_concept(pd.DataFrame({"text": list("aabbc"), "label": [1, 0, 1, 1, 0]}))
    assert dict(zip(texts.text, texts.high, strict=True)) == {"b": True, "c": False}
    assert "3 of 5 texts are left out" in caplog.text
