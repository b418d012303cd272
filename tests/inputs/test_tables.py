"""Tables as people save them."""

import csv
import io
import json
from functools import cache

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from undertone.errors import InputError
from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.reader import read_items
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.settings import OwnFile
from undertone.inputs.tables import streams
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.times import read_times
from undertone.inputs.texts.reader import read_concept

READERS = {
    "stance": read_items,
    "predictions": lambda file: read_predictions(file, None).reset_index(drop=True),
    "threads": lambda file: read_posts(file)[0],
    "politeness": read_concept,
}


def own(path, columns=None, labels=None):
    return OwnFile("stance", path, columns or {}, labels or {})


def delimited(rows, separator=",", ending="\n"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def save(folder, form, rows):
    path = folder / f"table.{form if form in {'xlsx', 'jsonl', 'parquet', 'tsv'} else 'csv'}"
    header, *body = rows
    if form == "xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_urls": False}) as book:
            book.add_worksheet("Notes").write(0, 0, "See the next sheet")
            sheet = book.add_worksheet()
            for number, row in enumerate([["My data"], [], *rows]):
                sheet.write_row(number, 1, row)
    elif form == "jsonl":
        path.write_text(
            "\n\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in body)
        )
    elif form == "parquet":
        pd.DataFrame(body, columns=header).to_parquet(path)
    else:
        text = {
            "csv": lambda: delimited(rows),
            "tsv": lambda: delimited(rows, "\t"),
            "semicolons": lambda: delimited(rows, ";"),
            "mark": lambda: "\ufeff" + delimited(rows),
            "windows": lambda: delimited(rows, ending="\r\n"),
            "title": lambda: "Export of 3 May, all rows\n\n" + delimited(rows),
            "empty rows": lambda: delimited(
                [r for row in rows for r in (row, [""] * len(row), [])]
            ),
            "capitals": lambda: delimited([[n.upper().replace("_", " ") for n in header], *body]),
        }
        path.write_bytes(text[form]().encode())
    return path


FORMS = ["tsv", "semicolons", "mark", "windows", "title", "empty rows", "capitals"]
FORMS += ["xlsx", "jsonl", "parquet"]


@cache
def as_shipped(name):
    return READERS[name](own(ROOT / "examples" / f"{name}.csv"))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", READERS)
def test_each_example_reads_the_same_however_it_is_saved(name, form, tmp_path):
    clean = ROOT / "examples" / f"{name}.csv"
    saved = save(tmp_path, form, list(csv.reader(clean.read_text().splitlines())))
    pd.testing.assert_frame_equal(READERS[name](own(saved)), as_shipped(name))


@pytest.mark.parametrize("form", FORMS)
def test_words_that_look_like_nothing_and_long_ids_survive(form, tmp_path):
    texts, ids = ["None", "NA", "null"], ["1583000000000000001", "007", "NaN"]
    labels = ["None", " Favour", "\N{FULLWIDTH LATIN CAPITAL LETTER P}RO"]
    rows = [["id", "Tweet", "Topic", "Stance"], *zip(ids, texts, texts, labels, strict=True)]
    items = read_items(own(save(tmp_path, form, rows)))
    assert (list(items.item_id), list(items.text), list(items.target)) == (ids, texts, texts)
    assert list(items.label) == ["none", "favor", "favor"]


