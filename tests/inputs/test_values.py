"""Numbers, ids, labels and times, as people and their programs write them."""

import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.reader import read_items
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.dates import date_readings, split_time
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.frames import read_frame
from undertone.inputs.tables.numbers import read_numbers
from undertone.inputs.tables.times import read_times
from undertone.inputs.texts.reader import LABELLED_COLUMNS, _labelled_texts


@pytest.fixture
def column(own):
    def table(cells, **settings):
        file = own("mine.tsv", "\n".join(["x", *cells]), **settings)
        return read_own(file, {"x": Column("x", required=True)}, 99)

    return table


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("2,500|1,234,567|3", [2500, 1234567, 3]),
        ("2,500|1,234.5|0.5", [2500, 1234.5, 0.5]),
        ("2.500|1.234,5|0,125|1,125", [2500, 1234.5, 0.125, 1.125]),
        ("2 500|2'500|1,00,000|−3|1e-2|.5|3,5", [2500, 2500, 100000, -3, 0.01, 0.5, 3.5]),
        ("1.333|2.667|3", [1.333, 2.667, 3]),
    ],
)
def test_a_column_settles_its_decimal_sign(column, cells, numbers):
    assert list(read_numbers(column(cells.split("|")), "x")) == numbers


@pytest.mark.parametrize("cells", ["975|2,500", "975|1.025", "5|1.200", "0.5|0,5|1.025"])
def test_a_separator_that_could_be_a_decimal_sign_is_asked_about(column, cells):
    with pytest.raises(InputError, match=r"thousands separator.*decimal: \{stance: point\}"):
        read_numbers(column(cells.split("|")), "x")


@pytest.mark.parametrize("settings", [{}, {"decimal": "comma"}])
def test_a_cell_that_is_stored_as_a_number_is_that_number(own, tmp_path, settings):
    columns = {"x": Column("x", required=True)}
    pd.DataFrame({"x": [1.125, "2,5", 150]}).to_excel(tmp_path / "a.xlsx", engine="xlsxwriter")
    (frame := pd.DataFrame({"x": [1.125, 2.5, 150]})).to_parquet(tmp_path / "a.parquet")
    tables = [read_own(own(name, **settings), columns, 9) for name in ("a.xlsx", "a.parquet")]
    for table in [*tables, read_frame(frame, "texts", columns, 9)]:
        assert list(read_numbers(table, "x")) == [1.125, 2.5, 150]
        assert table.text("x").iloc[0] == "1.125"


def test_the_highest_scores_stay_high_once_the_decimal_sign_is_stated(own):
    content = 'text,score\na,25\nb,900\nc,"2,000"\nd,"2,500"'
    table = read_own(own("mine.csv", content, decimal="point"), LABELLED_COLUMNS, 9)
    assert list(_labelled_texts(table).high[[0, 2, 3]]) == [False, True, True]
    table = read_own(own("mine.csv", decimal="comma"), LABELLED_COLUMNS, 9)
    assert list(read_numbers(table, "label")) == [25, 900, 2, 2.5]


def test_a_word_for_no_value_can_be_stated_and_a_row_of_totals_is_no_text(own, column):
    with pytest.raises(InputError, match=r"'unsure' is no number.*\{unsure: null\}"):
        read_numbers(column(["1", "unsure"]), "x")
    assert read_numbers(column(["1", "unsure"], labels="{unsure: null}"), "x").count() == 1
    assert read_numbers(table := column(["1", "NA", "NaN"]), "x").count() == 1
    assert "Cells such as NA in 'x', read as empty: 2 of 3" in table.file.notes[-1]
    table = read_own(own("mine.csv", "text,score\na,1\nb,2\nc,3\nTotal,6"), LABELLED_COLUMNS, 9)
    with pytest.raises(InputError, match=r"row 5.*summary row"):
        _labelled_texts(table)


def test_an_id_with_a_thousands_separator_stays_distinct(column):
    assert list(column(["1", "1,000", "2.000", "3.0"]).key("x")) == ["1", "1,000", "2.000", "3"]


def test_words_that_yaml_reads_as_something_else_work_in_the_settings(own):
    content = "No,text,target,label\n7,a,t,no\n8,b,t,Yes\n9,c,t,2\n10,d,t,NULL\n11,e,t,None"
    labels = "{no: against, yes: favor, 2.0: none, null: null}"
    items = read_items(own("mine.csv", content, labels=labels, columns="{item_id: No}"))
    assert list(items.label.fillna("-")) == ["against", "favor", "none", "-", "none"]
    assert items.item_id[0] == "7"
    with pytest.raises(InputError, match=r'\{"\+1": favor\}'):
        read_items(own("mine.csv", "text,target,label\na,t,+1"))


