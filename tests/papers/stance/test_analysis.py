import numpy as np
import pandas as pd
import pytest
from support.stances import items, outcomes

from undertone.annotation.sici.features import surface_features, target_overlap
from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.changes import MethodComparison
from undertone.papers.stance.analysis.errors import abstention, errors_by_regime
from undertone.papers.stance.analysis.fits import boundary_shift
from undertone.papers.stance.analysis.outcomes import (
    no_better_than_guessing,
    outcome_flags,
    performance,
)
from undertone.papers.stance.analysis.proxies import compare_proxies
from undertone.papers.stance.analysis.regimes import assign_regimes, items_for_methods
from undertone.papers.stance.figures import dimensions, prediction_mix
from undertone.papers.stance.figures.grid import sici_bins
from undertone.papers.stance.items import LABELS


def test_an_unreadable_reply_is_wrong_even_where_gold_is_none(bootstrap):
    shown = items(["none", "favor", "against", "against"])
    rows = outcomes(shown, [None, "favor", "favor", "against"], 0.5)
    table = performance(rows, bootstrap).set_index("metric")
    assert table.value.to_dict() == pytest.approx(
        {"accuracy": 0.5, "macro_f1": 4 / 9, "f_avg": 2 / 3}
    )
    assert table.majority.to_dict() == pytest.approx(
        {"accuracy": 0.5, "macro_f1": 2 / 9, "f_avg": 1 / 3}
    )


@pytest.mark.parametrize("shares", [(0, 1, 0), (0.04, 0.92, 0.04), (0.25, 0.57, 0.18)])
def test_no_label_bias_beats_guessing_and_a_little_skill_does(shares, bootstrap):
    rng = bootstrap.rng
    gold, guess = (rng.choice(LABELS, 1500, p=p) for p in [(0.25, 0.57, 0.18), shares])
    skilled = np.where(rng.random(len(gold)) < 0.3, gold, guess)
    blind, seeing = (
        performance(outcomes(items(gold), labels, 0.5), bootstrap) for labels in (guess, skilled)
    )
    assert no_better_than_guessing(blind).guessing.tolist() == [1 / 3]
    assert no_better_than_guessing(seeing).empty


def test_every_pair_of_labels_is_one_kind_of_outcome():
    rows = outcomes(items(np.repeat(LABELS, 4)), [*LABELS, None] * 3, 0.5)
    kinds = pd.DataFrame(outcome_flags(rows))
    assert set(kinds.sum(axis=1)) == {1}
    assert kinds.idxmax(axis=1).to_numpy().reshape(3, 4).tolist() == [
        ["accuracy", "flip", "false_abstention", "unreadable"],
        ["flip", "accuracy", "false_abstention", "unreadable"],
        ["false_attribution", "false_attribution", "accuracy", "unreadable"],
    ]


def test_each_corpus_is_cut_into_its_own_thirds_of_rated_and_labelled_items():
    corpus = ["semeval"] * 32 + ["vast"] * 30 + ["own"] * 29
    shown = items([None] + ["favor"] * 90, corpus=corpus)
    sici = [0.9, np.nan, *np.linspace(0, 0.3, 30), *np.linspace(1, 0.7, 30), *np.arange(29)]
    regimes = assign_regimes(shown, shown.assign(sici=sici))
    thirds = np.repeat(["low", "middle", "high"], 10).tolist()
    assert regimes.regime.dropna().tolist() == thirds + thirds[::-1]
    assert regimes.status.tolist() == ["no_index"] + ["ok"] * 60 + ["too_few"] * 29


def test_rounding_moves_few_items_to_another_regime(rng):
    shown, sici = items(["favor"] * 900), rng.random(900)
    one, other = (assign_regimes(shown, shown.assign(sici=s)).regime for s in (sici, sici.round(2)))
    assert (one == other).mean() > 0.98


