"""Measures how far a steered reply lies from its prompt's unsteered one."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from undertone.papers.empathy.conditions import at_evaluation_alpha


def distances(
    generations: pd.DataFrame, embed: Callable[[Sequence[str]], np.ndarray]
) -> pd.DataFrame:
    """Measure the cosine distance from each steered reply to its prompt's unsteered one.

    Args:
        generations: One model's rows of `GENERATIONS`.
        embed: Gives a unit vector for each text.

    Returns:
        The unsteered replies and those at their arm's evaluation α, each with a `distance`. An
        unsteered reply's is its mean to those of the other prompts. An empty reply's is null.
    """
    unsteered = generations[generations.intervention == "none"]
    replies = pd.concat([unsteered, at_evaluation_alpha(generations)])
    said = replies[replies.text.fillna("") != ""]
    codes, texts = said.text.factorize()
    vectors, is_base = embed(texts)[codes], (said.intervention == "none").to_numpy()
    apart = 1 - vectors @ vectors[is_base].T
    same_prompt = said.prompt_id.to_numpy()[:, None] == said.prompt_id.to_numpy()[is_base]
    compared = pd.DataFrame(apart, said.index).where(same_prompt != is_base[:, None])
    return replies.assign(distance=compared.mean(axis=1))
