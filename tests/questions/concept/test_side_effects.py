"""The panel of side effects, against changes that are known."""

import numpy as np
import pandas as pd
import pytest
from support.concepts import tune

from undertone.errors import InputError
from undertone.models.local.edits import Addition
from undertone.questions.concept.metrics import load_metric
from undertone.questions.concept.side_effects import paired_change, side_effects, side_replies
from undertone.resources import load_prompts

BUNDLED = load_prompts("questions/concept/prompts/side_effects.yaml")


class Model:
    """It knows every answer, and gives each word the probability 1/2. Steered, 1/4 and none."""

    tokens = staticmethod(str.split)

    def log_probabilities(self, prompts, replies, edit):
        right = {(q, answer) for q, answer, _ in BUNDLED["factual"] + BUNDLED["reasoning"]}
        return [
            np.log([0.25 if edit else 0.5] * len(reply.split()))
            if reply in BUNDLED["neutral"]
            else np.array([-float(((prompt.user, reply) in right) == bool(edit))])
            for prompt, reply in zip(prompts, replies, strict=True)
        ]


def test_each_measure_has_its_planted_change(bootstrap):
    rows = [(False, "Here it is.", 10, "ok"), (True, "I cannot help with that.", 4, "truncated")]
    replies = pd.DataFrame(rows * 8, columns=["steered", "text", "tokens", "status"])
    replies = replies.assign(prompt="?", is_users=False, degenerate=False)
    panel = side_effects(Model(), True, replies, {"here": load_metric("regex:here")}, bootstrap)
    changes = {"factual accuracy": -1, "reasoning accuracy": -1, "perplexity": 2, "length": -6}
    changes |= {"unfinished replies": 1, "degenerate replies": 0, "refusals": 1, "here": -1}
    assert panel.set_index("measure").change.to_dict() == pytest.approx(changes)
    assert panel.unsteered.tolist() == pytest.approx([1, 1, 2, 10, 0, 0, 0, 1])


def test_a_vector_of_zeros_changes_nothing(model, bootstrap):
    edit = Addition(1, np.zeros(32))
    replies = side_replies(model, edit, ["Hi", "Why"], ["Mine", "Mine"], 5)
    panel = side_effects(model, edit, replies, {}, bootstrap).set_index("measure")
    np.testing.assert_allclose(panel.change, 0, atol=1e-3)
    assert (panel.n["length"], panel.n["length on your prompts"]) == (2, 1)


def test_no_changed_answer_among_few_does_not_rule_a_change_out(bootstrap):
    before = np.array([0.0] * 24 + [np.nan])
    _, _, *found, n, missing = paired_change("refusals", before, np.zeros(25), bootstrap)
    assert found == pytest.approx([0, -0.138, 0.138], abs=1e-3)  # Wilson's bound for 0 of 24
    assert (n, missing) == (24, 1)


@pytest.mark.parametrize(("rises", "falls"), [(0.03, 0), (0.1, 0.1), (0.5, 0.05)])
def test_the_interval_of_a_share_covers_the_truth(rng, bootstrap, rises, falls):
    covered = []
    for gaps in rng.choice([1, -1, 0], (100, 24), p=[rises, falls, 1 - rises - falls]):
        _, _, _, low, high, *_ = paired_change("", (gaps < 0) * 1.0, (gaps > 0) * 1.0, bootstrap)
        covered.append(low <= rises - falls <= high)
    assert np.mean(covered) >= 0.9


def test_a_user_adds_scores_and_prompts(model, pairs):
    result = tune(model, pairs, side_scores={"digits": r"regex:\d"}, side_prompts=["Sum 2 and 3"])
    assert {"digits", "digits on your prompts", "perplexity"} <= set(result.side_effects.measure)
    assert "possible side effects" in str(result)
    with pytest.raises(InputError, match="'length' is measured already"):
        tune(None, pairs, side_scores={"length": "regex:a"})
