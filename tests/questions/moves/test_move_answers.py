"""`ut.effects` in worlds that mislead. benchmarks/answers.py has the rates over many draws."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds import effects as worlds
from support import ROOT
from support.moves import answered, row_of

import undertone as ut


def effects_in(draw, effect, **settings):
    posts, options = draw(np.random.default_rng(0), effect, **settings)
    return ut.effects(posts, ["move"], **{"outcome": "score"} | options)


def answer_in(draw, effect, **settings):
    return answered(effects_in(draw, effect, **settings)).loc["move"]


@pytest.mark.parametrize(
    ("draw", "settings", "named"),
    [
        (worlds.regulars, {}, "the author"),
        (worlds.many_authors, {}, "the author"),
        (worlds.topics, {}, "the topic"),
        (worlds.nights, {}, "the time"),
        (worlds.categories, {}, "badge"),
        (worlds.categories, {"count": 60}, "badge"),
        (worlds.skewed, {}, "karma"),
        (worlds.topics, {"count": 25}, "the topic"),
        (worlds.terse, {}, "the topic"),
        (worlds.addressed, {}, "the author who is answered"),
        (worlds.first_answers, {}, "the time"),
    ],
)
def test_a_confounder_is_adjusted_for_and_named(draw, settings, named):
    found = effects_in(draw, 1, **settings)
    plain, row = row_of(found, "plain"), answered(found).loc["move"]
    assert not plain.ci_low < 1 < plain.ci_high
    assert row.ci_low < 1 < row.ci_high
    assert (row.answer, named in row.reason) == ("yes", True)


def test_categories_as_words_give_what_their_codes_give(rng):
    posts, options = worlds.categories(rng, 0.5)
    words = posts.assign(badge=np.array(list("abcdefgh"))[posts.badge])
    words.loc[::2, "badge"] = words.badge.str.upper()
    first, second = (ut.effects(rows, ["move"], "score", **options) for rows in (posts, words))
    np.testing.assert_allclose(first.ate, second.ate)


def test_the_words_that_make_a_move_cost_no_precision(rng):
    posts, _ = worlds.worded(rng, 0.5)
    read, unread = (
        answered(ut.effects(rows, ["move"], "score")).iloc[0]
        for rows in (posts, posts.drop(columns="text"))
    )
    assert read.ci_high - read.ci_low < 1.1 * (unread.ci_high - unread.ci_low)


def test_a_single_word_that_draws_replies_is_adjusted_for(rng):
    forum = worlds.Forum(rng, (10,) * 300)
    forum.words[is_named := forum.coin(-2.5), 0] = "mayor"
    found = ut.effects(forum.confounded(3.0 * is_named, 0), ["move"], "score")
    assert row_of(found, "plain").ate > 0.2
    assert row_of(found, "aipw").ate == pytest.approx(0, abs=0.15)  # three standard errors


def test_two_speakers_for_all_chats_are_no_two_clusters(rng):
    forum = worlds.Forum(rng, chain=True)
    speaker = np.array(["user", "assistant"])[forum.place % 2]
    posts = forum.confounded(forum.place % 2 - 0.5, 0.5, author=speaker)
    row = answered(ut.effects(posts, ["move"], "score")).iloc[0]
    assert 0.3 < row.ci_low < 0.5 < row.ci_high < 0.7


@pytest.mark.parametrize(
    ("draw", "effect"),
    [(worlds.dates, 0.5), (worlds.spreading, 0.3), (worlds.chats, 0.6), (worlds.moderators, 0.8)],
)
def test_an_ordinary_question_is_answered(draw, effect):
    row = answer_in(draw, effect)
    assert (row.answer, row.ci_low < effect < row.ci_high) == ("yes", True)


def test_an_answer_opens_with_its_sign_size_interval_and_level(rng):
    posts, _ = worlds.plain(rng, -0.8)
    row = answered(ut.effects(posts.assign(score=posts.score + 5), ["move"], "score")).iloc[0]
    numbers = f"{row.ate:.2f} ({row.ci_low:.2f} to {row.ci_high:.2f})".replace("-", "−")
    assert f"{numbers}, from an average of {row.baseline:.2f} without it." in row.reason
    assert (row.ate, row.baseline) == pytest.approx((-0.8, 5), abs=0.15)


def test_no_effect_in_many_threads_is_a_no():
    assert answer_in(worlds.plain, 0, threads=1500).answer == "no"


def test_a_control_that_objects_blocks_a_no():
    posts, _ = worlds.heated(np.random.default_rng(0), 0.22, threads=1500, pull=-0.32)
    row = answered(ut.effects(posts.drop(columns=["author", "text"]), ["move"], "score")).iloc[0]
    assert max(-row.ci_low, row.ci_high) < 0.1
    assert (row.answer, "something else goes with both" in row.reason) == ("cannot tell", True)


def test_events_with_opposite_effects_are_no_no():
    row = answer_in(worlds.events, 0.5)
    assert (row.answer, "differs between events, from −0." in row.reason) == ("cannot tell", True)


def test_the_margin_ignores_roots_that_are_never_compared():
    assert answer_in(worlds.loud_roots, 0.05).answer == "cannot tell"


def test_a_rare_outcome_that_may_double_is_no_no(rng):
    forum = worlds.Forum(rng, (10,) * 2000)
    posts = forum.table(move=forum.coin(), banned=forum.coin(-5.5)).drop(columns="text")
    row = answered(ut.effects(posts, ["move"], "banned", hops=0)).iloc[0]
    assert row.baseline / 4 < max(-row.ci_low, row.ci_high) < 0.1 * posts.banned.std()
    assert row.answer == "cannot tell"


def test_a_thread_with_most_posts_does_not_decide():
    row = answer_in(worlds.giant, 1)
    assert (row.answer, "no thread counts for more than 5%" in row.reason) == ("yes", True)


def test_a_heavy_tail_is_damped_whatever_its_units(rng):
    posts, _ = worlds.heavy_tail(rng, 1)
    found, scaled = (
        ut.effects(posts.assign(score=unit * posts.score), ["move"], "score") for unit in (1, 1000)
    )
    row = answered(found).iloc[0]
    assert (row.estimator, row.answer) == ("aipw_asinh", "yes")
    assert row.ate < row_of(found, "aipw").ate
    pd.testing.assert_series_equal(1000 * found.ate, scaled.ate, rtol=1e-3)


def test_an_effect_on_the_tail_alone_is_found():
    row = answer_in(worlds.viral, 0.08)
    assert row.answer == "yes"
    assert "heavy tail" in row.reason


def test_a_models_unchecked_outcome_decides_nothing():
    row = answer_in(worlds.misread, 0)
    assert (row.ci_low > 0, row.answer, pd.isna(row.n_needed)) == (True, "cannot tell", True)
    assert "Have people label a sample" in row.reason


def test_a_models_unchecked_move_gives_no_no(rng):
    posts, _ = worlds.plain(rng, 0, threads=1500)
    row = answered(ut.effects(posts.assign(move_confidence=None), ["move"], "score")).iloc[0]
    assert (row.answer, "wrong labels would hide one" in row.reason) == ("cannot tell", True)


def test_the_length_that_two_moves_add_gives_the_idle_one_no_effect():
    posts = pd.read_csv(ROOT / "examples" / "moves.csv")
    for moves in (["apology", "link"], ["link"]):
        row = answered(ut.effects(posts, moves, "score")).loc["link"]
        assert row.ci_low < 0 < row.ci_high
