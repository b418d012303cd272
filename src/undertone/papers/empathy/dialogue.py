"""Formats items and prompts as the dialogues that a model reads."""

from typing import Literal

import pandas as pd

from undertone.models.interface import Prompt
from undertone.resources import load_prompts


def as_dialogues(
    rows: pd.DataFrame, form: Literal["probe", "reply"], instruction: str | None = None
) -> list[Prompt]:
    """Format each row by the template that its `frame` names.

    Args:
        rows: Items, with `seeker_post` and `response`; or prompts, with `text`.
        form: "probe" for items, and "reply" for prompts.
        instruction: What to add to the system prompt, where the template has one.

    Returns:
        A prompt for each row, with the template's system prompt.
    """
    frames = load_prompts("papers/empathy/prompts/dialogue.yaml")
    systems = {
        name: frame["system"] and " ".join(filter(None, [frame["system"], instruction]))
        for name, frame in frames.items()
    }
    return [
        Prompt(frames[row["frame"]][form].format_map(row).strip(), systems[row["frame"]])
        for row in rows.to_dict("records")
    ]
