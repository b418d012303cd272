"""Refines a vector on the model's own replies: it learns to prefer the better of two samples.

A user's texts are seldom like the model's replies, so a vector that is fitted to them also pulls
towards their topic. The model's own replies to one prompt differ in little but what is scored.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import logit

from undertone.models.interface import Prompt
from undertone.questions.concept.candidates import (
    RANDOM,
    WHOLE,
    Candidate,
    as_rows,
    draws_of,
    refits_at,
)
from undertone.questions.concept.costs import Scale
from undertone.questions.concept.scores import Score
from undertone.questions.concept.settings import Condition, Round, SearchSettings
from undertone.questions.concept.texts import everyday_prompts
from undertone.resources import load_prompts
from undertone.schema import INTEGER, NUMBER, TEXT, Table
from undertone.steering.direction import DEFAULT_ALPHA
from undertone.steering.training import Comparison, offsets_at, train

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

REFINED = "refined"  # the method of the candidate that is made here
TEMPERATURE = 0.7
SAMPLED_AT = (0.9, 1.1)  # a prompt gets a sample at each of these multiples of the strength
COST_WEIGHT = 0.75  # of a whole loss, beside the concept's score from 0 to 1
SUREST = 6  # log-odds, beyond which a higher score earns nothing more

PREFERENCES = Table(
    "The better and the worse of the replies that a candidate sampled to each practice prompt, "
    "near the strength `alpha`. `weight` is by how much. Only the refining rounds have rows.",
    key=("prompt_id",),
    columns={
        "prompt_id": INTEGER,
        "prompt": TEXT,
        "candidate": TEXT,
        "alpha": NUMBER,
        "better": TEXT,
        "worse": TEXT,
        "weight": NUMBER,
    },
)


def practice_prompts(prompts: pd.DataFrame, count: int) -> pd.DataFrame:
    """Choose the prompts to sample on: the user's own for validation, and then bundled ones."""
    own = prompts.text[(prompts.split == Round.VALIDATION) & ~prompts.text.isin(everyday_prompts())]
    bundled = pd.Series(load_prompts("questions/concept/prompts/practice.yaml"))
    texts = [*own, *bundled[~bundled.isin(prompts.text)]][:count]
    return pd.DataFrame({"prompt_id": len(prompts) + np.arange(len(texts)), "text": texts})


def preferences(scored: pd.DataFrame, scales: Mapping[Score, Scale]) -> pd.DataFrame:
    """Rank each prompt's samples by the concept, less what they cost beyond the concept's own.

    The score counts by its log-odds, which still differ where a judge gives both nearly 0 or 1.
    A reply gets nothing for being more relevant or fluent than the unsteered ones, or the model
    would learn to repeat its prompt.
    """
    samples = scored[(scored.condition == Condition.VECTOR) & (scored.text.fillna("") != "")]
    concept = samples.concept.mask(samples.degenerate, 0)
    reward = logit(concept).clip(-SUREST, SUREST) / (2 * SUREST)
    for score, scale in scales.items():
        excess = scale.loss(samples[score.name]) - scale.inherent * concept
        reward = reward - COST_WEIGHT * excess.clip(lower=0).fillna(0)
    by_prompt = samples.assign(reward=reward).dropna(subset="reward")
    groups = by_prompt.sort_values("reward", kind="stable").groupby("prompt_id")
    best, worst = groups.last(), groups.first()
    rows = best.assign(better=best.text, worse=worst.text, alpha=samples.alpha.mean())
    rows["weight"] = (best.reward - worst.reward).clip(upper=1)
    return rows[rows.weight > 0].reset_index()[list(PREFERENCES.columns)]


def with_refined(
    decoder: "Decoder",
    directions: pd.DataFrame,
    preferred: pd.DataFrame,
    settings: SearchSettings,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Train the candidate that gave the `preferred` replies, and add the result to `directions`.

    It replaces any earlier refined one. Each refit starts from a refit of that candidate.
    """
    source, alpha = preferred.candidate.iloc[0], preferred.alpha.iloc[0]
    start = offsets_at(draws_of(directions, source, WHOLE)[WHOLE], alpha)
    comparisons = [
        Comparison(
            (Prompt(row.prompt), row.better),
            (Prompt(row.prompt), row.worse),
            settings.max_new_tokens,
            row.weight,
        )
        for row in preferred.sample(frac=1, random_state=rng).itertuples()
    ]
    training = train(decoder, comparisons, settings.span_of(len(decoder.layers)), start)
    draws = {WHOLE: training.direction(start)} | draws_of(directions, source, RANDOM)
    for draw, edit in refits_at(directions, source, alpha).items():
        draws[draw] = training.direction(edit.by_layer, rng)
    name = source if source.startswith(REFINED) else f"{REFINED} from {source}"
    rows = as_rows(Candidate(name, None, REFINED, draws), DEFAULT_ALPHA)
    return pd.concat([directions[directions.method != REFINED], rows], ignore_index=True)
