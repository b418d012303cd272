"""The answers about a vector, in simulated worlds whose truth is known."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.concept import LONGER, NAME, REPEATS, WORD, Truth, simulate
from scipy.special import expit

from undertone.questions.concept.answers import Findings
from undertone.questions.concept.candidates import WHOLE
from undertone.questions.concept.comparisons import adjusted_gain, compare
from undertone.questions.concept.costs import scales
from undertone.questions.concept.encoding import ENCODING
from undertone.questions.concept.rounds import CHOICES
from undertone.questions.concept.scores import FLUENCY, MISPLACED, SHUFFLED
from undertone.questions.concept.search import SEARCH, summarise
from undertone.questions.concept.settings import Concept, Condition, Round
from undertone.report.answers import answers_table
from undertone.stats.bootstrap import Bootstrap

SCORES = ("concept", "fluency", "relevance")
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


def compared(scored, bootstrap):
    """Trimming changes nothing in these replies."""
    columns = {"condition": "baseline", "concept": "baseline_concept"}
    others = scored[["prompt_id", "draw", *columns]].rename(columns=columns)
    pairs = scored.drop(columns="draw").merge(others, on="prompt_id")
    return compare(scored, pairs, NO_CHOICES, bootstrap)


def answers(rng, scored, checked=None, sound=True):
    search = pd.DataFrame({"recommended": [True], "sound": sound, "method": "pca"})
    search = search.reindex(columns=list(SEARCH.columns))
    comparisons = compared(scored, Bootstrap(rng, 200))
    encoding = pd.DataFrame(columns=list(ENCODING.columns))
    checked = controls() if checked is None else checked
    findings = Findings(
        Concept("tact"), "model", "pairs", encoding, search, comparisons, checked, {}
    )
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
    first = compared(scored, Bootstrap(rng, 50)).iloc[0]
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
        (SHUFFLED.name, None, None, None, 0.5, 0.5, False),
        (MISPLACED.name, None, None, None, 0.9, 0.1, False),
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
    scored["prompt"] = "?"
    given = directions, scored, NO_CHOICES, scales(scored, controls(**checked)), max_loss, bootstrap
    search = summarise(Round.VALIDATION, *given)
    assert search.alpha[search.recommended].item() == alpha
    assert search.value.tolist() == pytest.approx([0.1, 0.2, 0.3, 0.4, 0])


def simulated(truth):
    return simulate(truth, 0).answers.set_index("question_id")


@pytest.mark.parametrize(
    "truth", [LONGER, REPEATS, NAME, WORD], ids=["long", "again", "name", "word"]
)
def test_what_only_sways_the_judge_earns_no_yes_and_hides_no_real_gain(truth):
    result = simulate(replace(truth, prompt=0), 0)
    assert result.comparisons.ci_low[0] > 0.03  # the judge is swayed
    gains = result.answers.set_index("question_id").iloc[1:4]
    assert set(gains.answer) == {"cannot tell"}
    assert "length, repetition or one word alone" in gains.reason["steering_works"]
    assert simulated(replace(truth, gain=0.15)).answer["steering_works"] == "yes"


@pytest.mark.parametrize("how", [{"polite_words": 3}, {"at_end": True}], ids=str)
def test_a_concept_may_show_in_a_few_words_or_in_longer_replies(how):
    assert simulated(Truth(gain=0.15, **how)).answer["steering_works"] == "yes"


def test_a_sliver_of_a_large_gain_is_no_yes(rng):
    scored = world(rng, gain=0.3)
    comparisons = compared(scored, Bootstrap(rng, 50))
    is_trimmed = comparisons.score == "trimmed concept"
    search = pd.DataFrame({"recommended": [True], "sound": True}).reindex(columns=SEARCH.columns)
    for left, answer in {0.02: "cannot tell", 0.06: "yes"}.items():
        comparisons.loc[is_trimmed, ["value", "ci_low", "ci_high"]] = left, left - 0.01, left + 0.01
        given = pd.DataFrame(), search, comparisons, controls(), {}
        found = answers_table(
            "empathy", Findings(Concept("tact"), "model", "pairs", *given).questions()
        )
        assert found.answer[1] == answer


def test_an_answer_shows_the_trimmed_lead_that_kept_it_from_a_yes(rng):
    rows = compared(world(rng, gain=0.3), Bootstrap(rng, 50))
    is_lead = (rows.score == "trimmed concept") & (rows.baseline == Condition.RANDOM)
    rows.loc[is_lead, ["value", "ci_low", "ci_high"]] = 0.2, -0.02, 0.41
    search = pd.DataFrame({"recommended": [True], "sound": True}).reindex(columns=SEARCH.columns)
    given = pd.DataFrame(), search, rows, controls(), {}
    found = answers_table("empathy", Findings(Concept("tact"), "m", "pairs", *given).questions())
    assert found.answer[1] == "cannot tell"
    assert "it leads random directions by +0.20 (" in found.reason[1]


@pytest.mark.parametrize(
    ("question", "truth", "said"),
    [
        ("steering_works", Truth(0.2, blind=True, high_longer=20, per_length=0.008), "small one"),
        ("steering_works", Truth(0.3, random=-0.03, rejected=True), "raise `max_loss`"),
        ("steering_moves_answers", Truth(push=0, start=4), "little room"),
    ],
    ids=["blind judge", "refusal", "ceiling"],
)
def test_no_is_withheld_where_the_test_could_have_missed_a_gain(question, truth, said):
    row = simulated(truth).loc[question]
    assert row.answer == "cannot tell"
    assert said in row.reason


@pytest.mark.parametrize(
    ("second", "labels", "answer", "said"),
    [
        ([("reply", 0.0)], "passed", "no", "shuffled labels reach 0.20"),
        ([("reply", 0.0)], "failed", "cannot tell", "Check the labels"),
        ([("reply", 2.0)], "passed", "cannot tell", "length left in"),
        ([("option", 2.0)], "passed", "cannot tell", "options' own words"),
        ([], "passed", "cannot tell", "No second probe"),
    ],
)
def test_not_encoded_needs_a_second_probe_and_labels_that_differ(second, labels, answer, said):
    rows = [("", way, 200, d, d - 0.3, d + 0.3, 0.2) for way, d in [("message", 0.0), *second]]
    probes, unused = pd.DataFrame(rows, columns=list(ENCODING.columns)), [pd.DataFrame()] * 2
    findings = Findings(
        Concept("tact"), "m", "pairs", probes, *unused, controls(concept_coarse=labels), {}
    )
    (row,) = answers_table("empathy", [next(findings.questions())]).itertuples()
    assert row.answer == answer
    assert said in row.reason


def test_a_letter_or_a_guess_is_no_push_towards_the_matching_answer(rng):
    before, is_first = rng.normal(-1, 1, 40), np.arange(40) % 2 == 0
    habit = 0.3 * before + np.where(is_first, 2, -2)
    assert (expit(habit) - expit(before)).mean() > 0.1
    assert adjusted_gain(habit, before, is_first) == pytest.approx(0, abs=1e-9)
    pushed = (expit(before + 0.5) - expit(before)).mean()
    assert adjusted_gain(habit + 0.5, before, is_first) == pytest.approx(pushed)
    row = simulated(Truth(push=0, letter=1.6)).loc["steering_moves_answers"]
    assert row.answer != "yes"
    start, end = re.search(r"first option from (0\.\d+) to (0\.\d+)", row.reason).groups()
    assert float(end) - float(start) == pytest.approx(0.33, abs=0.05)  # 1.6 in log-odds, from −0.3


def test_each_finding_opens_with_its_sign_size_interval_and_start():
    for reason in simulated(Truth(gain=0.15, push=0.8, d=2)).reason:
        opening = reason.split(". ")[0]
        assert re.search(r"[+\N{MINUS SIGN}]\d\.\d+ \(\S+ to \S+\).*(from|is|reach) \d", opening)


def test_a_degenerate_reply_that_the_judge_cannot_read_counts_as_no_gain(rng):
    scored = world(rng, gain=1, n=20)
    rows = scored.index[scored.condition == Condition.VECTOR][:10]
    scored.loc[rows, ["concept", "degenerate"]] = np.nan, True
    found = compared(scored, Bootstrap(rng, 50)).groupby("score").first()
    for score in ("concept", "trimmed concept"):
        assert (found.n[score], found.value[score]) == (20, pytest.approx(0.5, abs=0.05))


@pytest.mark.parametrize("lacking", [{"question": ""}, {"controls": {}}])
def test_a_cost_without_its_question_or_controls_is_refused_at_once(lacking):
    with pytest.raises(ValueError, match="both controls"):
        replace(FLUENCY, **lacking)


def test_the_trimmed_lead_over_a_prompt_is_called_a_lead(rng):
    said = answers(rng, world(rng, gain=0.3, prompt=0.05)).reason
    assert "the vector's lead over the prompt is +0.2" in said["beats_prompting"]
    assert "the vector's gain" not in said["beats_prompting"]
    assert "the vector's gain" in said["steering_works"]
