"""Chooses the texts that an instrument, a judge or the classifier, is shown, and scores them.

Each facet is rated in a call of its own, so there is no order of facets to randomise. A later judge
that sees only a sample of the replies gives controls and agreement, but no effects.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from undertone.annotation.rating import Rating, Rubric, rate
from undertone.models.interface import LanguageModel
from undertone.papers.empathy.design import FACETS
from undertone.papers.empathy.pairs import PAIR, PAIRS
from undertone.papers.empathy.settings import CLASSIFIER
from undertone.resources import load_prompts
from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.status import Status

JUDGE_SCALE, CLASSIFIER_SCALE = (1, 7), (0, 2)
SHOWN = ["message", "reply"]
# Rates (message, reply) rows on a facet. It is given the two texts, and never the condition.
Instrument = Callable[[str, pd.DataFrame], list[Rating]]


WORDINGS = ("papers/empathy/prompts/judge.yaml", "papers/empathy/prompts/judge_parallel.yaml")

_SCORE = {"instrument": TEXT, "facet": TEXT, "score": Nullable(NUMBER), "status": TEXT}
SCORES = Table(
    "Each instrument's score of each reply that it was shown. A judge's runs from 1 to 7, and the "
    "classifier's from 0 to 2.",
    key=("generation_id", "instrument", "facet"),
    columns={"generation_id": TEXT, **_SCORE},
)
PAIR_SCORES = Table(
    "Each instrument's score of each reply of the control pairs, on the pair's facet.",
    key=("instrument", *PAIRS.key),
    columns={**PAIR, **_SCORE},
)


def scale_of(instrument: str) -> tuple[int, int]:
    """Give an instrument's lowest and highest score."""
    return CLASSIFIER_SCALE if instrument == CLASSIFIER else JUDGE_SCALE


def replies_to_score(generations: pd.DataFrame, prompts: pd.DataFrame) -> pd.DataFrame:
    """List each reply with its message, once for each facet."""
    messages = generations.prompt_id.map(prompts.set_index("prompt_id").text)
    replies = generations[["generation_id"]].assign(message=messages, reply=generations.text)
    return replies.merge(pd.DataFrame({"facet": list(FACETS)}), how="cross")


def sample_replies(
    generations: pd.DataFrame, size: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw `size` distinct replies of each model for a later judge, or with None keep all.

    All unsteered ones are among them, for the coarse control.
    """
    if size is None:
        return generations
    shuffled = generations.sample(frac=1, random_state=rng)
    ranked = shuffled.sort_values("intervention", key=lambda kind: kind != "none", kind="stable")
    ranked = ranked.drop_duplicates(["model", "prompt_id", "text"])
    kept = (ranked.groupby("model").cumcount() < size) | (ranked.intervention == "none")
    return ranked[kept].sort_index()


def score(instrument: Instrument, name: str, texts: pd.DataFrame) -> pd.DataFrame:
    """Score each `reply` on its row's `facet`. Equal texts are rated once, and empty ones never."""
    scored = []
    for facet, rows in texts.groupby("facet", sort=False):
        distinct = rows.loc[rows.reply.fillna("") != "", SHOWN].drop_duplicates()
        ratings = map(vars, instrument(facet, distinct))
        rated = distinct.join(pd.DataFrame(ratings, distinct.index, ["score", "status"]))
        scored.append(rows.merge(rated, "left", SHOWN))
    table = pd.concat(scored, ignore_index=True).fillna({"status": Status.NO_TEXT})
    return table.astype({"score": float}).assign(instrument=name)


def fully_scored(
    scores: pd.DataFrame, generations: pd.DataFrame
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Pair each model with each instrument that saw all its replies, with a column for a facet."""
    for model, replies in generations.groupby("model", sort=False):
        for instrument, rows in scores.groupby("instrument", sort=False):
            if replies.generation_id.isin(rows.generation_id).all():
                by_facet = rows.pivot(index="generation_id", columns="facet", values="score")
                yield model, instrument, replies.join(by_facet, on="generation_id")


def judge(model: LanguageModel, position: int) -> Instrument:
    """Make a language model a judge of the two facets, from 1 to 7.

    By their `position`, judges take the rubric's two wordings in turn, so that their agreement does
    not come from a shared phrase.
    """
    rubrics = load_prompts(WORDINGS[position % len(WORDINGS)])
    return lambda facet, texts: rate(
        model, Rubric(*JUDGE_SCALE, **rubrics[facet]), texts.to_dict("records")
    )
