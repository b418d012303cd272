"""What steering does to the words."""

import numpy as np
import pytest
from support.planted import disturbance, replies

from undertone.papers.empathy.analysis.evidence import rewriting
from undertone.papers.empathy.analysis.lexical import word_summary, word_tests
from undertone.papers.empathy.analysis.text_change import distances, text_change
from undertone.papers.empathy.conditions import by_condition
from undertone.report.verdict import decide


@pytest.fixture
def generations():
    """Resonance brings in "sorry" and drives out "plan". Nothing else changes a reply."""
    table = replies()
    moved = (table.direction == "resonance") & (table.alpha == 8)
    return table.assign(text=table.prompt_id + " the " + np.where(moved, "Sorry!", "plan"))


def bag_of_words(texts):
    vocabulary = sorted({word for text in texts for word in text.split()})
    return np.array([[word in text.split() for word in vocabulary] for text in texts]) / np.sqrt(3)


def test_a_rewritten_reply_is_further_off_than_a_random_directions(generations, bootstrap):
    generations.loc[(generations.prompt_id == "p0") & (generations.alpha == 0), "text"] = None
    measured = distances(generations, bag_of_words)[["generation_id", "distance"]]
    table = text_change(generations, measured, bootstrap)
    concept = table[table.contrast == "concept"]
    assert concept.value.tolist() == pytest.approx([1 / 3, 0])
    assert (concept.n.tolist(), concept.unrelated.tolist()) == (
        [29, 29],
        pytest.approx([1 / 3] * 2),
    )
    resonance, recognition = rewriting(table, by_condition(generations), disturbance(generations))
    assert (decide(resonance)[0], decide(recognition)[0]) == ("holds", "fails")


def test_planted_words_are_found_and_corrected_for_the_number_tested(generations):
    tests = word_tests(generations)
    sorry = tests[tests.word == "sorry"].iloc[0]
    assert (sorry.gained, sorry.lost, sorry.p) == (30, 0, pytest.approx(2 * 0.5**30))
    assert sorry.p_bonferroni / sorry.p == pytest.approx(4)  # p, the, plan, sorry
    resonance, recognition = word_summary(tests).itertuples()
    assert (resonance.commoner, resonance.rarer) == ("sorry", "plan")
    assert recognition.moved == resonance.moved_by_matched == 0


def test_a_word_that_matched_directions_bring_in_is_found_across_their_shares(generations):
    generations.loc[generations.kind == "random_matched", "text"] += " um"
    assert word_summary(word_tests(generations)).moved_by_matched.tolist() == [1, 1]
