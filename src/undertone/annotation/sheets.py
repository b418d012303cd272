"""Writes a blind sheet for people to fill in, and reads it as it comes back.

A row has a code, and nothing that says how it was made.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook

from undertone.inputs.tables.columns import Column, Layout
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.frames import read_frame
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.table import OwnTable

# Consonants, so that no spreadsheet takes a code for a number, a date or a word to correct.
CODE_LETTERS, CODE_LENGTH = "bcdfghjklmnpqrstvwxz", 8
NOT_NEEDED, UNSURE = "not needed", "?"  # in a cell that asks nothing, and for no answer
CODE = {"code": Column("code data.code", required=True)}
MAX_ROWS = 100_000
TEXT_WIDTH, LONGEST_LIST = 48, 255  # characters. Excel offers no longer list of choices
LINE_POINTS, MOST_POINTS = 15, 409


def row_code(shown: tuple[object, ...]) -> str:
    """Hash what a row shows, so that an answer is never matched with another text."""
    digest = hashlib.sha256("\0".join(map(str, shown)).encode()).digest()
    return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:CODE_LENGTH])


def codes_of(posts: pd.DataFrame) -> pd.Series:
    """Give each post the code under which a sheet shows it, from its `post_id` and `text`."""
    return pd.Series(map(row_code, zip(posts.post_id, posts.text, strict=True)), posts.index)


def write_workbook(
    path: Path,
    instructions: Sequence[str],
    shown: pd.DataFrame,
    answers: pd.DataFrame,
    choices: Sequence[str],
    draw_weights: pd.Series | None = None,
) -> None:
    """Write a sheet. Every text is a string, so a text that begins with = is no formula.

    Args:
        path: The .xlsx file.
        instructions: The lines above the header.
        shown: The code and then the texts of each row, under their headers.
        answers: What the cells to be filled in hold at first, under their headers.
        choices: The answers that those cells offer, if any.
        draw_weights: Each row's weight in the draw, for a last, hidden column.
    """
    header, first_answer = len(instructions) + 1, shown.shape[1]
    names = [*shown, *answers, "Comment"]
    widths = [12, *[TEXT_WIDTH] * (first_answer - 1), *(max(12, len(n) + 2) for n in answers), 24]
    with Workbook(path) as book:
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})  # for equal files
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True, "bottom": 1})
        cell = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@", "bottom": 4})
        for line, sentence in enumerate(instructions):
            sheet.write_string(line, 0, sentence)
        for column, (name, width) in enumerate(zip(names, widths, strict=True)):
            sheet.set_column(column, column, width)
            sheet.write_string(header, column, name, bold)
        for line, texts in enumerate(pd.concat([shown, answers], axis=1).to_numpy(), header + 1):
            sheet.set_row(line, min(MOST_POINTS, LINE_POINTS * (1 + max(map(_lines, texts)))), cell)
            for column, text in enumerate(texts):
                if text:
                    sheet.write_string(line, column, text, cell)
        offered = {"validate": "list", "source": list(choices), "error_type": "warning"}
        if choices and len(shown) and len(",".join(choices)) <= LONGEST_LIST:
            last = header + len(shown), len(names) - 2
            sheet.data_validation(header + 1, first_answer, *last, offered)
        if draw_weights is not None:
            cells = draw_weights.astype(object).where(draw_weights.notna(), None)
            sheet.write_column(header, len(names), ["draw_weight", *cells])
            sheet.set_column(len(names), len(names), options={"hidden": True})
        sheet.freeze_panes(header + 1, 0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)


def read_filled(given: OwnFile | pd.DataFrame, layouts: Sequence[Layout]) -> OwnTable:
    """Read a filled sheet in any format of a user's table, by the first layout that fits.

    Its `code`, if the layout has `CODE`, is in lower case again, whatever a spreadsheet made of it.
    """
    if isinstance(given, OwnFile):
        table = read_own(given, layouts, MAX_ROWS)
    else:
        table = read_frame(given, "human_labels", layouts, MAX_ROWS)
    if "code" not in table:
        return table
    return replace(table, cells=table.cells.assign(code=table.text("code").str.casefold()))


def _lines(text: str) -> int:
    return sum(max(1, math.ceil(len(line) / (TEXT_WIDTH - 4))) for line in text.split("\n"))
