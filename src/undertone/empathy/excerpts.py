"""Replies to read, by the strength of the steering."""

import pandas as pd

from undertone.empathy.facets import is_main
from undertone.schema import NUMBER, TEXT, Nullable, Table

EXAMPLES = Table(
    "The first model's replies to the first prompt, steered along each facet at each strength.",
    key=("direction", "alpha"),
    columns={"direction": TEXT, "alpha": Nullable(NUMBER), "text": Nullable(TEXT)},
)


def excerpts(generations: pd.DataFrame, prompts: pd.DataFrame) -> pd.DataFrame:
    prompt = prompts.iloc[0]
    first = (generations.model == generations.model.iloc[0]) & (
        generations.prompt_id == prompt.prompt_id
    )
    steered = generations[first & (generations.intervention == "steer")]
    steered = steered[(steered.direction == steered.arm) & steered.arm.map(is_main)]
    asked = pd.DataFrame([{"direction": "(the prompt)", "text": prompt.text}])
    return pd.concat([asked, generations[first & (generations.intervention == "none")], steered])
