"""Texts in the frame that their row names."""

from typing import Literal

import pandas as pd

from undertone.models.interface import Prompt
from undertone.resources import load_prompts


def as_dialogues(rows: pd.DataFrame, form: Literal["probe", "reply"]) -> list[Prompt]:
    frames = load_prompts("empathy/prompts/dialogue.yaml")
    return [
        Prompt(frames[row["frame"]][form].format_map(row).strip(), frames[row["frame"]]["system"])
        for row in rows.to_dict("records")
    ]
