import numpy as np
import pandas as pd
import pytest
from support.scripted import Scripted

from undertone.stance.figures import prediction_mix, regimes
from undertone.stance.index import DIMENSIONS
from undertone.stance.items import sample_items
from undertone.stance.outcomes import join_outcomes, performance
from undertone.stance.prediction import zero_shot
from undertone.stance.rating import rate_items
from undertone.stance.regimes import fit_regimes, sici_bins


def items(labels):
    ids = [f"i{n}" for n in range(len(labels))]
    columns = {"item_id": ids, "post_id": ids, "text": [f"<{i}>" for i in ids], "label": labels}
    return pd.DataFrame(columns).assign(corpus="semeval", target="cats")


def outcomes(gold, predicted, sici):
    shown = items(gold)
    answers = iter(predicted)
    predictions = zero_shot(Scripted(lambda _: next(answers)), shown)
    return join_outcomes(shown, shown[["item_id"]].assign(sici=sici), predictions)


@pytest.mark.parametrize(
    ("ask", "answer", "rates_by"),
    [(rate_items, 0.5, "yes_no"), (rate_items, "2", "scale"), (zero_shot, "none", "scale")],
)
def test_no_prompt_depends_on_the_gold_label(ask, answer, rates_by):
    first, second = (Scripted(lambda _: answer, rates_by) for _ in range(2))
    ask(first, items(["favor"]))
    ask(second, items(["against"]))
    assert first.asked == second.asked
    assert len(set(first.asked)) == len(first.asked)
    assert all("<i0>" in prompt for prompt in first.asked)


def test_one_unread_dimension_leaves_the_index_null():
    model = Scripted(lambda prompt: None if "<i1>" in prompt and "sarcastic" in prompt else 0.25)
    whole, partial = rate_items(model, items(["none", "none"])).itertuples()
    assert [getattr(whole, name) for name in DIMENSIONS] == [3, 3, 1, 1, 1, 3, 1]
    assert (whole.sici, whole.status) == (pytest.approx(0.65 * 13 / 28 + 0.35 * 3 / 4), "ok")
    assert (np.isnan(partial.sici), partial.scope, partial.status) == (True, 3, "too_long")


def test_an_unreadable_reply_is_wrong_even_where_gold_is_none(bootstrap):
    rows = outcomes(
        ["none", "favor", "against", "against"], [None, "favor", "favor", "against"], 0.5
    )
    table = performance(rows, bootstrap).set_index("metric")
    assert table.value.to_dict() == pytest.approx(
        {"accuracy": 0.5, "macro_f1": 4 / 9, "f_avg": 2 / 3}
    )
    assert table.majority.to_dict() == pytest.approx(
        {"accuracy": 0.5, "macro_f1": 2 / 9, "f_avg": 1 / 3}
    )


def test_planted_abstention_shows_in_the_fit_and_both_figures(bootstrap):
    sici = np.linspace(0, 1, 200)
    rows = outcomes(["favor"] * 200, np.where(sici < 0.5, "favor", "none"), sici)
    fits = fit_regimes(rows, min_share=0.05)
    assert fits.b1[0] < 0.5 < fits.b2[0] < fits.b1[0] + 0.06
    assert fits.r2_segmented[0] > 0.95 > fits.r2_line[0]
    accuracy = regimes.tabulate(rows, fits, bootstrap).query("series == 'accuracy'")
    abstention = prediction_mix.tabulate(rows, bootstrap).query("label == 'none'")
    assert accuracy.value.tolist() == [1] * 5 + [0] * 5
    assert (abstention.value.tolist(), set(abstention.gold_share)) == ([0] * 5 + [1] * 5, {0})


@pytest.mark.parametrize(
    ("sici", "status", "note"),
    [(np.linspace(0, 1, 40), "constant", "no fit: constant"), (np.nan, "too_few", "no item has")],
)
def test_where_nothing_can_be_fitted_the_figure_says_why(sici, status, note, bootstrap):
    rows = outcomes(["favor"] * 40, ["favor"] * 40, sici)
    fits = fit_regimes(rows, min_share=0.1)
    assert (fits.status[0], fits.b1.isna()[0]) == (status, True)
    axis = regimes.draw(regimes.tabulate(rows, fits, bootstrap)).axes[0]
    assert note in axis.get_title() + "".join(text.get_text() for text in axis.texts)


def test_items_of_equal_sici_share_a_bin():
    bins = sici_bins(pd.DataFrame({"sici": [0.1] * 50 + [0.2] * 5 + [0.9] * 45}))
    assert [len(rows) for rows in bins] == [50, 50]


def test_a_larger_sample_holds_a_smaller_one():
    pool = items(["none"] * 40).assign(corpus=["semeval", "vast"] * 20)
    small, large = (sample_items(pool, size, np.random.default_rng(3)) for size in (5, 12))
    assert small.corpus.value_counts().tolist() == [5, 5]
    assert set(small.item_id) < set(large.item_id)
