"""How far a steered reply lies from its prompt's unsteered one."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from undertone.empathy.degeneration import at_reading_alpha


def distances(
    generations: pd.DataFrame, embed: Callable[[Sequence[str]], np.ndarray]
) -> pd.DataFrame:
    """1 − cosine from one model's replies at their reading strength to the unsteered ones.

    An unsteered reply's distance is its mean to those of the other prompts.
    """
    unsteered = generations[generations.intervention == "none"]
    replies = pd.concat([unsteered, at_reading_alpha(generations)])
    said = replies[replies.text.fillna("") != ""]
    codes, texts = said.text.factorize()
    vectors, is_base = embed(texts)[codes], (said.intervention == "none").to_numpy()
    apart = 1 - vectors @ vectors[is_base].T
    same_prompt = said.prompt_id.to_numpy()[:, None] == said.prompt_id.to_numpy()[is_base]
    compared = pd.DataFrame(apart, said.index).where(same_prompt != is_base[:, None])
    return replies.assign(distance=compared.mean(axis=1))
