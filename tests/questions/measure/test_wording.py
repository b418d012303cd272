"""What the answers say of a term."""

import re

import numpy as np
import pandas as pd
import pytest

import undertone as ut
from undertone.questions.measure.answers import questions
from undertone.questions.measure.estimates import estimates
from undertone.questions.measure.figures.estimates import side_by_side
from undertone.questions.measure.people import read_people
from undertone.questions.measure.stages import prepare


@pytest.fixture(scope="module")
def table(world):
    rows = np.arange(len(world[0]))
    return world[0].assign(kind=np.take([*"abc"], rows % 3), site=np.take([*"xyz"], rows // 3 % 3))


@pytest.mark.parametrize(
    ("formula", "term", "asked"),
    [
        ("polite ~ kind", "kind[T.c]", "share of polite differ between kind 'c' and kind 'a'?"),
        ("likes ~ C(kind, Treatment('b'))", "[T.c]", "likes differ between kind 'c' and kind 'b'?"),
        ("polite ~ group", "group", "between items with group and items without group?"),
        ("polite ~ I(age > 30)", "[T.True]", "items with age > 30 and items without age > 30?"),
        ("polite ~ age", "age", "Does polite differ with age?"),
        ("tone ~ kind", "tone[cold]: kind[T.b]", "share of tone 'cold' differ between kind 'b'"),
        ("polite ~ 0 + kind", "kind[b]", "the coefficient of kind 'b' differ from 0"),
        ("polite ~ kind * site", "kind[T.b]", "kind 'b' and kind 'a', for site 'x'?"),
        ("polite ~ kind * age", "kind[T.b]", "kind 'b' and kind 'a', for age = 0?"),
        ("polite ~ kind * age", "kind[T.b]:age", "on age differ between kind 'b' and kind 'a'?"),
        ("polite ~ kind / site", "kind[b]:site[T.z]", "site 'z' and site 'x', for kind 'b'?"),
        (
            "polite ~ kind * site",
            "kind[T.c]:site[T.y]",
            "from kind 'a' to kind 'c' differ between site 'y' and site 'x'?",
        ),
    ],
)
def test_a_question_names_the_groups_that_it_compares(table, formula, term, asked):
    answers = ut.measure(table, formula).answers
    assert asked in answers.question[answers.subject.str.endswith(term)].iloc[0]
    assert answers.question.is_unique
    assert not (answers.question + answers.reason).str.contains("[", regex=False).any()


def test_a_finding_says_which_group_is_taken_from_which(table):
    shares = table.groupby("kind").polite.mean()
    plain = ut.measure(table, "polite ~ kind").answers.iloc[0]
    assert "the share of polite for kind 'b', less that for kind 'a', is" in plain.reason
    assert plain.value == pytest.approx(shares["b"] - shares["a"])
    odds = ut.measure(table, "polite ~ kind + age", family="logistic").answers.reason[0]
    assert "log-odds of polite for kind 'b', less that for kind 'a' (with the other" in odds


@pytest.mark.parametrize(("low", "decimals"), [(0.1, 2), (0.001, 3)])
def test_a_finding_has_one_number_of_decimals(world, filled, low, decimals):
    model = prepare(world[0], "polite ~ group")
    people = read_people(filled("polite ~ group"), model)
    found = estimates(model, people.sample).assign(value=0.3, ci_low=0.1, ci_high=0.5)
    found.loc[found.estimator == "human_only", "ci_low"] = low
    (asked,) = questions(model, people, found, pd.DataFrame(columns=["label"]))
    assert set(map(len, re.findall(r"\.(\d+)", asked.finding))) == {decimals}
    printed = " ".join(side_by_side(found).iloc[-1])
    assert set(map(len, re.findall(r"\.(\d+)", printed))) == {decimals + 1}
