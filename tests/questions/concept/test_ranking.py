import pandas as pd
import pytest

from undertone.questions.concept.search import ranked


@pytest.mark.parametrize(
    ("inherent", "order"),
    [
        (None, ["strong", "enough", "weak", "broken"]),
        ("relevance", ["enough", "strong", "weak", "broken"]),
    ],
)
def test_an_inherent_cost_is_not_paid_for_a_gain_that_may_be_nothing(inherent, order):
    search = pd.DataFrame(
        [
            ("weak", 0.6, 0.8, 0.0, 0.2, True),
            ("enough", 0.94, 1.0, 0.05, 0.4, True),
            ("strong", 1.0, 1.0, 0.2, 1.0, True),
            ("broken", 1.0, 1.0, 0.3, 0.3, False),
        ],
        columns=["candidate", "value", "ci_high", "fluency_loss", "relevance_loss", "sound"],
    )
    assert list(ranked(search.assign(inherent=inherent, degenerate_rise=0.0)).candidate) == order
