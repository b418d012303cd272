"""The answers about a vector, in simulated worlds whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from undertone.report.answers import answers_table
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.tuning.comparisons import compare
from undertone.steering.tuning.questions import Findings
from undertone.steering.tuning.search import summarise
from undertone.steering.tuning.settings import Stage
from undertone.steering.tuning.tables import CHOICES, ENCODING, SCORES, WHOLE, Condition

NO_CHOICES = pd.DataFrame(columns=list(CHOICES.columns))


def controls(**results):
    rows = [
        (
            score,
            kind,
            "judge",
            "these texts",
            0.7,
            0.6,
            0.8,
            results.get(f"{score}_{kind}", "passed"),
        )
        for score in SCORES
        for kind in ("coarse", "fine")
    ]
    names = ["score", "control", "instrument", "compares", "value", "ci_low", "ci_high", "result"]
    return pd.DataFrame(rows, columns=names)


def world(rng, gain=0.0, by_texts=0.0, random=0.0, prompt=0.0, cost=0.0, broken=False, n=48):
    """`by_texts` is the spread of a vector's gain over draws of its training texts."""
    base, everyone = rng.uniform(0.3, 0.5, n), np.arange(n)

    def rows(condition, shift, draw=None, prompts=everyone, loss=0.0):
        noise = rng.normal(0, 0.06, (3, len(prompts)))
        scores = {"concept": base[prompts] + shift, "fluency": 0.9 - loss, "relevance": 0.5}
        columns = {name: mean + noise[k] for k, (name, mean) in enumerate(scores.items())}
        is_broken = broken and condition in (Condition.VECTOR, Condition.REFIT)
        about = {"condition": condition.value, "draw": draw, "text": "x", "degenerate": is_broken}
        return pd.DataFrame({"prompt_id": prompts, **about, **columns})

    own = gain + rng.normal(0, by_texts)
    parts = [rows(Condition.UNSTEERED, 0), rows(Condition.VECTOR, own, WHOLE, loss=cost)]
    parts += [rows(Condition.PROMPT, prompt), rows(Condition.BOTH, prompt + own, WHOLE)]
    parts += [rows(Condition.REFIT, own + rng.normal(0, by_texts), f"refit {k}") for k in range(5)]
    parts += [
        rows(Condition.RANDOM, rng.normal(random, 0.05), f"random {k}", everyone[k // 2 :: 8])
        for k in range(16)
    ]
    return pd.concat(parts, ignore_index=True)


def answers(rng, scored, checked=None, sound=True):
    search = pd.DataFrame({"recommended": [True], "sound": sound, "method": "pca"})
    comparisons = compare(scored, NO_CHOICES, Bootstrap(rng, 200))
    encoding = pd.DataFrame(columns=list(ENCODING.columns))
    checked = controls() if checked is None else checked
    findings = Findings("tact", "model", "pairs", encoding, search, comparisons, checked)
    return answers_table("empathy", findings.questions()).set_index("question_id")


def share(rng, question, answer, draws=10, **truth):
    return np.mean(
        [answers(rng, world(rng, **truth)).answer[question] == answer for _ in range(draws)]
    )


@pytest.mark.parametrize(
    "truth",
    [
        {},
        {"by_texts": 0.1},  # as under shuffled labels: each fit moves the score, either way
        {"gain": 0.15, "random": 0.15},
        {"gain": 0.3, "broken": True},
    ],
    ids=str,
)
def test_steering_seldom_works_where_it_does_not(rng, truth):
    assert share(rng, "steering_works", "yes", **truth) <= 0.1


@pytest.mark.parametrize("question", ["beats_prompting", "adds_to_prompting"])
@pytest.mark.parametrize("truth", [{"gain": 0.15, "random": 0.15}, {"prompt": -0.1}], ids=str)
def test_a_vector_that_does_not_work_does_not_beat_a_prompt(rng, question, truth):
    assert share(rng, question, "yes", draws=4, **truth) == 0


@pytest.mark.parametrize(
    ("question", "answer", "truth"),
    [
        ("steering_works", "yes", {"gain": 0.15, "by_texts": 0.02}),
        ("beats_prompting", "yes", {"gain": 0.15, "prompt": 0.05}),
        ("beats_prompting", "no", {"gain": 0.1, "prompt": 0.15}),
        ("costs_fluency", "yes", {"cost": 0.1}),
        ("costs_fluency", "no", {"cost": -0.01}),
    ],
    ids=str,
)
def test_what_is_so_is_found(rng, question, answer, truth):
    assert share(rng, question, answer, draws=4, **truth) >= 0.75


def test_no_answer_rests_on_a_failed_judge_on_damaged_replies_or_on_few_prompts(rng):
    works = world(rng, gain=0.3)
    found = {
        "did not show that it can tell": answers(rng, works, controls(concept_coarse="failed")),
        "damaged the replies": answers(rng, works, sound=False),
        "needs 10 test prompts": answers(rng, world(rng, gain=0.3, n=9)),
    }
    for said, table in found.items():
        assert table.answer["steering_works"] == "cannot tell"
        assert said in table.reason["steering_works"]


def test_no_needs_a_judge_that_has_seen_a_small_difference(rng):
    without_pairs = controls(concept_fine="not run")
    blind = answers(rng, world(rng, gain=-0.05, prompt=-0.05), without_pairs)
    assert (blind.answer["steering_works"], "Give pairs" in blind.reason["steering_works"]) == (
        "cannot tell",
        True,
    )
    seeing = answers(rng, world(rng, gain=-0.05, prompt=0.1), without_pairs)
    assert seeing.answer["steering_works"] == "no"


def test_more_prompts_alone_are_not_said_to_settle_what_the_training_texts_leave_open(rng):
    reason = answers(rng, world(rng, gain=0.1, by_texts=0.3)).reason["steering_works"]
    assert reason.endswith("with more training texts and random directions too.")


def test_the_wrong_way_and_missing_scores_are_counted(rng):
    scored = world(rng, gain=1, n=20)
    rows = scored.index[scored.condition == Condition.VECTOR]
    scored.loc[rows[:4], "concept"], scored.loc[rows[4:8], "concept"] = 0, np.nan
    first = compare(scored, NO_CHOICES, Bootstrap(rng, 50)).iloc[0]
    assert (first.n, first.missing, first.share_lower) == (16, 4, 0.25)
    assert "25% of the test prompts the wrong way" in answers(rng, scored).reason["steering_works"]


@pytest.mark.parametrize(
    ("checked", "max_loss", "alpha"),
    [({}, 0.25, 2), ({"fluency_coarse": "failed"}, 0.25, 3), ({}, 0.01, 1)],
)
def test_the_strength_that_gains_most_while_sound_is_recommended(
    bootstrap, checked, max_loss, alpha
):
    # The damaged replies have lost 0.4, so that a loss of 0.12 is three tenths of the way.
    rows = [
        (Condition.UNSTEERED, None, None, 0.2, 0.9, 0.5, False),
        (Condition.SHUFFLED, None, None, None, 0.5, 0.5, False),
        (Condition.MISPLACED, None, None, None, 0.9, 0.1, False),
        (Condition.VECTOR, "a", 1, 0.3, 0.88, 0.5, False),
        (Condition.VECTOR, "a", 2, 0.4, 0.82, 0.5, False),
        (Condition.VECTOR, "a", 3, 0.5, 0.78, 0.5, False),
        (Condition.VECTOR, "a", 4, 0.6, 0.9, 0.3, False),
        (Condition.VECTOR, "a", 5, 0.9, 0.9, 0.5, True),
    ]
    scored = pd.DataFrame(rows, columns=["condition", "candidate", "alpha", *SCORES, "degenerate"])
    scored = scored.merge(pd.DataFrame({"prompt_id": range(3), "text": "x"}), "cross")
    directions = pd.DataFrame(
        {"candidate": ["a"], "draw": WHOLE, "read_as": "reply", "method": "pca", "layer": 1}
    )
    given = directions, scored, NO_CHOICES, controls(**checked), max_loss, bootstrap
    search = summarise(Stage.VALIDATION, *given)
    assert search.alpha[search.recommended].item() == alpha
    assert search.value.tolist() == pytest.approx([0.1, 0.2, 0.3, 0.4, 0])
