"""Searches for a concept's steering vector, and tests the choice."""

import logging
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.models.load import checked_options, load_encoder, load_model
from undertone.models.lookup import shipped
from undertone.questions.concept import stages
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.result import SteeringResult
from undertone.questions.concept.settings import Concept, Round, SearchSettings
from undertone.steering.arguments import load_decoder, whole_number
from undertone.steering.direction import Direction
from undertone.steering.methods import Method, load_methods

log = logging.getLogger(__name__)

JUDGES = ("deberta-v3-base-nli", "flan-t5-large")  # of the search and of the test, as in `laptop`


def tune_steering(
    model: Any,
    texts: pd.DataFrame | None = None,
    *,
    name: str,
    description: str | None = None,
    judge: Any = None,
    test_judge: Any = None,
    prompts: Iterable[str] | pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
    methods: Iterable[str | Path | Method] | None = None,
    direction: Direction | None = None,
    relevance_encoder: str = "minilm",
    seed: int = 0,
    **search: Any,
) -> SteeringResult:
    """Find the steering vector and strength that add most of a concept, and test whether they work.

    It tries several methods, layers and strengths on validation prompts, and chooses the one that
    gains most while the replies stay fluent and to the point. It then scores that choice once on
    test prompts, beside a system prompt and matched random directions.
    Its defaults are those of `undertone concept`, and docs/concepts.md explains them.

    Args:
        model: A local causal model: a catalogue name, a Hub id, a folder, or a loaded model.
        texts: Labelled texts, contrastive pairs or A/B questions, as for `fit_direction`, with at
            least ten of each class. With None, the model writes texts under contrasting system
            prompts that are made from the name and the description.
        name: The concept as a noun, such as "politeness". The judge is asked for it by this name.
        description: A sentence or two on what the concept is.
        judge: The local or hosted model that scores the concept. By default deberta-v3-base-nli
            scores the search, and flan-t5-large the test.
        test_judge: Another that scores the test, so that the search cannot have exploited its
            faults. A `judge` that is given alone scores both.
        prompts: The messages that the model answers. The default is 80 everyday ones. Two fifths
            are for the search. Fewer than 25 are all kept for the test, and everyday ones are used
            for the search.
        pairs: Pairs that are alike in all else, with the columns `high` and `low`. They check that
            the judge sees a small difference, without which an answer is seldom no. To fit the
            vector on pairs, give them as `texts`.
        methods: The direction methods to try, as for `fit_direction`. The default is all three.
        direction: A vector that you already have. Only its strength is then searched.
        relevance_encoder: The sentence encoder that scores relevance in place of a small judge,
            which is one that is asked yes or no.
        seed: Decides the texts, the split of the prompts and the random directions.
        **search: Any of the search's settings in docs/concepts.md, such as `layers=[12, 15]`.

    Returns:
        The recommended vector with its strength, the answers, and the tables behind them.

    Raises:
        InputError: The model cannot be steered, or an argument cannot be read.

    Example:
        >>> texts = pd.read_csv("examples/politeness.csv")
        >>> quick = {"judge": "flan-t5-small", "methods": ["mean_difference"], "layers": [15]}
        >>> quick |= {"max_prompts": 5, "max_new_tokens": 6, "shuffles": 5, "read_as": ["reply"]}
        >>> result = ut.tune_steering("smollm2-135m", texts, name="politeness", **quick)
        >>> result.direction.layer, result.answers.question_id.tolist()[:3]
        (15, ['concept_encoded', 'steering_works', 'beats_prompting'])
    """
    concept, settings = _checked_concept(name, description), search_settings(**search)
    defaults, seed = shipped("base.yaml"), whole_number(seed, "seed", 0)
    draws, batch_size = defaults["bootstrap_draws"], defaults["batch_size"]
    if not isinstance(direction, Direction | None) or (direction and methods is not None):
        raise InputError(
            "Give `direction` as a Direction, as from Direction.load, and no `methods`."
        )
    tried = direction or load_methods(
        defaults["steering_search"]["methods"] if methods is None else methods
    )
    tables = dict(stages.choose_texts(concept, texts, pairs, prompts, settings, seed))

    decoder, judges = load_decoder(model), _judges(concept, judge, test_judge, relevance_encoder)
    tables |= stages.fit_vectors(decoder, tried, tables, settings, seed, draws)
    if isinstance(model, str | Path):  # one that the user loaded keeps its own
        decoder.batch_size = batch_size["generation"]
    searches = []
    for stage in Round:
        log.info("Generating and judging the replies of the %s round.", stage)
        tables |= stages.write_replies(decoder, concept, stage, tables, settings, seed)
        tables |= stages.judge_replies(
            stage.judge_among(judges), stage, tables, settings.max_loss, seed, draws
        )
        searches.append(tables["search"])
    tables["search"] = pd.concat(searches[:-1], ignore_index=True)
    return stages.answer(concept.name, tables, seed, draws)


def search_settings(**given: Any) -> SearchSettings:
    """Lay the user's settings of the search over the workflow's defaults, and check them."""
    defaults = shipped("base.yaml")["steering_search"]
    return checked_options(
        SearchSettings, **{key: defaults[key] for key in SearchSettings.model_fields} | given
    )


def _checked_concept(name: object, description: object) -> Concept:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"`name` is {name!r}. Give the concept as a noun, such as 'politeness'.")
    if not isinstance(description, str | None):
        raise InputError(f"`description` is {description!r}. Give a sentence or two, or None.")
    return Concept(name.strip(), description)


def _judges(concept: Concept, searching: Any, testing: Any, encoder_name: str) -> list[Judge]:
    """Load them before the search, so that a wrong name does not show only at its end."""
    if searching is None:
        searching, testing = JUDGES[0], JUDGES[1] if testing is None else testing
    encoder = cache(partial(load_encoder, encoder_name, "relevance_encoder"))
    named = [searching] if testing is None else [searching, testing]
    return [stages.judge_of(load_model(each), concept, encoder) for each in named]