def test_items_that_are_added_for_being_hard_count_only_in_the_high_regime(bootstrap):
    shown = items(["favor"] * 90)
    regimes = assign_regimes(shown, shown.assign(sici=shown.turn % 3 + shown.turn / 100))
    taken = items_for_methods(shown, regimes, per_corpus=30, hard_per_corpus=25)
    assert taken.turn.tolist() == [*range(30), *range(32, 75, 3)]
    answers = {"zero_shot": "none", "helps": np.where(taken.turn % 3 == 2, "favor", "none")}
    rows = pd.concat(
        outcomes(taken, np.resize(labels, 45), 0.5, method=name) for name, labels in answers.items()
    )
    table = MethodComparison(rows.merge(regimes[["item_id", "regime"]]), bootstrap, 30).table()
    gains = table.query("measure == 'accuracy'").set_index("regime").loc[["all", "high"]]
    assert (gains.n.tolist(), gains.value.tolist()) == ([30, 25], pytest.approx([1 / 3, 1]))


@pytest.mark.parametrize("shift", [0, 0.2])
def test_a_planted_shift_of_the_boundaries_is_recovered(shift, rng, bootstrap):
    shown, sici = items(["favor"] * 2000), rng.random(2000)

    def model(name, start):
        right = rng.random(2000) < np.interp(sici, [start, start + 0.1], [0.95, 0.2])
        return outcomes(shown, np.where(right, "favor", "none"), sici, name)

    found = boundary_shift(pd.concat([model("a", 0.3), model("b", 0.3 + shift)[::-1]]), bootstrap)
    assert shift - 0.1 < found.ci_low < shift < found.ci_high < shift + 0.12


def test_errors_and_their_chance_levels_on_worked_values(bootstrap):
    shown = items(["favor"] * 10 + ["none"] * 10)
    predicted = ["against"] * 5 + ["favor"] * 5 + ["none"] * 10
    rows = outcomes(shown, predicted, 0.5, regime=["low"] * 10 + ["high"] * 10)
    table = errors_by_regime(rows, bootstrap).query("corpus == 'both'")
    cells = table.set_index(["regime", "measure"])
    picked = [("low", "flip"), ("low", "excess_against"), ("high", "false_attribution")]
    assert cells.loc[picked, "value"].tolist() == [0.5, 0.5, 0]
    assert cells.loc[picked, "chance"].tolist() == [0.25, 0.25, 0.5]
    assert set(cells.loc["middle"].status) == {"too_few"}


def test_a_rise_that_the_synthetic_neutrals_make_is_gone_in_every_other_view(rng, bootstrap):
    high = rng.random(4000) < 0.5
    synthetic = rng.random(4000) < np.where(high, 0.7, 0.1)
    gold = np.where(synthetic, "none", rng.choice(LABELS[:2], 4000))
    predicted = np.where(rng.random(4000) < np.where(synthetic, 0.9, 0.1), "none", "favor")
    shown = items(gold, corpus="vast", synthetic=synthetic)
    rows = outcomes(shown, predicted, 0.5, regime=np.where(high, "high", "low"))
    table = abstention(rows, bootstrap).query("model == 'm' and corpus == 'vast'")
    values = table.set_index(["measure", "view"]).value
    assert values["none_rise"].tolist() == pytest.approx([0.48, 0, 0, 0, 0, 0], abs=0.05)
    assert values["none_wrong"].tolist() == pytest.approx([3 / 66, 1, 6 / 42], abs=0.03)


def test_surface_features_on_worked_values():
    assert surface_features("No, I don't. I DONT!") == pytest.approx((np.log(6), 0.8, 0.6))
    assert surface_features("I want a present") == pytest.approx((np.log(5), 1, 0))
    assert surface_features("?!") == (0, 0, 0)
    assert target_overlap("Ban the uniforms!", "School uniforms") == 0.5


@pytest.mark.parametrize(("cause", "sign"), [("sici", 1), ("length", -1)])
def test_the_higher_auc_goes_to_what_causes_the_errors(cause, sign, rng, bootstrap):
    drawn = {"sici": rng.random(500), "length": rng.random(500)}
    shown = items(["favor"] * 500, text=["word " * int(1 + 30 * n) for n in drawn["length"]])
    predicted = np.where(rng.random(500) < drawn[cause], "none", "favor")
    own = shown[["item_id"]].assign(rater="m", sici=drawn["sici"])
    ratings = pd.concat([own, own.head(200).assign(rater="other")])
    table = compare_proxies(
        outcomes(shown, predicted, drawn["sici"]), shown, ratings, "m", bootstrap
    )
    leads = table[table.features == "sici_minus_surface"]
    assert leads[["rater", "n"]].to_numpy().tolist() == [["m", 500], ["other", 200]]
    assert (sign * leads[["ci_low", "ci_high"]] > 0.1).all(axis=None)


