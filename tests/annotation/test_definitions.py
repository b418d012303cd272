import pandas as pd
import pytest
from support.scripted import Scripted

import undertone as ut

POSTS = pd.DataFrame(
    {
        "Body": ["Sorry {all}!", "No.", "", "[deleted]", "x" * 99],
        "above": [None, "Why?", "", "", ""],
    },
    index=[5, 5, 1, 2, 3],
)
APOLOGY = {"apology": "It says {sorry}."}


def labeller():
    return Scripted(lambda asked: None if "xxx" in asked else 0.9 if "Sorry" in asked else 0.2)


def test_each_post_gets_a_label_or_the_reason_why_not():
    found = ut.annotate(POSTS, APOLOGY, model := labeller())
    assert found.apology.tolist() == [True, False, pd.NA, pd.NA, pd.NA]
    assert found.apology_confidence.tolist()[:2] == [0.9, 0.2]
    assert found.apology_status.tolist() == ["ok", "ok", "no_text", "no_text", "too_long"]
    assert all("It says {sorry}." in asked and "Why?" not in asked for asked in model.asked)
    assert list(found.index) == list(POSTS.index)


def test_a_context_is_shown_where_there_is_one():
    ut.annotate(POSTS, APOLOGY, model := labeller(), context="above")
    assert [asked.split("\n")[0] for asked in model.asked if "Earlier" in asked] == [
        "Earlier post: Why?"
    ]


@pytest.mark.parametrize(
    ("definitions", "context", "said"),
    [
        (["apology"], None, "to a sentence"),
        ({"apology": " "}, None, "to a sentence"),
        ({"above": "It is."}, None, "would overwrite"),
        (APOLOGY, "parent", "no column 'parent'"),
    ],
)
def test_arguments_are_checked_before_a_model_is_loaded(definitions, context, said):
    with pytest.raises(ut.InputError, match=said):
        ut.annotate(POSTS, definitions, None, context=context)
