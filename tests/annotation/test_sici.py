"""The offered `sici`, on a user's data frame."""

import numpy as np
import pandas as pd
import pytest
from support.scripted import Scripted

from undertone.annotation.sici.rating import rate_items, sici
from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS

NEW = [*DIMENSIONS, "sici", "status"]


def by_level():
    """A rater who gives the level that the text names, and cannot read any other."""

    def answer(prompt):
        return next((level for level in "01234" if f"<level {level}>" in prompt), None)

    return Scripted(answer, rates_by="scale")


def frame(*texts, index=None, **columns):
    return pd.DataFrame({"text": list(texts), "target": "cats", **columns}, index)


def test_the_items_come_back_as_they_were_with_their_scores():
    items = pd.DataFrame(
        {
            "Tweet": [" <level 4> ", "<level 0>", "<level 2>"],
            "topic": pd.Categorical(["cats", "owls", "cats"]),
            "label": [-1, 99, np.nan],
            "id": [7, 7, 7],
        },
        pd.Index(["b", "a", "b"], name="mine"),
    )
    before = items.copy()
    rated = sici(items, by_level())
    pd.testing.assert_frame_equal(items, before)
    pd.testing.assert_frame_equal(rated.drop(columns=NEW), before)
    assert list(rated) == [*items, *NEW]
    assert (rated.scope.tolist(), rated.sici.tolist()) == ([4, 0, 2], [1, 0, 0.5])
    assert rated.status.tolist() == ["ok"] * 3


def test_it_asks_and_scores_as_the_workflow_does():
    items = frame("One {text}.", "Another.", item_id=["x", "y"], label="against")
    ours, workflows = (Scripted(lambda prompt: len(prompt) % 10 / 10) for _ in range(2))
    rated, expected = sici(items, ours), rate_items(workflows, items)
    assert ours.asked == workflows.asked
    assert rated[NEW].to_numpy().tolist() == expected[NEW].to_numpy().tolist()


def test_an_item_that_cannot_be_rated_is_null_and_counted(caplog):
    items = frame(None, "<level 2>", " ", "unread", "<level 4>", target=[*["cats"] * 4, pd.NA])
    rated = sici(items, model := by_level())
    assert rated.status.tolist() == ["no_text", "ok", "no_text", "too_long", "no_text"]
    assert rated.sici.tolist() == pytest.approx([np.nan, 0.5, *[np.nan] * 3], nan_ok=True)
    assert len(model.asked) == 2 * len(DIMENSIONS)
    assert caplog.messages == ["4 of 5 items have no SICI: 3 no_text, 1 too_long."]


def test_a_prefix_keeps_the_users_column_and_adds_a_second_rater():
    first = sici(frame("<level 4>", context="mine"), by_level(), prefix="a_")
    both = sici(first, Scripted(lambda _: "0", rates_by="scale"), prefix="b_").iloc[0]
    assert (both.context, both.a_context, both.a_sici, both.b_sici) == ("mine", 4, 1, 0)


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (["a text"], {}, "must be a pandas DataFrame"),
        (frame(), {}, "has no rows"),
        (frame("a").drop(columns="target"), {}, "no column for target"),
        (frame("", None), {}, "no row has both"),
        (frame("a", "b" * 20_001, index=[5, 9]), {}, "row 9, column 'text'.*over 20,000"),
        (frame("a", context="c", status="s"), {}, "has context, status among.*prefix='new_'"),
        (frame("a", a_sici=1), {"prefix": "a_"}, "has a_sici among"),
        (frame("a"), {"prefix": None}, "must be a string"),
        (frame("a"), {}, "There is no folder"),
    ],
)
def test_the_frame_is_checked_before_the_model_is_looked_for(items, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        sici(items, tmp_path / "no model", **options)


def test_a_file_comes_back_as_its_ids_texts_and_targets_whatever_its_labels(tmp_path):
    (path := tmp_path / "mine.csv").write_text("id,tweet,label\nx,<level 4>,-1\ny,,7\n")
    rated = sici(path, by_level(), target="cats")
    assert list(rated) == ["item_id", "text", "target", *NEW]
    assert (rated.item_id.tolist(), rated.status.tolist()) == (["x", "y"], ["ok", "no_text"])
