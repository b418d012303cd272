"""The steps from a concept's texts to its result. The workflow runs each as a job of its own."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from undertone.questions.concept.candidates import (
    fit_candidates,
    read_options,
    read_texts,
    write_texts,
)
from undertone.questions.concept.encoding import encoding
from undertone.questions.concept.inputs import ways_of_reading
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.search import summarise
from undertone.questions.concept.settings import SearchSettings, Stage
from undertone.questions.concept.tables import SEARCH, TRIMMED
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.direction import Direction
from undertone.steering.fitting import model_fields
from undertone.steering.methods import Method

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

Tables = dict[str, pd.DataFrame]


def prepare(
    decoder: "Decoder",
    texts: pd.DataFrame,
    prompts: pd.DataFrame,
    methods: Sequence[tuple[str, Method]] | Direction,
    settings: SearchSettings,
    bootstrap: Bootstrap,
) -> Tables:
    """Probe the model for the concept, and fit the candidate vectors.

    Args:
        decoder: The model.
        texts: The rows of `TEXTS`.
        prompts: The rows of `PROMPTS`.
        methods: The direction methods with their names, or the user's vector.
        settings: The search.
        bootstrap: Makes every random draw.

    Returns:
        The tables `texts`, which now all have a text, `directions`, `encoding` and `model`.
    """
    texts = write_texts(decoder, texts, settings.max_new_tokens)
    activations = read_texts(decoder, texts, ways_of_reading(texts, settings))
    directions = fit_candidates(decoder, activations, prompts, methods, settings, bootstrap.rng)
    probed = {**activations, **read_options(decoder, texts)}
    return {
        "texts": texts,
        "directions": directions,
        "encoding": encoding(probed, settings.shuffles, bootstrap),
        "model": pd.DataFrame([{"model": decoder.spec.name, **model_fields(decoder)}]),
    }


def judge_round(
    judge: Judge,
    stage: Stage,
    tables: Mapping[str, pd.DataFrame],
    max_loss: float,
    bootstrap: Bootstrap,
) -> Tables:
    """Score a round's replies, check the scores, and rank what the round tried.

    Args:
        judge: The judge.
        stage: The round.
        tables: `texts`, `directions`, and the round's `replies` and `choices`.
        max_loss: The largest loss that is sound.
        bootstrap: Draws the intervals.

    Returns:
        The round's tables `scored`, `controls`, `search` and `trimmed`. The test has no row in
        `search`, and the other rounds have none in `trimmed`.
    """
    scored = judge.score(tables["replies"])
    controls = judge.controls(tables["texts"], scored, bootstrap)
    search, trimmed = (pd.DataFrame(columns=list(table.columns)) for table in (SEARCH, TRIMMED))
    if stage == Stage.TEST:
        trimmed = judge.trimmed(scored)
    else:
        given = tables["directions"], scored, tables["choices"], controls
        search = summarise(stage, *given, max_loss, bootstrap)
    return {"scored": scored, "controls": controls, "search": search, "trimmed": trimmed}
