"""Picks the replies that the report quotes."""

import pandas as pd

from undertone.papers.empathy.arms import main_arms
from undertone.report.tables import REPLIES_SHOWN
from undertone.schema import Table
from undertone.steering.degeneration import MIN_UNIQUE_RATIO

PROMPTS_SHOWN = 3
EXAMPLES = Table(
    "The first model's replies to the first prompts, which were drawn at random and not picked. A "
    "positive strength α pushes towards the facet, and a negative one away from it.",
    key=("prompt", "direction", "condition"),
    columns=REPLIES_SHOWN,
)


def excerpts(generations: pd.DataFrame, prompts: pd.DataFrame) -> pd.DataFrame:
    """Pick the first model's replies to the first prompts.

    Args:
        generations: The rows of `GENERATIONS`.
        prompts: The rows of `PROMPTS`.

    Returns:
        The rows of `EXAMPLES`: for each main arm the reply at each α, the unsteered one among them.
    """
    asked = prompts.drop_duplicates("text").head(PROMPTS_SHOWN).set_index("prompt_id").text
    replies = generations[generations.model == generations.model.iloc[0]]
    replies = asked.rename("prompt").reset_index().merge(replies)
    steered = replies[(replies.intervention == "steer") & (replies.direction == replies.arm)]
    unsteered = replies[replies.intervention == "none"]
    rows = pd.concat(
        pd.concat([steered[steered.arm == arm], unsteered.assign(direction=arm)]).sort_values(
            "alpha"
        )
        for arm in main_arms(steered.arm)
    )
    degenerate = rows.unique_ratio.fillna(0) < MIN_UNIQUE_RATIO
    return rows.assign(condition=list(map(condition_name, rows.alpha, degenerate)))


def condition_name(alpha: float, degenerate: bool) -> str:
    """Return the heading of a reply at the strength `alpha`, which says if it is `degenerate`."""
    name = f"α = {alpha:+g}".replace("-", "\N{MINUS SIGN}") if alpha else "unsteered"
    return f"{name}, degenerate" if degenerate else name
