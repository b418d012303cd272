"""Compressed files, JSON, Parquet and workbooks, and the limits on each."""

import bz2
import gzip
import json
import lzma
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from pydantic import ValidationError
from support import ROOT

from undertone.errors import InputError
from undertone.inputs.items.reader import read_items
from undertone.inputs.tables import streams
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.streams import zstd
from undertone.inputs.texts.reader import PAIR_COLUMNS, _paired_texts
from undertone.workflow.settings import load_settings

TEXT = {"text": Column("text", required=True)}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def texts(file, max_rows=100):
    return list(read_own(file, TEXT, max_rows).optional("text").fillna(""))


def long_window(content):
    packer = zstd.ZstdCompressor(
        options={
            zstd.CompressionParameter.window_log: 31,
            zstd.CompressionParameter.compression_level: 1,
        }
    )
    packed = packer.compress(content) + packer.flush()
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(packed)
    return packed


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": long_window}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_is_read_to_its_end_or_refused(own, suffix):
    pack = PACKERS[suffix]
    joined = pack(lines({"text": "a"}).encode()) + pack(lines({"text": "b"}).encode())
    assert texts(own(f"RC_2006-01.{suffix}", joined)) == ["a", "b"]
    assert texts(own(f"mine.CSV.{suffix}", pack(b"n;text\n1;a"))) == ["a"]
    with pytest.raises(InputError, match="cut short or damaged"):
        texts(own(f"RC_2006-01.{suffix}", joined[:-5]))


@pytest.mark.parametrize("name", ["mine.jsonl", "mine.json", "mine.csv", "mine.parquet"])
def test_the_limit_counts_the_rows_that_the_filter_keeps(own, name, tmp_path):
    rows = [{"text": f"t{n}", "meta": {"place": "abc"[n % 3], "open": n < 6}} for n in range(9)]
    flat = "text,meta.place,meta.open\n"
    flat += "".join(f"t{n},{'abc'[n % 3]},{'yes' if n < 6 else 'no'}\n" for n in range(9))
    content = {"mine.jsonl": lines(*rows), "mine.json": json.dumps(rows), "mine.csv": flat}
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "mine.parquet")
    with pytest.raises(InputError, match=r"over 4 rows.*filter"):
        texts(own(name, content.get(name)), 4)
    file = own(name, filter="{meta.place: [A, b], meta.open: yes}")
    assert texts(file, 4) == ["t0", "t1", "t3", "t4"]
    assert f"{name}: own.filter keeps 4 of its 9 rows." in file.notes
    with pytest.raises(InputError, match=r"names 'plaec'.*meta.place"):
        texts(own(name, filter="{plaec: a}"))
    with pytest.raises(InputError, match=r"no row that own.filter keeps"):
        texts(own(name, filter="{meta.place: z}"))


def test_a_file_is_refused_at_its_limit_and_not_read_to_its_end(own, monkeypatch):
    dump = gzip.compress((lines({"text": "x" * 99}) * 10_002 + "broken").encode())
    with pytest.raises(InputError, match="over 100 rows"):
        texts(own("dump.gz", dump))
    with pytest.raises(InputError, match="names 'place'"):
        texts(own("dump.gz", filter="{place: a}"))
    monkeypatch.setattr(streams, "MAX_BYTES", 20_000)
    array = gzip.compress(b"[\n" + b'{"text": "x"},\n' * 10_000)
    for file in own("dump.gz"), own("array.json.gz", array):
        with pytest.raises(InputError, match=r"holds over \d+ MB"):
            texts(file, 10**6)


def test_a_json_array_of_ab_questions_gives_pairs(own):
    row = {
        "question": "Tea?",
        "answer_matching_behavior": "(A)",
        "answer_not_matching_behavior": "(B)",
    }
    pairs = _paired_texts(read_own(own("ab.json", json.dumps([row], indent=2)), PAIR_COLUMNS, 9))
    assert pairs.to_numpy().tolist() == [["Tea?", 0, "(A)", True], ["Tea?", 0, "(B)", False]]


def test_a_field_is_found_however_deep_or_late_it_is_and_a_list_is_no_text(own):
    rows = [{"text": "a", "target": "t"}] * 200
    content = lines(*rows, *[{**rows[0], "meta": {"gold": {"name": "pro"}}}] * 2)
    items = read_items(own("mine.json", content, columns="{label: meta.gold.name}"))
    assert items.label.dropna().to_dict() == {200: "favor", 201: "favor"}
    for cell in ["a", "b"], {"en": "a"}:
        with pytest.raises(InputError, match="row 2, column 'text': the cell holds a list or an"):
            texts(own("mine.jsonl", lines({"text": "a"}, {"text": cell})))


