"""Reads the sheets that come back, as a spreadsheet saves them."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from undertone.errors import InputError
from undertone.papers.corpus_files import CorpusError, read_sheet

WORKBOOKS, TEXT_FILES = {".xlsx", ".xlsm", ".xls", ".ods"}, {".csv", ".tsv", ".txt"}
MAX_BYTES = 10 * 2**20
QUESTIONS = {"resonance": "warmer", "recognition": "more_understanding"}
ANSWERS = {"a": "a", "b": "b", "reply a": "a", "reply b": "b"}
ANSWERS |= dict.fromkeys(["same", "the same", "tie", "equal", "="], "same")


def read_returns(paths: Sequence[Path], key: pd.DataFrame) -> pd.DataFrame:
    """Read the raters' answers. A row's code says whose it is, so a file may have any name.

    Args:
        paths: The returned workbooks or text files.
        key: The rows of `KEY`.

    Returns:
        A row for each pair and question of every rater who answered. `preferred` is 1 for the high
        reply, 0 for the low one, a half for "same", and null for a blank.

    Raises:
        InputError: A file, code or answer cannot be read, a pair is answered twice, or none is.
    """
    rows = pd.concat(map(_read_file, paths), ignore_index=True)
    _refuse(
        rows[~rows.code.isin(key.code)],
        "the code '{code}' is not in this run's key. Restore it if it was edited. Otherwise the "
        "sheet is of another run: use that run's name, seed and settings",
    )
    answered = rows.dropna(subset="answer")
    twice = answered[answered.duplicated(["code", "question"], keep=False)]
    _refuse(
        twice.assign(again=twice.groupby(["code", "question"]).place.transform("last")),
        "the pair '{code}' is answered again in {again}. Keep one of the two, and give each rater "
        "a sheet of their own",
    )
    if answered.empty:
        raise InputError(
            f"No sheet in {paths[0].parent} has an answer. Put the filled sheets there, or unset "
            "returned_sheets."
        )
    raters = key.rater[key.code.isin(answered.code)]
    asked = key[key.rater.isin(raters)].merge(pd.DataFrame({"question": list(QUESTIONS)}), "cross")
    table = asked.merge(answered, "left", ["code", "question"])
    chose_high = (table.answer == table.high_side).astype(float).mask(table.answer == "same", 0.5)
    return table.assign(preferred=chose_high.where(table.answer.notna()))


def _read_file(path: Path) -> pd.DataFrame:
    try:
        cells = read_sheet(_as_text(path), path, ["code", *QUESTIONS.values()]).cells
    except CorpusError as error:
        raise InputError(
            f"{error.fault}. Keep the sheet's header and columns, and save it as .xlsx or .csv."
        ) from None
    cells = cells[(cells != "").any(axis=1)]
    rows = cells.assign(place=[f"{path}, line {line}" for line in cells.index]).melt(
        ["place", "code"], var_name="column", value_name="typed"
    )
    answers = rows.typed.str.casefold().str.rstrip(".").map(ANSWERS)
    _refuse(
        rows[answers.isna() & (rows.typed != "")],
        "column '{column}' has '{typed}' for the pair '{code}'. Write A, B or same, or nothing",
    )
    questions = {column: facet for facet, column in QUESTIONS.items()}
    return rows.assign(
        code=rows.code.str.casefold(), question=rows.column.map(questions), answer=answers
    )


def _as_text(path: Path) -> str:
    suffix = path.suffix.casefold()
    if suffix not in WORKBOOKS | TEXT_FILES or path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is no sheet of at most {MAX_BYTES // 2**20} MB. Save it as .xlsx, .ods or "
            ".csv, or move it out of the folder."
        )
    if suffix in TEXT_FILES:
        # Only codes and answers are read, which are ASCII in every code page that Excel writes.
        return path.read_bytes().decode("utf-8-sig", errors="replace")
    try:
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python(False)
    except CalamineError as error:
        raise CorpusError(path, f"the workbook cannot be opened ({error})") from None
    text = io.StringIO()  # a line for each row, so that errors give the row's number
    csv.writer(text).writerows([" ".join(str(cell).split()) for cell in row] for row in rows)
    return text.getvalue()


def _refuse(wrong: pd.DataFrame, problem: str) -> None:
    if len(wrong):
        raise InputError(f"{{place}}: {problem}.".format_map(wrong.iloc[0].to_dict()))
