"""Draws the prompts that the models answer, from ESConv's situations and neutral messages."""

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.papers.empathy.facets import COUNSELLING
from undertone.papers.empathy.settings import PromptSettings
from undertone.resources import load_prompts

MIN_LETTER_SHARE = 0.7


def usable_situations(situations: pd.Series, min_words: int) -> pd.Series:
    """Flag the situations that can serve as prompts.

    Args:
        situations: ESConv's descriptions of the seekers' situations.
        min_words: The fewest words of a usable one.

    Returns:
        Whether each is long enough, is mostly letters, and repeats no earlier one up to case and
        punctuation.
    """
    letters = situations.str.casefold().str.replace(r"[^a-z]", "", regex=True)
    is_prose = letters.str.len() >= MIN_LETTER_SHARE * situations.str.replace(" ", "").str.len()
    return (situations.str.split().str.len() >= min_words) & is_prose & ~letters.duplicated()


def draw_prompts(
    esconv: pd.DataFrame, settings: PromptSettings, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw the emotional prompts, and add the neutral ones.

    Args:
        esconv: The ESConv corpus.
        settings: The number of each kind, and the fewest words of a situation.
        rng: Draws the situations.

    Returns:
        The rows of `PROMPTS`.

    Raises:
        InputError: The corpus has too few usable situations.
    """
    usable = esconv[usable_situations(esconv.situation, settings.min_words)]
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
