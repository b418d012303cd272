"""Data frames as notebooks hold them."""

import numpy as np
import pandas as pd
import pytest

import undertone as ut
from undertone.errors import InputError
from undertone.inputs.tables.frames import read_frame
from undertone.inputs.tables.table import TEXT, Column
from undertone.inputs.tables.times import read_times

COLUMNS = {"text": TEXT, "label": Column("label stance")}
SPELLINGS = {"high": "high true 1", "low": "low false 0"}


def read(frame):
    return read_frame(frame, "texts", COLUMNS, max_rows=3)


@pytest.mark.parametrize(
    "labels",
    [
        ["High ", "low", None],
        [True, False, pd.NA],
        [1.0, 0.0, np.nan],
        pd.array([1, 0, None], "Int64"),
        pd.array([True, False, None], "boolean"),
        np.array([1, 0, np.nan], "float32"),
        pd.Categorical(["high", "low", None]),
        pd.Categorical([1, 0, None]),
    ],
)
def test_labels_of_any_type_are_read_by_position(labels):
    frame = pd.DataFrame({"Tweet": ["a", "b", 3], "stance": labels, 7: [[], [], []]}, [9, 9, 2])
    before = frame.copy()
    table = read(frame)
    assert table.text("text").to_dict() == {0: "a", 1: "b", 2: "3"}
    assert table.labels("label", SPELLINGS).fillna("null").tolist() == ["high", "low", "null"]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("index", "row"),
    [
        ([5, 3], "row 3,"),
        (["x", "y"], "row 'y',"),
        ([4, 4], r"row 4 \(position 1\),"),
        (pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]), r"row \('a', 2\),"),
    ],
)
def test_an_error_names_the_argument_and_the_index_label(index, row):
    with pytest.raises(InputError, match=f"`texts`, {row} column 'post': the cell is empty"):
        read(pd.DataFrame({"post": ["a", None]}, index)).text("text")


def test_our_own_name_settles_which_column_is_meant():
    assert read(pd.DataFrame({"tweet": ["a"], "text": ["b"]})).text("text").tolist() == ["b"]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (["a"], "must be a pandas DataFrame, and is of type list"),
        (pd.Series(["a"]), "is of type Series"),
        (pd.DataFrame({"text": []}), "has no rows"),
        (pd.DataFrame({"text": list("abcd")}), "over 3 rows"),
        (pd.DataFrame({"words": ["a"]}), r"no column for text.*words.*texts\.rename"),
        (pd.DataFrame({"body": ["a"], "post": ["b"]}), r"could each be the text.*texts\.rename"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "could each be the text"),
        (pd.DataFrame({"text": [["a", "b"]]}), "row 0, column 'text': the cell holds a list"),
        (
            pd.DataFrame({"text": ["a"], "label": [7]}),
            "'7' is none of high, low. Say what it means",
        ),
    ],
)
def test_a_refusal_gives_a_remedy_for_a_notebook(frame, message):
    with pytest.raises(InputError, match=message) as caught:
        read(frame).without_broken_texts("text").labels("label", SPELLINGS)
    assert "own" not in str(caught.value)


def test_a_misspelt_column_gets_a_suggestion():
    posts = pd.DataFrame(
        {"id": [1, 2], "parent_id": [None, 1], "Apology": ["no", "yes"], "score": 1}
    )
    with pytest.raises(InputError, match=r"no column for apolgy.*Is 'Apology' meant\?"):
        ut.effects(posts, moves=["apolgy"], outcome="score")


def test_what_is_assumed_reaches_a_notebook_once_and_a_clean_table_says_nothing(caplog):
    def times(*cells):
        table = read_frame(pd.DataFrame({"time": cells}), "posts", {"time": Column("time")}, 9)
        return [read_times(table, "time") for _ in range(2)]

    times(*pd.date_range("2026-03-14", periods=3))
    assert not caplog.records
    times("2026-03-14 10:00", "2026-03-14 11:00Z", "14 March 2026")
    assert [(record.levelname, record.getMessage()) for record in caplog.records] == [
        ("WARNING", "`posts`: Times in 'time' without a zone, taken as UTC: 2 of 3.")
    ]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([" a\r\nb\N{NO-BREAK SPACE}", None, "\té "], dtype="str"),
        pd.Series([True, None, False], dtype="boolean"),
        pd.Series([2**62 + 1, None, -3], dtype="Int64"),
        pd.Series([True, False, True]),
    ],
)
def test_a_typed_column_is_read_as_its_objects_are(column):
    typed, plain = (
        read_frame(pd.DataFrame({"text": each}), "rows", {"text": TEXT}, 9).cells
        for each in (column, column.astype(object))
    )
    pd.testing.assert_frame_equal(typed, plain)
