import re

import pandas as pd
import pytest
from support.planted import PROMPTS, reads, replies
from support.scripted import Scripted

from undertone.papers.empathy.instruments import (
    fully_scored,
    judge,
    replies_to_score,
    sample_replies,
    score,
)


def test_the_judge_is_blind_rates_a_text_once_and_gives_an_absent_reply_null():
    generations, model = replies().assign(text="Oh dear."), Scripted(lambda _: 0.5)
    generations.loc[[0, 5], "text"] = [None, ""]
    scores = score(judge(model, 0), "j", replies_to_score(generations, PROMPTS))
    assert len(model.asked) == 2
    assert not any(re.search("steer|resonance|alpha|random", prompt) for prompt in model.asked)
    assert scores.status[scores.score.isna()].tolist() == ["no_text"] * 4
    assert set(scores.score.dropna()) == {4}


@pytest.mark.parametrize("rates_by", ["scale", "yes_no"])
def test_the_second_judge_has_another_wording_and_the_third_the_first(rates_by):
    model = Scripted(lambda _: "4" if rates_by == "scale" else 0.5, rates_by)
    for position in range(3):
        score(judge(model, position), "j", replies_to_score(replies()[:1], PROMPTS))
    assert len(set(model.asked)) == 4
    assert model.asked[:2] == model.asked[4:]


def test_a_later_judge_sees_all_unsteered_replies_and_gives_no_effects(rng):
    generations = pd.concat([replies(), replies().assign(model="n")], ignore_index=True)
    generations["generation_id"] = generations.index
    shown = sample_replies(generations, 50, rng)
    assert shown.model.value_counts().tolist() == [50, 50]
    assert (shown.intervention == "none").sum() == 2 * len(PROMPTS)
    assert shown.direction.nunique() > 3
    scores = pd.concat(
        score(judge(Scripted(reads), 0), name, replies_to_score(rows, PROMPTS))
        for name, rows in {"all": generations, "some": shown}.items()
    )
    assert [found[:2] for found in fully_scored(scores, generations)] == [
        ("m", "all"),
        ("n", "all"),
    ]