def test_the_dimension_that_causes_the_errors_gets_the_share(rng, bootstrap):
    shown = items(["favor"] * 500)
    scores = {name: rng.integers(5, size=500) for name in DIMENSIONS}
    ratings = shown[["item_id"]].assign(rater="r", **scores)
    rows = outcomes(shown, np.where(rng.random(500) < ratings.scope / 4, "none", "favor"), 0.5)
    controls = pd.DataFrame({"rater": "r", "dimension": DIMENSIONS, "result": "passed"})
    table = dimensions.tabulate(rows, ratings, controls, bootstrap)
    assert table.dimension[table.value > table.chance].tolist() == ["scope"]
    assert (table.share.sum(), table.share.max() > 0.9) == (pytest.approx(1), True)


def test_methods_are_paired_by_item_clustered_by_post_and_corrected(bootstrap):
    shown = items(["favor"] * 40, post_id=np.arange(40) // 2)
    answers = {
        "zero_shot": ["none"] * 40,
        "helps": ["favor"] * 12 + ["none"] * 28,
        "idle": ["none"] * 40,
    }
    rows = [outcomes(shown, a, 0.5, method=m, regime="high")[::-1] for m, a in answers.items()]
    comparison = MethodComparison(
        pd.concat([rows[0][::-1], *rows[1:]], ignore_index=True), bootstrap
    )
    table = comparison.table().query("regime == 'high'").set_index(["method", "measure"])
    helps = table.loc["helps", "accuracy"]
    assert (helps.value, helps.p, helps.p_holm) == pytest.approx((0.3, 2 / 2**6, 4 / 2**6))
    assert table.value["helps", "false_abstention"] == pytest.approx(-0.3)
    assert table.p["idle", "accuracy"] == 1
    assert comparison.best_gain("high").value == pytest.approx(0.3)
    assert np.isnan([comparison.best_gain("low").value, comparison.trade_off().value]).all()


def test_planted_abstention_shows_in_the_mix(bootstrap):
    sici = np.linspace(0, 1, 200)
    rows = outcomes(items(["favor"] * 200), np.where(sici < 0.5, "favor", "none"), sici)
    none = prediction_mix.tabulate(rows, bootstrap).query("label == 'none'")
    assert (none.value.tolist(), set(none.gold_share)) == ([0] * 5 + [1] * 5, {0})


def test_items_of_equal_sici_share_a_bin():
    bins = sici_bins(pd.DataFrame({"sici": [0.1] * 50 + [0.2] * 5 + [0.9] * 45}))
    assert [len(rows) for rows in bins] == [50, 50]


def test_silence_cures_no_error(bootstrap):
    shown, answers = (
        items(["none"] * 20),
        {"zero_shot": ["favor"] * 20, "mute": [None, "favor"] * 10},
    )
    rows = [outcomes(shown, a, 0.5, method=m, regime="low") for m, a in answers.items()]
    table = (
        MethodComparison(pd.concat(rows), bootstrap)
        .table()
        .query("regime == 'all'")
        .set_index("measure")
    )
    assert table.loc[["false_attribution", "unreadable"], ["value", "n"]].to_numpy().tolist() == [
        [0, 10],
        [0.5, 20],
    ]


def test_a_detector_of_none_predicts_no_error_within_gold_labels(rng, bootstrap):
    none = rng.random(800) < 0.4
    shown, sici = items(np.where(none, "none", "favor")), none + 0.3 * rng.normal(size=800)
    right = rng.random(800) < np.where(none, 0.2, 0.9)
    rows = outcomes(shown, np.where(right, shown.label, "against"), sici)
    ratings = shown[["item_id"]].assign(rater="r", sici=sici)
    found = compare_proxies(rows, shown, ratings, "r", bootstrap).set_index("features").loc["sici"]
    assert found.r < -0.5
    assert found.ci_low < 0.5 < found.ci_high


def test_rare_targets_share_a_stratum_and_common_ones_have_their_own():
    targets = ["cats"] * 50 + ["dogs"] * 50 + ["newts", "moths", "cats"]
    shown = items(["favor"] * 102 + ["none"], target=targets)
    assert sorted(outcomes(shown, shown.label, 0.5).stratum.value_counts()) == [1, 2, 50, 50]
