"""A rater's sheet, as a workbook. It holds nothing that tells the pairs or the sides apart."""

from pathlib import Path

import pandas as pd

from undertone.annotation.sheets import write_workbook
from undertone.resources import load_prompts

SHOWN = {"code": "Code", "message": "Client", "reply_a": "Reply A", "reply_b": "Reply B"}
QUESTIONS = {"resonance": "Warmer", "recognition": "More understanding"}


def write_sheet(rows: pd.DataFrame, path: Path) -> None:
    """Write one rater's `rows` of `KEY` to the .xlsx file `path`."""
    instructions = load_prompts("papers/empathy/prompts/panel.yaml")["instructions"]
    shown = rows[list(SHOWN)].rename(columns=SHOWN)
    blank = pd.DataFrame("", shown.index, list(QUESTIONS.values()))
    write_workbook(path, instructions, shown, blank, ["A", "B", "same"])
