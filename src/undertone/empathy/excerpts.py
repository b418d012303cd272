"""Picks the replies that the report quotes."""

import pandas as pd

from undertone.empathy.arms import main_arms
from undertone.schema import NUMBER, TEXT, Nullable, Table

EXAMPLES = Table(
    "The first model's replies to the first prompt, steered along each facet at each strength.",
    key=("direction", "alpha"),
    columns={"direction": TEXT, "alpha": Nullable(NUMBER), "text": Nullable(TEXT)},
)


def excerpts(generations: pd.DataFrame, prompts: pd.DataFrame) -> pd.DataFrame:
    """Pick the first model's replies to the first prompt.

    Args:
        generations: The rows of `GENERATIONS`.
        prompts: The rows of `PROMPTS`.

    Returns:
        The rows of `EXAMPLES`: the prompt, the unsteered reply, and each main arm's at each α.
    """
    prompt = prompts.iloc[0]
    first = (generations.model == generations.model.iloc[0]) & (
        generations.prompt_id == prompt.prompt_id
    )
    steered = generations[first & (generations.intervention == "steer")]
    steered = steered[(steered.direction == steered.arm) & steered.arm.isin(main_arms(steered.arm))]
    asked = pd.DataFrame([{"direction": "(the prompt)", "text": prompt.text}])
    return pd.concat([asked, generations[first & (generations.intervention == "none")], steered])
