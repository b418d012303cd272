"""Formats items and prompts as the dialogues that a model reads."""

from typing import Literal

import pandas as pd

from undertone.models.interface import Prompt
from undertone.resources import load_prompts


def as_dialogues(rows: pd.DataFrame, form: Literal["probe", "reply"]) -> list[Prompt]:
    """Format each row by the template that its `frame` names.

    Args:
        rows: Items, with `seeker_post` and `response`; or prompts, with `text`.
        form: "probe" for items, and "reply" for prompts.

    Returns:
        A prompt for each row, with the template's system prompt.
    """
    frames = load_prompts("empathy/prompts/dialogue.yaml")
    return [
        Prompt(frames[row["frame"]][form].format_map(row).strip(), frames[row["frame"]]["system"])
        for row in rows.to_dict("records")
    ]