@given(st.lists(st.text('ab ,;|\t"\n{}é', min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_text_comes_back_as_it_was_saved(tmp_path_factory, texts):
    rows = [["target", "text"], *(["t", text] for text in texts)]
    # A quoted cell with a line break and a tab can look just like two rows of a TSV without quotes.
    ambiguous = any("\n" in text and "\t" in text for text in texts)
    for form in ["csv", "semicolons"] + ["tsv"] * (not ambiguous):
        path = save(tmp_path_factory.getbasetemp(), form, rows)
        assert list(read_items(own(path)).text) == texts


def test_other_headers_and_codes_are_read_as_stated(tmp_path):
    rows = [
        ["Body Text", "issue", "y"],
        *(["t", "x", code] for code in ["0", "1.0", "-1", "?", ""]),
    ]
    columns = {"text": "body text", "target": "Issue", "label": "y"}
    labels = {"0": "neutral", "1": "favor", "-1": "Against", "?": "null"}
    items = read_items(own(save(tmp_path, "csv", rows), columns, labels))
    assert list(items.label.fillna("-")) == ["none", "favor", "against", "-", "-"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("text,target,label\n\na,b,2", r"row 3, column 'label': '2' is none of.*\{2: favor\}"),
        ("text,target\na,\n", "row 2, column 'target': the cell is empty. Correct"),
        ("id,text,target\n1,a,b\n1.0,c,d", "row 3, column 'id': '1.0' repeats"),
        ("id,text,target\n1.58E+18,a,b", "row 2, column 'id'.*rounded.*as text"),
        ("comment,post,target\na,b,c", "'comment' and 'post' could each be the text"),
        ("text,issue\na,b", "no column for target. Its header seems to be: text, issue"),
        ("target,text\na,b, and c", "row 2: it has more cells"),
        ('target,text\na,"b\nc,d', "line 2: the row is cut short"),
        ("target,text,label\nx,one line\nanother,favor", "row 2: it has fewer cells"),
        ("target,text\n", "no row under the header"),
        ("", "no column for text, target"),
        ("target,text\na," + "x" * 20_001, "over 20,000 characters"),
        ("target,text\na,caf\xe9", "line 2: the text is not UTF-8. Save"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_gives_its_place_and_its_remedy(content, said, tmp_path):
    (path := tmp_path / "mine.csv").write_bytes(content.encode("latin-1"))
    with pytest.raises(InputError, match=f"mine.csv.*{said}"):
        read_items(own(path))


@pytest.mark.parametrize("form", ["xlsx", "parquet", "jsonl"])
def test_an_id_that_was_stored_as_a_float_is_refused(form, tmp_path):
    path = save(tmp_path, form, [["id", "text", "target"], [1.583e18, "a", "b"]])
    with pytest.raises(InputError, match="rounded"):
        read_items(own(path))


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet", "jsonl"])
def test_a_damaged_file_is_named(suffix, tmp_path):
    (path := tmp_path / f"mine.{suffix}").write_text("text,target")
    with pytest.raises(InputError, match=f"mine.{suffix}"):
        read_items(own(path))


def test_too_many_rows_or_bytes_are_refused(tmp_path, monkeypatch):
    file = own(save(tmp_path, "csv", [["text"], *["a"] * 4]))
    with pytest.raises(InputError, match="over 3 rows"):
        read_own(file, {"text": Column("text", required=True)}, max_rows=3)
    monkeypatch.setattr(streams, "MAX_BYTES", 5)
    with pytest.raises(InputError, match=r"MB. Split it"):
        read_items(file)


def times(folder, *cells):
    path = save(folder, "semicolons", [["n", "time"], *enumerate(cells)])
    return read_times(read_own(own(path), {"time": Column("time", required=True)}, 9), "time")


@pytest.mark.parametrize(
    "spelt",
    [
        *["2026-03-14 15:30", "2026-03-14T16:30:00+01:00", "14/03/2026 15:30", "3/14/26 3:30 PM"],
        *["14.03.2026 15:30", "Sat Mar 14 15:30:00 +0000 2026", "1773502200", "1773502200000"],
        "202603141530",
    ],
)
def test_a_time_in_its_usual_spellings(spelt, tmp_path):
    read = times(tmp_path, spelt, "")
    assert (read.iloc[0], read.isna().iloc[1]) == (pd.Timestamp("2026-03-14 15:30", tz="UTC"), True)


def test_the_order_of_day_and_month_comes_from_the_column_or_is_asked_for(tmp_path):
    assert times(tmp_path, "03/04/2026", "14/04/2026").iloc[0].month == 4
    for cells in (["03/04/2026"], ["03/14/2026", "14/03/2026"]):
        with pytest.raises(InputError, match="its day or its month first"):
            times(tmp_path, *cells)
    with pytest.raises(InputError, match=r"row 2.*is no time"):
        times(tmp_path, "15:30")


@pytest.mark.parametrize("spelt", ["26-03-04 15:30", "1860", "2000", "1200-01-01", "99999999999"])
def test_a_time_that_would_be_misread_is_refused(spelt, tmp_path):
    with pytest.raises(InputError, match=f"row 2, column 'time': '{spelt}'"):
        times(tmp_path, spelt)


@pytest.mark.parametrize("header", ["Date, time", "Date;\ntime"])
@pytest.mark.parametrize("form", ["csv", "semicolons"])
def test_a_header_may_hold_the_separator_or_a_line_break(header, form, tmp_path):
    path = save(tmp_path, form, [[header, "text", "target"], ["2020", "hello", "x"]])
    assert read_items(own(path))[["text", "target"]].to_numpy().tolist() == [["hello", "x"]]


def test_in_a_tsv_without_quoting_quotation_marks_are_text_or_else_asked_about(tmp_path):
    def read(texts):
        (path := tmp_path / "mine.tsv").write_text("\nx\t".join(["target\ttext", *texts]))
        return list(read_items(own(path)).text)

    texts = ['"Opened', "plain", 'closed"', '"Never again" he said']
    assert read(texts) == texts
    with pytest.raises(InputError, match="line 2: a quotation mark may be part of this text"):
        read(texts[:3])


def test_half_an_emoji_is_marked_and_the_rest_kept(tmp_path):
    path = save(tmp_path, "jsonl", [["text", "target"], ["cut \ud83d", "whole \N{FIRE}"]])
    assert list(read_items(own(path)).iloc[0][["text", "target"]]) == [
        "cut \ufffd",
        "whole \N{FIRE}",
    ]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("order", [["id", "text"], ["text", "id"]])
def test_a_carriage_return_that_pandas_leaves_unquoted_stays_in_its_text(
    tmp_path, separator, order
):
    rows = pd.DataFrame({"id": ["1", "2"], "text": ["one\rtwo\r\rthree", "four"]})[order]
    path = tmp_path / "table.csv"
    path.write_bytes("".join(f"{separator.join(r)}\n" for r in [order, *rows.to_numpy()]).encode())
    cells = read_own(own(path), {name: Column(name, required=True) for name in order}, 10).cells
    assert (list(cells.id), list(cells.text)) == (["1", "2"], ["one\ntwo\n\nthree", "four"])


def test_whole_rows_may_end_in_a_carriage_return_under_a_header_that_does_not(tmp_path):
    (path := tmp_path / "table.csv").write_bytes(b"id,text\n1,one\r2,two\r3,three\n4,four\r")
    cells = read_own(own(path), {"text": Column("text", required=True)}, 10).cells
    assert list(cells.text) == ["one", "two", "three", "four"]