def test_predictions_without_ids_are_matched_by_row_unless_something_speaks_against_it(own):
    items = read_items(own("items.csv", "id,text,target\nb,x,t\na,y,t"))
    file = own("p.csv", "model,label\np,pro\nq,con\np,con\nq,", "predictions")
    assert list(read_predictions(file, items).item_id) == ["b", "b", "a", "a"]
    assert "matched by row" in file.notes[1]
    for content, said in {
        "label\npro": "1 rows cannot be matched by row to 2 items",
        "text,label\ny,pro\nx,con": "row 2, column 'text': 'y' is not the text of the item",
        "sentence,label\ny,pro\nx,con": "'y' is not the text of the item",
        ",label\n1,pro\n0,con": "a column without a header may hold the items' ids",
        "Unnamed: 0,label\n1,pro\n0,con": "'Unnamed: 0' may hold the items' ids",
        "exampleId,label\na,pro\nb,con": "'exampleId' may hold the items' ids",
    }.items():
        with pytest.raises(InputError, match=said):
            read_predictions(own("p.csv", content, "predictions"), items)
    file = own("p.csv", table="predictions", columns="{item_id: null}")
    assert list(read_predictions(file, items).item_id) == ["b", "a"]


SAME_TIME = """
2026-03-12 15:30|2026-03-12T15:30:00.000Z|2026-03-12T15:30:00.000000000Z|2026-03-12 10:30-05
2026-03-12T21:00+0530|2026-03-12 16:30 +01:00|2026-03-12 15:30:00 +0000 UTC|2026-03-12 15:30 UTC
2026-03-12 16:30 GMT+1|2026-03-12 10:30 UTC-05:00|2026-03-12 21:00 UTC +5:30|2026-03-12 10:30−05:00
Thu Mar 12 2026 16:30:00 GMT+0100 (Central European Time)|Thu, 12 Mar 2026 10:30:00 -0500 EST
Thu Mar 12 15:30:00 +0000 2026|Thu Mar 12 16:30:00 2026 +0100|12/Mar/2026:15:30:00 +0000
Mar 12, 2026 · 3:30 PM UTC|3:30 p.m. - 12 Mar 2026|Thursday, March 12th, 2026 at 3:30pm
12-Mar-26 15:30|2026/3/12 15h30|2026.03.12 15:30:00,0|20260312T163000+0100|202603121530
15:30 Thu 12.03.2026|13 March 2026 12:30 AM +09:00|2026年3月12日 15:30
12/Mar/26:15:30:00|2026-3-12 15:30:0|2026-03-12T21+05:30
1773329400|1773329400.0|1773329400000|1773329400000000|1773329400000000000
"""


def test_every_accepted_way_of_writing_a_time_gives_the_same_instant(column):
    cells = SAME_TIME.strip().replace("\n", "|").split("|")
    assert set(read_times(column(cells), "x")) == {pd.Timestamp("2026-03-12 15:30", tz="UTC")}


@pytest.mark.parametrize(
    "cells",
    [
        ["Thu 12/03/2026 23:50", "Fri 13/03/2026 00:10"],
        ["11:50 PM 03/12/2026", "12:10 AM 03/13/2026"],
        ["12/03/2026", "Mon 02/03/2026"],
    ],
)
def test_the_whole_column_has_one_order_of_day_and_month(column, cells):
    assert list(read_times(column(cells), "x").dt.month) == [3, 3]


@pytest.mark.parametrize(
    "cell",
    [
        *["March 2026", "Mar 12 15:30 +0000", "2026-13-03", "2026-03", "15:30 2026", "12032026"],
        *["2026-03-12 15:30 EST", "2026-03-12 25:30", "2026-03-12 15.30", "12 Mar 2026 15:30 AM"],
        *["Fri 12 Mar 2026", "31/02/2026", "1.77333E+09", "now", "2026-03-12 15:30 +25:00"],
    ],
)
def test_no_part_of_a_time_is_filled_in_swapped_or_skipped(cell):
    date, seconds, _ = split_time(cell)
    assert seconds != seconds or not date_readings(date)


@pytest.mark.parametrize(
    ("cell", "named", "stated"),
    [
        ("02/03/2026 06:00", "day_first", "day_first"),
        ("06:00 03 02 2026", "month_first", "month_first"),
        ("46083.25", "excel", "excel"),
        ("26-03-02 06:00", "%y-%m-%d", "'%y-%m-%d %H:%M'"),
        ("2026030206", "%Y%m%d%H", "'%Y%m%d%H'"),
    ],
)
def test_an_ambiguous_time_names_the_setting_that_settles_it(column, cell, named, stated):
    with pytest.raises(InputError, match=f"row 2, column 'x'.*date_format.*{named}"):
        read_times(column([cell]), "x")
    times = read_times(column([cell], date_format=stated), "x")
    assert list(times) == [pd.Timestamp("2026-03-02 06:00", tz="UTC")]


def test_a_time_that_is_not_in_the_stated_format_is_refused(column):
    with pytest.raises(InputError, match=r"row 3.*no time in the format day_first"):
        read_times(column(["02/03/2026", "03/14/2026"], date_format="day_first"), "x")
