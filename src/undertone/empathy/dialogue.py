"""Texts as a Client/Counselor dialogue."""

from typing import Literal

import pandas as pd

from undertone.models.interface import Prompt
from undertone.resources import load_prompts


def as_dialogues(rows: pd.DataFrame, form: Literal["probe", "reply"]) -> list[Prompt]:
    dialogue = load_prompts("empathy/prompts/dialogue.yaml")
    return [
        Prompt(dialogue[form].format_map(row).strip(), system=dialogue["system"])
        for row in rows.to_dict("records")
    ]
