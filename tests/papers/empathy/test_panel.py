"""The panel's round trip. These answers are scripted: the workflow itself never simulates any."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from support.planted import PROMPTS, replies
from xlsxwriter import Workbook

from undertone.errors import InputError
from undertone.papers.empathy.analysis.evidence import perception
from undertone.papers.empathy.panel_returns import ANSWERS, PREFERENCES, preferences, read_returns
from undertone.papers.empathy.panel_sheets import panel_key, write_sheet
from undertone.papers.empathy.settings import PanelSettings, list_returns
from undertone.report.verdict import decide

SETTINGS = PanelSettings(raters=6, steered_pairs=8)
AWKWARD = [
    "=1+1",
    "@SUM(A1)",
    "007",
    "1/2",
    "None",
    'He said "no";\nI\u2019m done',
    "http://a.example",
]


def make_key(seed=0):
    generations = replies()
    awkward = np.resize(AWKWARD, len(generations))
    generations["text"] = np.where(generations.intervention == "none", "Plain.", awkward)
    return panel_key(generations, PROMPTS, SETTINGS, np.random.default_rng(seed))


KEY = make_key()


def exported(rater, folder, key=KEY):
    write_sheet(key[key.rater == rater], path := folder / "sheet.xlsx")
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def filled(rater, folder, answer=lambda pair: pair.high_side.upper()):
    rows, pairs = exported(rater, folder), KEY.set_index("code")
    for row in rows:
        if row[0] in pairs.index:
            row[4] = row[5] = answer(pairs.loc[row[0]])
    return rows


def save(rows, path, sep=",", encoding="utf-8"):
    if path.suffix == ".xlsx":
        with Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
            sheet = book.add_worksheet()
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    else:
        options = {"index": False, "header": False, "lineterminator": "\r\n"}
        pd.DataFrame([dict(enumerate(row)) for row in rows]).to_csv(
            path, sep=sep, encoding=encoding, **options
        )
    return path


def panel(folder, answer, bootstrap):
    paths = [save(filled(n, folder, answer), folder / f"{n}.xlsx") for n in range(1, 7)]
    answers = read_returns(paths, KEY)
    table = preferences(answers, bootstrap)
    assert (len(ANSWERS.to_arrow(answers)), len(PREFERENCES.to_arrow(table))) == (6 * 24 * 2, 4)
    return table, decide(next(perception(table)))[0]


def test_every_rater_has_the_same_pairs_in_an_own_order_with_balanced_sides():
    assert KEY.code.is_unique
    assert set(KEY.groupby("pair").size()) == {6}
    assert KEY.groupby("rater").pair.agg(tuple).nunique() == 6
    assert KEY.groupby(["rater", "pairs", "facet", "high_side"]).size().tolist() == [4] * 36
    assert KEY.equals(make_key())


def test_a_sheet_is_blind_and_its_text_stays_text(tmp_path):
    key = KEY[KEY.rater == 1].assign(reply_a=np.resize(AWKWARD, 24))
    rows = exported(1, tmp_path, key)
    shown = key[["code", "message", "reply_a", "reply_b"]]
    assert [row[:4] for row in rows[-24:]] == shown.to_numpy().tolist()
    assert set(AWKWARD) <= {cell for row in rows for cell in row}
    with zipfile.ZipFile(tmp_path / "sheet.xlsx") as book:
        content = b"".join(map(book.read, book.namelist())).decode()
    assert not re.search("<f>|<hyperlink|steer|calibration|resonance|written-", content)


def test_a_panel_that_sees_the_shift_makes_it_hold(tmp_path, bootstrap):
    table, verdict = panel(tmp_path, lambda pair: pair.high_side, bootstrap)
    assert (verdict, set(table.value), set(table.same_answer)) == ("holds", {1}, {1})
    assert table.alpha.isna().all()


def test_a_panel_that_calibrates_and_sees_no_shift_makes_it_fail(tmp_path, bootstrap):
    def answer(pair):
        return "same" if pair.pairs == "steered" else pair.high_side

    assert panel(tmp_path, answer, bootstrap)[1] == "fails"


def test_a_panel_that_always_says_a_is_unmeasurable(tmp_path, bootstrap):
    table, verdict = panel(tmp_path, lambda pair: "A", bootstrap)
    assert verdict == "unmeasurable"
    assert table.value.to_numpy() == pytest.approx(0.5)


def test_agreement_and_blanks_are_counted(tmp_path, bootstrap):
    pairs = sorted(set(KEY.pair[KEY.pairs == "steered"]))

    def answer(pair):
        return "" if pair.rater == 2 else "same" if pair.pair in pairs[:2] else pair.high_side

    returned = [save(filled(n, tmp_path, answer), tmp_path / f"{n}.csv") for n in (1, 2, 3)]
    partial = filled(4, tmp_path, answer)
    skipped = KEY.code[(KEY.rater == 4) & (KEY.pair == pairs[0])].item()
    returned.append(save([row for row in partial if row[0] != skipped], tmp_path / "4.csv"))
    row = preferences(read_returns(returned, KEY), bootstrap).iloc[-1]
    assert (row.pairs, row.raters, row.n, row.blank) == ("steered", 3, 23, 1)
    assert (row.value, row.alpha) == (pytest.approx(7 / 8), 1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("back.csv", {"encoding": "utf-8-sig"}),
        ("back.CSV", {"sep": ";", "encoding": "cp1252"}),
        ("back.txt", {"sep": "\t"}),
        ("back.txt", {"sep": "\t", "encoding": "utf-16"}),
        ("back.xlsx", {}),
    ],
)
def test_a_sheet_as_saved_sorted_and_typed_gives_the_clean_answers(name, options, tmp_path):
    rows = filled(3, tmp_path, lambda pair: f" Reply {pair.high_side}.")
    header = [cell.upper() for cell in rows[-25]]
    body = sorted([row[0].upper(), *row[1:]] for row in rows[-24:])
    path = save([["Returned by Kim"], [], header, [], *body], tmp_path / name, **options)
    answers = read_returns([path], KEY)
    assert (len(answers), set(answers.rater), set(answers.preferred)) == (48, {3}, {1})


@pytest.mark.parametrize(
    ("row", "column", "typed", "message"),
    [
        (6, 4, "maybe", r"row 7: column 'warmer' has 'maybe' .* Write A, B or same"),
        (6, 0, "zzzzzzzz", r"row 7: the code 'zzzzzzzz' is not in this run's key"),
        (4, 4, "Nicer", r"has no column for warmer\..*the header that the blank sheet has"),
    ],
)
def test_a_wrong_cell_is_named_with_its_remedy(row, column, typed, message, tmp_path):
    rows = filled(1, tmp_path)
    rows[row][column] = typed
    with pytest.raises(InputError, match=rf"back\.xlsx.*{message}"):
        read_returns([save(rows, tmp_path / "back.xlsx")], KEY)


def test_a_sheet_twice_of_another_run_unfilled_or_damaged_is_refused(tmp_path):
    twice = [save(filled(1, tmp_path), tmp_path / name) for name in ("a.xlsx", "b.csv")]
    with pytest.raises(InputError, match=r"a\.xlsx, row 6: .* again in .*b\.csv"):
        read_returns(twice, KEY)
    with pytest.raises(InputError, match="another run"):
        read_returns(twice[:1], make_key(seed=1))
    with pytest.raises(InputError, match="has an answer"):
        read_returns([tmp_path / "sheet.xlsx"], KEY)
    twice[0].write_bytes(twice[0].read_bytes()[:900])
    with pytest.raises(InputError, match=r"a\.xlsx: it is damaged"):
        read_returns(twice, KEY)


def test_the_folder_is_listed_without_lock_files(tmp_path):
    for name in ("kim.xlsx", "~$kim.xlsx", ".~lock.kim.xlsx#"):
        (tmp_path / name).touch()
    assert list_returns(tmp_path) == [tmp_path / "kim.xlsx"]
