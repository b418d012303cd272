"""`ut.effects`, on trees whose moves and outcome are planted."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.worlds.moves import EFFECT, plant, random_trees
from support.moves import answered, row_of

import undertone as ut
from undertone.papers.threads.causal.effects import EFFECTS

MOVES = ["real", "random", "heated", "echo"]


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    return plant(random_trees(rng, 500), rng)


def test_only_the_real_move_gets_a_yes(posts):
    found = ut.effects(posts, MOVES, "score")
    rows = answered(found)
    assert set(EFFECTS.columns) <= set(found)
    assert rows.ci_low["real"] < EFFECT < rows.ci_high["real"]
    assert list(rows.index[rows.answer == "yes"]) == ["real"]
    plain = found[found.estimator == "plain"].set_index("tag")
    assert (plain.ci_low[["heated", "echo"]] > 0).all()  # so the confounding is there to be missed
    assert "alike in their other labels" in rows.reason["echo"]
    assert rows.prevalence["real"] == posts.real.mean()


def test_a_viral_outlier_does_not_move_the_estimate_of_the_rest(posts):
    viral = posts.assign(score=posts.score.mask(posts.index == 0, 1e6))  # a root is no reply
    assert answered(ut.effects(viral, ["real"], "score")).ate["real"] == pytest.approx(
        EFFECT, abs=0.15
    )


def test_few_threads_give_no_finding_and_more_are_asked_for(rng):
    few = answered(ut.effects(plant(random_trees(rng, 25), rng, effect=5), ["real"], "score"))
    assert (few.answer["real"], "needs 30 threads" in few.reason["real"]) == ("cannot tell", True)
    weak = answered(ut.effects(plant(random_trees(rng, 80), rng, effect=0.1), ["real"], "score"))
    assert (weak.answer["real"], weak.n_needed["real"] > 80) == ("cannot tell", True)


def test_the_posts_own_outcome_and_its_replies_can_be_asked_about(posts, rng):
    has_reply = posts.post_id.isin(posts.parent_id)
    rows = posts.assign(
        bait=rng.random(len(posts)) < np.where(has_reply, 0.4, 0.1),
        removed=np.where(rng.random(len(posts)) < 0.3 + 0.3 * posts.random, "Yes", "no"),
    ).drop(columns="time")
    own = answered(ut.effects(rows, ["random"], "removed", hops=0))
    assert (own.answer["random"], own.ate["random"]) == ("yes", pytest.approx(0.3, abs=0.04))
    assert "no deeper in the thread" in own.reason["random"]
    for outcome in ("replies", "any_reply"):
        assert list(answered(ut.effects(rows, ["bait", "real"], outcome)).answer == "yes") == [1, 0]


def test_the_order_of_rows_and_the_index_change_no_estimate(posts):
    some = posts.head(1800)
    mixed = some.sample(frac=1, random_state=0).set_axis([7] * len(some))
    pd.testing.assert_frame_equal(*(ut.effects(rows, ["real"], "score") for rows in (some, mixed)))


def test_a_move_that_no_post_makes_is_named_as_such(posts):
    found = answered(ut.effects(posts.head(1200).assign(real="no"), ["real"], "score"))
    assert found.reason["real"].startswith("No post has this move")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"moves": ["apology"]}, "no column for apology"),
        ({"moves": {"apology": "Says sorry."}}, "call annotate first"),
        ({"moves": ["score"], "hops": 0}, "named twice"),
        ({"moves": ["time"]}, "row 0, column 'time'.*none of yes, no"),
        ({"hops": -1}, "from 0 to 16"),
        ({"covariates": ["replies"]}, "no column for replies"),
        ({"covariates": ["post_id"]}, "'post_id' holds neither numbers nor categories"),
    ],
)
def test_bad_input_names_its_cause(posts, arguments, said):
    with pytest.raises(ut.InputError, match=said):
        ut.effects(posts.head(24), **{"moves": ["real"], "outcome": "score"} | arguments)


def test_a_spreadsheets_total_is_not_taken_for_a_post(posts):
    rows = posts.head(24)
    total = pd.DataFrame({"post_id": ["Total"], "score": rows.score.sum()})
    with pytest.raises(ut.InputError, match="'Total' looks like a spreadsheet's summary row"):
        ut.effects(pd.concat([rows, total], ignore_index=True), ["real"], "score")


@pytest.mark.parametrize("code", [9, -9, 99, -1])
def test_a_code_for_a_missing_outcome_is_refused_and_its_remedies_work(posts, rng, code):
    rows = posts.head(600).assign(stars=rng.integers(1, 6, 600))
    rows.loc[::10, "stars"] = code
    with pytest.raises(ut.InputError, match=f"'{code}' lies apart from the other values"):
        ut.effects(rows, ["real"], "stars")
    for stars in (rows.stars.replace(code, None), rows.stars + 0.5):
        assert row_of(ut.effects(rows.assign(stars=stars), ["real"], "stars"), "plain").n > 200


def test_empty_cells_are_counted_and_never_left_to_mean_no(posts, caplog):
    rows = posts.head(600)
    with pytest.raises(ut.InputError, match="If an empty cell means no, write no in it"):
        ut.effects(rows.assign(real=rows.real.map({True: "yes"})), ["real"], "score")
    found = ut.effects(rows.assign(score=rows.score.mask(rows.index % 12 > 5)), ["real"], "score")
    assert "Posts without a value of score: 300 of 600" in caplog.text
    assert "55% of the replies have no value of score" in answered(found).reason["real"]
