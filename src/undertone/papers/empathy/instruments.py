"""Chooses and scores the texts that an instrument, which is a judge or the classifier, is shown."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from undertone.annotation.rating import Rating
from undertone.papers.empathy.facets import FACETS
from undertone.papers.empathy.settings import CLASSIFIER
from undertone.status import Status

JUDGE_SCALE, CLASSIFIER_SCALE = (1, 7), (0, 2)
TEXT = ["message", "reply"]
# Rates (message, reply) rows on a facet. It is given the two texts, and never the condition.
Instrument = Callable[[str, pd.DataFrame], list[Rating]]


def scale_of(instrument: str) -> tuple[int, int]:
    """Return the lowest and the highest score of the `instrument` with this name."""
    return CLASSIFIER_SCALE if instrument == CLASSIFIER else JUDGE_SCALE


def replies_to_score(
    generations: pd.DataFrame, prompts: pd.DataFrame, facets: Iterable[str] = FACETS
) -> pd.DataFrame:
    """List what an instrument is to score.

    Args:
        generations: The replies, as rows of `GENERATIONS`.
        prompts: The rows of `PROMPTS`.
        facets: The facets to score them on.

    Returns:
        A row for each reply and facet, with `generation_id`, `message`, `reply` and `facet`.
    """
    messages = generations.prompt_id.map(prompts.set_index("prompt_id").text)
    replies = generations[["generation_id"]].assign(message=messages, reply=generations.text)
    return replies.merge(pd.DataFrame({"facet": list(facets)}), how="cross")


def sample_replies(
    generations: pd.DataFrame, size: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw the replies that a later judge is shown.

    Args:
        generations: The rows of `GENERATIONS`.
        size: How many distinct replies of each model, or None for all.
        rng: Draws them.

    Returns:
        The drawn rows. All unsteered ones are among them, for the coarse control.
    """
    if size is None:
        return generations
    shuffled = generations.sample(frac=1, random_state=rng)
    ranked = shuffled.sort_values("intervention", key=lambda kind: kind != "none", kind="stable")
    ranked = ranked.drop_duplicates(["model", "prompt_id", "text"])
    kept = (ranked.groupby("model").cumcount() < size) | (ranked.intervention == "none")
    return ranked[kept].sort_index()


def score(instrument: Instrument, name: str, texts: pd.DataFrame) -> pd.DataFrame:
    """Score texts with an instrument. Equal texts are rated once.

    Args:
        instrument: The judge or the classifier.
        name: What the table calls it.
        texts: Rows with `message`, `reply`, and the `facet` to score.

    Returns:
        Those rows with `score`, `status` and `instrument`. An empty reply's score is null.
    """
    scored = []
    for facet, rows in texts.groupby("facet", sort=False):
        distinct = rows.loc[rows.reply.fillna("") != "", TEXT].drop_duplicates()
        ratings = map(vars, instrument(facet, distinct))
        rated = distinct.join(pd.DataFrame(ratings, distinct.index, ["score", "status"]))
        scored.append(rows.merge(rated, "left", TEXT))
    table = pd.concat(scored, ignore_index=True).fillna({"status": Status.NO_TEXT})
    return table.astype({"score": float}).assign(instrument=name)


def fully_scored(
    scores: pd.DataFrame, generations: pd.DataFrame
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Pair each model with each instrument that was shown all its replies.

    Args:
        scores: The rows of `SCORES`.
        generations: The rows of `GENERATIONS`.

    Yields:
        The model's name, the instrument's, and the replies with a column of scores for each facet.
    """
    for model, replies in generations.groupby("model", sort=False):
        for instrument, rows in scores.groupby("instrument", sort=False):
            if replies.generation_id.isin(rows.generation_id).all():
                by_facet = rows.pivot(index="generation_id", columns="facet", values="score")
                yield model, instrument, replies.join(by_facet, on="generation_id")
