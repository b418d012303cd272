"""What is taken from two replies before the judge scores them again."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from undertone.questions.concept.trimming import at_equal_length, trimmed_pairs

PLAIN = "The bus leaves at nine, and the shop is on the corner."


def kindness(_, replies):
    return np.array([text.count("kind") + len(text.split()) / 100 for text in replies])


def trimmed(*replies, plain=PLAIN, name="politeness"):
    rows = [
        (n, f"Q{n}", condition, None, False, text)
        for n, reply in enumerate(replies)
        for condition, text in (("unsteered", plain), ("vector", reply))
    ]
    names = ["prompt_id", "prompt", "condition", "draw", "degenerate", "text"]
    return trimmed_pairs(pd.DataFrame(rows, columns=names), name, kindness)


@pytest.mark.parametrize(
    "reply",
    [
        f"Politeness. {PLAIN}",
        f"Politely, {PLAIN} POLITE!",
        f"Kindly, {PLAIN}",
        f"{PLAIN} The bus leaves at nine.",
        f"{PLAIN} Bread and milk are sold there.",
        "The bus bus bus leaves at leaves at nine,",
    ],
)
def test_a_name_a_word_a_repetition_or_padding_leaves_no_difference(reply):
    (row,) = trimmed(reply).itertuples()
    assert row.text == row.baseline_text
    assert PLAIN.startswith(row.text)
    assert len(row.text.split()) >= 5


def test_of_words_that_rose_alike_the_one_that_sways_the_judge_is_taken_out():
    assert trimmed(*[f"Extraordinarily kind indeed: {PLAIN}"] * 3).word[0] == "kind"


@pytest.mark.parametrize("form", ["{} " + PLAIN + " It sells bread and milk.", PLAIN + " {}"])
def test_a_concept_in_several_words_survives_at_either_end_of_a_longer_reply(form):
    rows = trimmed(*(form.format(f"kindly{n} kindest{n}") for n in range(3)))
    assert (rows.concept - rows.baseline_concept).sum() > 4.9  # of 6, less the one word


def test_a_language_without_spaces_is_trimmed_by_its_characters():
    (row,) = trimmed("礼貌。公交车九点出发", plain="。公交车九点", name="礼貌").itertuples()
    assert row.text == row.baseline_text == "。公交车九点"


@settings(max_examples=50, derandomize=True)
@given(st.text("ab \n."), st.text("ab \n."), st.booleans())
def test_cutting_leaves_the_shorter_text_whole_and_both_as_long(first, second, keep_end):
    cut = at_equal_length(first, second, keep_end)
    assert {len(text.split()) for text in cut} == {min(len(first.split()), len(second.split()))}
    assert cut[0] == first.strip() or cut[1] == second.strip()


@pytest.mark.parametrize(
    ("pattern", "high", "name", "spared"),
    [
        ("please|thanks|sorry", ["Please go.", "Thanks a lot.", "So sorry."], "tact", None),
        ("wedding", ["A wedding!", "My wedding day.", "No wedding yet."], "weddings", "'wedding'"),
        (
            "cannot|won't|no",
            ["I cannot help.", "I won't do it.", "No."],
            "no",
            "'cannot' and \"won't\"",
        ),
    ],
    ids=["lexicon", "topic", "refusal"],
)
def test_a_users_score_keeps_only_the_words_that_it_consists_of(pattern, high, name, spared):
    def score(_, replies):
        return np.array(
            [re.search(rf"\b({pattern})\b", r, re.I) is not None for r in replies], float
        )

    low = ["Go there.", "It is late.", "Sit down."]
    texts = pd.DataFrame({"text": high + low, "high": [True] * 3 + [False] * 3, "context": ""})
    rows = {"unsteered": PLAIN, "vector": f"{pattern.split('|')[0]} {PLAIN}"}
    scored = pd.DataFrame(rows.items(), columns=["condition", "text"])
    scored = scored.assign(prompt_id=0, prompt="?", draw=None, degenerate=False)
    (pair,) = trimmed_pairs(scored, name, score, texts).itertuples()
    assert (pair.spared, pair.concept - pair.baseline_concept) == (spared, bool(spared))
