"""A rater's sheet, as a workbook. It holds nothing that tells the pairs or the sides apart."""

import math
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook

from undertone.resources import load_prompts

TEXT_WIDTH = 48  # characters
SHOWN = {"code": "Code", "message": "Client", "reply_a": "Reply A", "reply_b": "Reply B"}
QUESTIONS = {"resonance": "Warmer", "recognition": "More understanding"}
LINE_POINTS, MOST_POINTS = 15, 409


def write_sheet(rows: pd.DataFrame, path: Path) -> None:
    """Write one rater's workbook.

    Every cell is written as a string, so a reply that begins with = is no formula.

    Args:
        rows: That rater's rows of `KEY`.
        path: The .xlsx file.
    """
    instructions = load_prompts("empathy/prompts/panel.yaml")["instructions"]
    header, first_answer = len(instructions) + 1, len(SHOWN)
    with Workbook(path) as book:
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})  # for equal files
        sheet = book.add_worksheet("pairs")
        cell = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@", "bottom": 4})
        for column, width in enumerate([12, *[TEXT_WIDTH] * 3, 10, 20, 24]):
            sheet.set_column(column, column, width)
        for line, sentence in enumerate(instructions):
            sheet.write_string(line, 0, sentence)
        names = [*SHOWN.values(), *QUESTIONS.values(), "Comment"]
        sheet.write_row(header, 0, names, book.add_format({"bold": True, "bottom": 1}))
        for line, texts in enumerate(rows[list(SHOWN)].to_numpy(), header + 1):
            sheet.set_row(line, min(MOST_POINTS, LINE_POINTS * (1 + max(map(_lines, texts)))), cell)
            for column, text in enumerate(texts):
                sheet.write_string(line, column, text, cell)
        choices = {"validate": "list", "source": ["A", "B", "same"], "error_type": "warning"}
        last_answer = first_answer + len(QUESTIONS) - 1
        sheet.data_validation(header + 1, first_answer, header + len(rows), last_answer, choices)
        sheet.freeze_panes(header + 1, 0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)


def _lines(text: str) -> int:
    return sum(max(1, math.ceil(len(line) / (TEXT_WIDTH - 4))) for line in text.split("\n"))
