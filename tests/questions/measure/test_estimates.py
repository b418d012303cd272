"""The corrected estimates, against statsmodels on the true labels."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import undertone as ut
from undertone.stats.agreement import krippendorff_alpha

measure = partial(ut.measure, encoder=None)
FORMULAS = [
    ("polite ~ 1", {}),
    ("polite ~ group + age", {}),
    ("polite ~ group", {"family": "logistic"}),
    ("likes ~ polite * group", {}),
    ("anger ~ np.log(age)", {}),
    ("likes ~ anger", {"labels": ["anger"]}),
    ("likes ~ C(tone, Treatment('cold'))", {"labels": ["tone"]}),
    ("anger ~ polite", {"labels": ["anger", "polite"]}),
]


def by(found, estimator):
    return found.estimates[found.estimates.estimator == estimator].set_index("term")


def truth(world, formula, how, **fitting):
    table, true = world
    rows = table.assign(**true.set_axis(table.index))
    rows = rows.astype(dict.fromkeys(["polite", "group"], float))
    fit = smf.logit if how.get("family") else smf.ols
    return fit(formula, rows).fit(**{"disp": 0} if how.get("family") else fitting)


@pytest.mark.parametrize(("formula", "how"), FORMULAS)
def test_with_every_label_it_is_statsmodels_whatever_the_model_says(world, formula, how):
    found = measure(world[0], formula, human_labels=world[1].reset_index(), **how)
    expected = truth(world, formula, how, cov_type="HC2")
    for estimator in ("corrected", "human_only"):
        rows = by(found, estimator)
        pd.testing.assert_series_equal(rows.value, expected.params, check_names=False)
        np.testing.assert_allclose(rows.ci_high - rows.ci_low, 3.92 * expected.bse, rtol=0.06)


@pytest.mark.parametrize(("formula", "how"), FORMULAS)
def test_a_sheet_undoes_the_models_bias(world, filled, formula, how):
    found = measure(world[0], formula, human_labels=filled(formula, **how), **how)
    expected, (said, ours, alone) = (
        truth(world, formula, how).params,
        (by(found, name) for name in ("model_labels", "corrected", "human_only")),
    )
    width = ours.ci_high - ours.ci_low
    assert (abs(ours.value - expected) < 0.75 * width).all()
    assert ((said.ci_high < expected) | (expected < said.ci_low)).any() or "log" in formula
    assert (width < 1.05 * (alone.ci_high - alone.ci_low)).all()


def test_clusters_widen_an_interval_as_in_statsmodels(world):
    table = world[0].assign(polite=world[0].author % 3 == 0)
    found = by(measure(table, "polite ~ age", cluster="author"), "model_labels")
    expected = smf.ols("I(polite * 1) ~ age", table).fit(
        cov_type="cluster", cov_kwds={"groups": table.author}
    )
    np.testing.assert_allclose(found.ci_high - found.ci_low, 3.92 * expected.bse, rtol=0.04)


def test_each_class_gets_its_share(world, filled):
    rows = by(measure(world[0], "tone ~ 1", human_labels=filled("tone ~ 1")), "corrected")
    assert list(rows.index) == [
        f"tone[{name}]: Intercept" for name in ("calm", "cold", "very warm")
    ]
    assert rows.value.sum() == pytest.approx(1)
    assert ((rows.ci_low < 1 / 3) & (rows.ci_high > 1 / 3)).all()


def test_the_model_can_have_the_wrong_sign_and_only_people_settle_it(world, filled):
    unchecked = measure(world[0], "polite ~ group")
    assert unchecked.answers[["answer", "n"]].to_numpy().tolist() == [["cannot tell", 0]]
    assert unchecked.answers.ci_low.item() > 0
    assert "labelling sheet" in unchecked.answers.reason.item()
    found = measure(world[0], "polite ~ group", human_labels=filled("polite ~ group"))
    assert (found.answers.answer.item(), found.answers.ci_high.item() < 0) == ("yes", True)
    bias = found.errors.set_index("group").bias
    assert bias["group = 1"] > 0.4 > 0.25 > bias["group = 0"]
    assert "300 of the items" in found.methods
    assert len(found.figure().axes) == 2


def test_no_needs_an_interval_within_the_margin(world):
    table = pd.concat([world[0]] * 4, ignore_index=True).assign(item_id=range(12_000))
    table["later"], true = table.item_id >= 6000, np.tile(world[1].polite, 4)
    people = table[["item_id"]].assign(polite=true)
    answers = [
        measure(table, "polite ~ later", human_labels=people.sample(n, random_state=0)).answers
        for n in (100, 6000)
    ]
    assert [each.answer.item() for each in answers] == ["cannot tell", "no"]
    assert answers[0].n_needed.item() > 100


def test_a_sheet_for_a_small_group_is_narrower_than_a_simple_sample(world, filled):
    simple = world[1].sample(300, random_state=0).reset_index()
    widths = [
        measure(world[0], "polite ~ group", human_labels=people)
        .answers.eval("ci_high - ci_low")
        .item()
        for people in (filled("polite ~ group"), simple)
    ]
    assert widths[0] < 0.75 * widths[1]


def test_a_second_round_reaches_the_width_that_it_was_drawn_for(world, filled):
    first = filled("polite ~ 1", 100)
    more = measure(world[0], "polite ~ 1", human_labels=first).labels_needed(0.08)
    second = filled("polite ~ 1", more, human_labels=first, seed=1)
    assert not second.item_id.isin(first.item_id).any()
    found = measure(world[0], "polite ~ 1", human_labels=pd.concat([first, second]))
    assert found.answers.eval("ci_high - ci_low").item() == pytest.approx(0.08, rel=0.25)
    assert found.labels_needed(0.5) == 0
    with pytest.raises(ut.InputError, match="labelled all 3,000 items"):
        found.labels_needed(0.001)
    with pytest.raises(ut.InputError, match="drawn in another way"):
        filled("polite ~ group", human_labels=first)


def test_a_sample_without_one_yes_still_bounds_a_rare_share(world):
    table = world[0].assign(polite=np.arange(3000) % 50 == 0).drop(columns="polite_confidence")
    people = table[["item_id"]].sample(100, random_state=1).assign(polite="no")
    row = by(measure(table, "polite ~ 1", human_labels=people), "corrected").iloc[0]
    assert (row.value, row.ci_low, row.ci_high) == pytest.approx((0, 0, 0.036), abs=0.004)


def test_a_group_that_people_have_not_checked_gets_no_answer(world):
    table, true = world
    table = table.assign(rare=table.index % 50 == 0, polite=table.polite | (table.index % 50 == 0))
    people = true.polite[~table.rare.to_numpy()].sample(100, random_state=0).reset_index()
    answers = measure(table, "polite ~ rare + group", human_labels=people).answers
    assert answers.ci_low.isna().tolist() == [True, False]
    assert "under three of them" in answers.reason[0]


def test_a_group_that_is_one_cluster_gets_no_answer(world):
    table, people = world[0].assign(forum=world[0].author % 12), world[1].polite[::7].reset_index()
    found = measure(table, "polite ~ C(forum) + age", human_labels=people, cluster="forum")
    assert found.answers.ci_low.notna().tolist() == [False] * 11 + [True]


def test_a_class_that_only_people_use_gets_its_share(world):
    table, people = world[0].replace("cold", "calm"), world[1].tone[::7].reset_index()
    rows = by(measure(table, "tone ~ 1", human_labels=people), "corrected")
    assert rows.value["tone[cold]: Intercept"] == pytest.approx(1 / 3, abs=0.06)


def test_the_coders_agreement_is_that_of_all_items_and_not_of_the_sheets(world, rng):
    true = pd.Series(rng.random(3000) < 0.05, world[0].item_id)
    table = world[0].assign(polite=true.to_numpy(), polite_confidence=0.01 + 0.6 * true.to_numpy())
    coders = pd.DataFrame({f"polite {n}": true ^ (rng.random(3000) < 0.03) for n in (1, 2, 3)})
    sheet = ut.labelling_sheet(table, "polite ~ 1", 1000).drop(columns="polite")
    whole, drawn = (
        measure(table, "polite ~ 1", human_labels=people).coders.alpha[0]
        for people in (coders.reset_index(), sheet.join(coders, "item_id"))
    )
    assert drawn == pytest.approx(whole, abs=0.04)
    assert krippendorff_alpha(coders.loc[sheet.item_id], False) > whole + 0.06


def test_items_that_the_model_left_unlabelled_still_count(world):
    table, true = world
    table = table.assign(
        polite=table.polite.astype("boolean").mask(true.polite.to_numpy() & (table.age > 40))
    )
    found = measure(
        table, "polite ~ 1", human_labels=true.sample(400, random_state=0).reset_index()
    )
    row = by(found, "corrected").iloc[0]
    assert row.ci_low < true.polite.mean() < row.ci_high
    assert by(found, "model_labels").n.item() == table.polite.count()


def test_an_embedding_that_knows_the_label_narrows_the_interval(world, filled):
    class Encoder:
        spec = None

        def embed(self, texts):
            return (
                np.random.default_rng(0).normal(0, 0.2, (len(texts), 4))
                + world[1][["polite"]].to_numpy()
            )

    sheet = filled("polite ~ 1")
    plain, embedded = (
        by(ut.measure(world[0], "polite ~ 1", human_labels=sheet, encoder=e), "corrected")
        for e in (None, Encoder())
    )
    assert embedded.labels_saved.item() > 2 * plain.labels_saved.item() > 0


@pytest.mark.parametrize(("model_errs", "answer"), [(0.05, "yes"), (0.4, "no")])
def test_a_model_stands_in_for_a_coder_only_if_it_is_as_good(world, rng, model_errs, answer):
    table, true = world
    table = table.assign(polite=true.polite.to_numpy() ^ (rng.random(3000) < model_errs))
    some = true.polite.sample(400, random_state=0)
    coders = {f"polite {n}": some ^ (rng.random(400) < 0.1) for n in (1, 2, 3)}
    wide = pd.DataFrame(coders).reset_index()
    long = wide.melt("item_id", var_name="annotator", value_name="polite").sample(
        frac=1, random_state=0
    )
    first, second = (measure(table, "polite ~ 1", human_labels=each) for each in (wide, long))
    pd.testing.assert_frame_equal(first.coders, second.coders)
    assert first.answers.set_index("question_id").answer["model_replaces_coder"] == answer
    assert first.coders.alpha[0] == pytest.approx(0.64, abs=0.08)
    two = measure(table, "polite ~ 1", human_labels=wide.drop(columns="polite 3"))
    assert "needs 3 coders" in two.answers.reason.iloc[-1]


def test_a_model_that_never_says_a_rare_yes_stands_in_for_nobody(world):
    table = world[0].assign(polite=False).drop(columns="polite_confidence")
    true = world[0].set_index("item_id").age.sample(600, random_state=0) < 21
    people = pd.DataFrame({f"polite {n}": true for n in (1, 2, 3)}).reset_index()
    row = measure(table, "polite ~ 1", human_labels=people).answers.iloc[-1]
    assert (row.ci_low > -0.1, row.answer) == (True, "cannot tell")
