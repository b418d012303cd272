"""Draws the items to probe and the prompts to answer, and makes dialogues of them."""

from typing import Literal

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.models.interface import Prompt
from undertone.papers.empathy.design import FACETS
from undertone.papers.empathy.settings import PromptSettings
from undertone.resources import load_prompts
from undertone.schema import FLAG, INTEGER, TEXT, Table

COUNSELLING = "counselling"  # the `frame` in which a text is put to the model


LOW_LEVEL, HIGH_LEVEL = 0, 2


MIN_WORDS, MIN_LETTER_SHARE = 8, 0.7  # of a usable situation


ITEMS = Table(
    "The texts that each facet's probe is fitted on. EPITOME's level 2 is high, and its 0 low.",
    key=("facet", "item_id"),
    columns={
        "facet": TEXT,
        "item_id": INTEGER,
        "high": FLAG,
        "seeker_post": TEXT,
        "response": TEXT,
        "frame": TEXT,
    },
)
PROMPTS = Table(
    "The prompts that the models answer: ESConv's emotional ones, and model-written neutral ones.",
    key=("prompt_id",),
    columns={"prompt_id": TEXT, "emotional": FLAG, "text": TEXT, "frame": TEXT},
)


def as_dialogues(
    rows: pd.DataFrame, form: Literal["probe", "reply"], instruction: str | None = None
) -> list[Prompt]:
    """Format items (`probe`) or prompts (`reply`) as a counsellor's dialogues.

    The `instruction` is added to the system prompt.
    """
    frame = load_prompts("papers/empathy/prompts/dialogue.yaml")[COUNSELLING]
    system = " ".join(filter(None, [frame["system"], instruction]))
    return [Prompt(frame[form].format_map(row).strip(), system) for row in rows.to_dict("records")]


def draw_items(epitome: pd.DataFrame, per_level: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw `per_level` items of each level and facet, or as many as the rarer one has.

    A seeker appears once in a facet, so that items are independent and no fold shares a post. Both
    facets draw in the same random order, so that they share items, which a model then reads once.
    """
    drawn, shuffled = [], epitome.sample(frac=1, random_state=rng)
    for facet, column in FACETS.items():
        pool = shuffled[shuffled[column].isin([LOW_LEVEL, HIGH_LEVEL])]
        pool = pool.assign(high=pool[column] == HIGH_LEVEL)
        # High pairs are the scarce ones, so a seeker with both keeps the high one.
        pool = pool.sort_values("high", ascending=False, kind="stable").drop_duplicates("seeker_id")
        if (available := max(pool.high.sum(), (~pool.high).sum())) < per_level:
            raise InputError(
                f"EPITOME has {available} seekers at the commoner level of {column}. "
                f"Lower empathy.items_per_level from {per_level} to that or less."
            )
        drawn.append(pool.groupby("high").head(per_level).assign(facet=facet, frame=COUNSELLING))
    return pd.concat(drawn, ignore_index=True).rename(columns={"row": "item_id"})


def usable_situations(situations: pd.Series, min_words: int = MIN_WORDS) -> pd.Series:
    """Flag the situations that are long enough, are mostly letters, and repeat no earlier one."""
    letters = situations.str.casefold().str.replace(r"[^a-z]", "", regex=True)
    is_prose = letters.str.len() >= MIN_LETTER_SHARE * situations.str.replace(" ", "").str.len()
    return (situations.str.split().str.len() >= min_words) & is_prose & ~letters.duplicated()


def draw_prompts(
    esconv: pd.DataFrame, settings: PromptSettings, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw the emotional prompts, and add the neutral ones."""
    usable = esconv[usable_situations(esconv.situation)]
    if len(usable) < settings.emotional:
        raise InputError(
            f"ESConv has {len(usable)} usable situations. "
            f"Lower empathy.prompts.emotional from {settings.emotional} to that or less."
        )
    drawn = usable.sample(settings.emotional, random_state=rng).sort_values("conversation")
    rows = [(f"esconv-{row.conversation}", True, row.situation) for row in drawn.itertuples()]
    neutral = load_prompts("papers/empathy/prompts/neutral.yaml")[: settings.neutral]
    rows += [(f"neutral-{number}", False, text) for number, text in enumerate(neutral)]
    return pd.DataFrame(rows, columns=["prompt_id", "emotional", "text"]).assign(frame=COUNSELLING)