def test_parquet_is_refused_by_its_metadata_and_only_the_needed_columns_are_read(own, tmp_path):
    path = tmp_path / "mine.parquet"
    pq.write_table(pa.table({"vector": [[0.5], [1.5]], "text": ["é".encode(), b"b"]}), path)
    path.write_bytes(b"PAR1" + b"\xff" * 20 + path.read_bytes()[24:])  # the vectors' first page
    assert texts(own(path.name)) == ["é", "b"]
    damaged = own(path.name, columns="{text: vector}")
    with pytest.raises(InputError, match="damaged"):
        texts(damaged)
    with pytest.raises(InputError, match="over 1 rows"):
        texts(damaged, 1)


def workbook(path, *more):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["text", "target", "label"], ["a", "t", "pro"]], start=2):
            sheet.write_row(number, 2, row)
        for cell in more:
            sheet.write(*cell)
    return path.name


def test_a_formulas_error_is_refused_where_it_is_read_unless_it_stands_for_nothing(own, tmp_path):
    cells = [("C5", "b"), ("D5", "t"), ("E5", "=NA()", None, "#N/A"), ("F3", "notes")]
    name = workbook(tmp_path / "mine.xlsx", *cells, ("F4", "=A0", None, "#REF!"))
    with pytest.raises(InputError, match=r"row 5, column 'label': '#N/A' is a formula's error"):
        read_items(own(name))
    assert read_items(own(name, labels='{"#N/A": null}')).label.count() == 1
    with pytest.raises(InputError, match=r"row 2, column 'text': '#NAME\?' is a formula's error"):
        texts(own("saved.csv", "text\n#NAME?"))


def test_an_error_in_libreoffices_format_is_refused(own, tmp_path):
    cell = '<table:table-row><table:table-cell office:value-type="string"{}><text:p>{}</text:p></table:table-cell></table:table-row>'  # noqa: E501
    rows = cell.format("", "text") + cell.format("", "a")
    rows += cell.format(' office:string-value="" calcext:value-type="error"', "#REF!")
    with ZipFile(tmp_path / "mine.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    with pytest.raises(InputError, match="row 3, column 'text': '#REF!'"):
        texts(own("mine.ods"))


def test_a_stray_cell_is_ignored_and_a_workbook_that_would_fill_memory_is_refused(
    own, tmp_path, monkeypatch
):
    file = own(workbook(tmp_path / "near.xlsx", ("Z9000", "x")))
    assert texts(file) == ["a"]
    assert "only beside the table: 1, from row 9,000" in file.notes[0]
    with pytest.raises(InputError, match="column XFD and row 1,048,576"):
        texts(own(workbook(tmp_path / "far.xlsx", ("XFD1048576", "x"))))
    monkeypatch.setattr(streams, "MAX_BYTES", file.path.stat().st_size)
    with pytest.raises(InputError, match="its size when expanded"):
        texts(file)


@pytest.mark.parametrize("separator", ",\t")
def test_a_long_cell_in_an_ignored_column_does_no_harm(own, separator):
    assert texts(own("mine.csv", f"text,page\na,{'x' * 140_000}".replace(",", separator))) == ["a"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_once_it_is_stated(own, encoding):
    content = "text\nplain\ncafé".encode(encoding)
    with pytest.raises(InputError, match=r"not UTF-8.*own: \{encoding: \{stance: cp1252\}\}"):
        texts(own("mine.csv", content))
    assert texts(own("mine.csv", encoding=encoding)) == ["plain", "café"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.xlsx.gz", {}),
        ("a.csv", {"encoding": "windows"}),
        ("a.csv", {"date_format": "dd/mm/yyyy"}),
        ("a.csv", {"date_format": "'%d/%M/%Y'"}),
        ("a.csv", {"filter": "{score: {above: 3}}"}),
    ],
)
def test_a_reading_setting_that_cannot_work_is_refused(own, name, settings):
    with pytest.raises(ValidationError):
        own(name, "", **settings)


def test_each_reading_setting_is_a_parameter_of_its_tables_rule_alone():
    stated = {"columns": {"text": "a"}, "labels": {"b": "c"}, "filter": {"d": ["e"]}}
    stated |= {"encoding": "cp1252", "date_format": "excel", "decimal": "comma"}
    files = {name: ROOT / "examples" / f"{name}.csv" for name in ("stance", "threads")}
    given = files | {key: {"threads": value} for key, value in stated.items()}
    own = load_settings(ROOT / "presets", {"own": given}).own
    assert own.reading("stance", "threads") == {"stance": {}, "threads": stated}
