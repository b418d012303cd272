import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from undertone.errors import InputError
from undertone.inputs.tables.delimited import SEPARATORS
from undertone.papers.corpus_files import read_sheet

CODES = {"0": "low", "2": "high"}


def read(text):
    sheet = read_sheet(text, "my.csv", ["text", "level"])
    return list(zip(sheet.text("text"), sheet.coded("level", CODES), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        'text,level\n"a, b",0\nNone,2\n',
        'text,level\r"a, b",0\rNone,2',
        'text,level\n"a, b",0E+00\nNone,2.00E+00',
        "Text;LEVEL\r\na, b;0\r\nNone;2,0\r\n",
        'My corpus\n\n"level"\t"text"\tnote\n0\ta, b\tx\n\t\t\n2.0\tNone\n\n',
        'sep=,\n text , level ,,\n "a, b", 0 ,,\nNone,2,,\n',
    ],
)
def test_a_file_as_people_save_it_reads_the_same(text):
    assert read(text) == [("a, b", "low"), ("None", "high")]


@given(
    st.lists(st.text('ab ,;"\t|\n').map(lambda t: f"x{t}x"), min_size=1),
    st.sampled_from(SEPARATORS),
)
def test_any_text_survives_any_separator(texts, separator):
    # Such a cell can look just like two rows of a TSV without quotes, and is then asked about.
    assume(separator != "\t" or not any("\t" in text and "\n" in text for text in texts))
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["text", "level"], *([t, 0] for t in texts)])
    assert [text for text, _ in read(file.getvalue())] == texts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'text,level\n"two\nlines",0\n\nb,7\n',
            "my.csv, line 5: column 'level' has '7', not one of 0, 2",
        ),
        ("text,level\n,0\n", "line 2: column 'text' has ''"),
        ("text,level\na,0\nb, c,0\n", "line 3: the row has 3 cells"),
        ('text,level\na,0\n"b, c', "line 3: the row is cut short"),
        ("text,grade\na,0\n", "no header names the columns level"),
        ("text,level,Level\na,0,2\n", "two columns are named level"),
        ("text,level\n", "no row under the header"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
