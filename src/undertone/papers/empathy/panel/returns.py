"""Reads the sheets that come back, as a spreadsheet saves them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from undertone.annotation.sheets import CODE, read_filled
from undertone.errors import InputError
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.sources import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, OwnFile

ENCODINGS = {b"\xef\xbb": "utf-8", b"\xff\xfe": "utf-16"}  # by the byte-order mark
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


class _Returned(OwnFile):
    """A returned sheet, for which no setting can say how it is to be read."""

    @cached_property
    def format(self) -> str:
        return self.path.suffix.casefold().replace(".xlsm", ".xlsx")

    def column_remedy(self, column: str) -> str:
        return "give it the header that the blank sheet has"


def _read_file(path: Path) -> pd.DataFrame:
    file = _Returned("returned_sheets", path, {}, {})
    if file.format not in (*WORKBOOK_SUFFIXES, *TEXT_SUFFIXES) or path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is no sheet of at most {MAX_BYTES // 2**20} MB. Save it as .xlsx, .ods or "
            ".csv, or move it out of the folder."
        )
    # Only codes and answers are read, which are ASCII in every code page that Excel writes.
    file = replace(file, encoding=ENCODINGS.get(path.read_bytes()[:2], "latin-1"))
    asked = {column: Column(column, required=True) for column in QUESTIONS.values()}
    cells = read_filled(file, [CODE | asked]).cells
    rows = cells.assign(place=list(map(file.locate, cells.index))).melt(
        ["place", "code"], var_name="column", value_name="typed"
    )
    answers = rows.typed.str.casefold().str.rstrip(".").map(ANSWERS)
    _refuse(
        rows[answers.isna() & (rows.typed != "")],
        "column '{column}' has '{typed}' for the pair '{code}'. Write A, B or same, or nothing",
    )
    questions = {column: facet for facet, column in QUESTIONS.items()}
    return rows.assign(question=rows.column.map(questions), answer=answers)


def _refuse(wrong: pd.DataFrame, problem: str) -> None:
    if len(wrong):
        raise InputError(f"{{place}}: {problem}.".format_map(wrong.iloc[0].to_dict()))
