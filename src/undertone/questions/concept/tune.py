"""Searches for a concept's steering vector, and tests the choice."""

import logging
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.reader import read_prompts
from undertone.models.load import checked_options, load_encoder, load_model
from undertone.models.lookup import shipped
from undertone.progress import progress
from undertone.questions.concept import stages
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.metric_names import side_score_names
from undertone.questions.concept.metrics import Function, Metric, load_metric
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
    suppress: bool = False,
    score: Function | str | Path | None = None,
    judge: Any = None,
    test_judge: Any = None,
    prompts: Iterable[str] | pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
    methods: Iterable[str | Path | Method] | None = None,
    direction: Direction | None = None,
    side_scores: Mapping[str, Function | str | Path] | None = None,
    side_prompts: Iterable[str] | pd.DataFrame | None = None,
    relevance_encoder: str = "minilm",
    seed: int = 0,
    **search: Any,
) -> SteeringResult:
    """Find the steering vector and strength that add most of a concept, and test whether they work.

    It tries several methods and layers, and trains the best on the model's own replies. On
    validation prompts it chooses the vector and strength that gain most while the replies stay
    fluent and to the point. It then scores that choice once on test prompts, beside a system prompt
    and matched random directions, and measures its side effects.
    Its defaults are those of `undertone concept`, and docs/concepts.md explains them.

    Args:
        model: A local causal model: a catalogue name, a Hub id, a folder, or a loaded model.
        texts: Labelled texts, contrastive pairs or A/B questions, as for `fit_direction`, with at
            least ten of each class. With None, the model writes texts under contrasting system
            prompts that are made from the name and the description.
        name: The concept as a noun, such as "politeness". The judge is asked for it by this name.
        description: A sentence or two on what the concept is.
        suppress: Whether to steer towards less of the concept. Every score of it is then turned
            round, so that a gain is still what you want.
        score: Your own measure of the concept, in place of a judge. It is a function of a list of
            prompts and a list of replies, which returns a number from 0 to 1 for each; a .py file
            that defines it as `score`; "regex:PATTERN"; or "classifier:MODEL:LABEL". It gets a
            judge's controls. With `search_by_score=False` it scores the test alone.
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
        methods: The direction methods to try, as for `fit_direction`. The default is all four.
        direction: A vector that you already have. Only its strength is then searched.
        side_scores: More side effects to measure, each a name with a score as for `score`.
        side_prompts: More prompts to measure side effects on, such as those of another task.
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
    concept, settings = _checked_concept(name, description, suppress), search_settings(**search)
    defaults, seed = shipped("base.yaml"), whole_number(seed, "seed", 0)
    draws, batch_size = defaults["bootstrap_draws"], defaults["batch_size"]
    if not isinstance(direction, Direction | None) or (direction and methods is not None):
        raise InputError(
            "Give `direction` as a Direction, as from Direction.load, and no `methods`."
        )
    if not isinstance(side_scores, Mapping | None):
        raise InputError("Give `side_scores` as a dictionary, such as {'toxicity': my_score}.")
    tried = direction or load_methods(
        defaults["steering_search"]["methods"] if methods is None else methods
    )
    tables = dict(stages.choose_texts(concept, texts, pairs, prompts, settings, seed))
    more_prompts = [] if side_prompts is None else read_prompts(side_prompts)
    metric = None if score is None else load_metric(score)
    named = side_score_names(settings.sentiment, side_scores or {})
    metrics = {name: load_metric(each) for name, each in named.items()}

    decoder = load_decoder(model)
    judges = _judges(concept, (judge, test_judge), metric, settings, relevance_encoder)
    tables |= stages.fit_vectors(decoder, tried, tables, settings, seed, draws, suppress)
    if isinstance(model, str | Path):  # one that the user loaded keeps its own
        decoder.batch_size = batch_size["generation"]
    for stage in progress(settings.stages(is_given=direction is not None), "searching", "round"):
        log.info("Generating and judging the replies of the round %s.", stage)
        tables |= stages.write_replies(decoder, concept, stage, tables, settings, seed)
        tables |= stages.judge_replies(
            Round.of(stage).judge_among(judges), stage, tables, settings.max_loss, seed, draws
        )
    log.info("Measuring side effects.")
    tables |= stages.measure_side_effects(
        decoder, metrics, more_prompts, tables, settings, seed, draws
    )
    return stages.answer(concept, tables, seed, draws)


def search_settings(**given: Any) -> SearchSettings:
    """Lay the user's settings of the search over the workflow's defaults, and check them."""
    defaults = shipped("base.yaml")["steering_search"]
    return checked_options(
        SearchSettings, **{key: defaults[key] for key in SearchSettings.model_fields} | given
    )


def _checked_concept(name: object, description: object, suppress: object) -> Concept:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"`name` is {name!r}. Give the concept as a noun, such as 'politeness'.")
    if not isinstance(description, str | None):
        raise InputError(f"`description` is {description!r}. Give a sentence or two, or None.")
    if not isinstance(suppress, bool):
        raise InputError(f"`suppress` is {suppress!r}. Give True or False.")
    return Concept(name.strip(), description, suppress)


def _judges(
    concept: Concept,
    given: tuple[Any, Any],
    metric: Metric | None,
    settings: SearchSettings,
    encoder_name: str,
) -> list[Judge]:
    """Load the search's and the test's now, so that a wrong name does not show only at the end."""
    searching, testing = given
    encoder = cache(partial(load_encoder, encoder_name, "relevance_encoder"))
    first = None if searching is None else load_model(searching)
    models = first, first if testing is None else load_model(testing)
    judges = []
    for stage, model, default in zip((Round.SCREENING, Round.TEST), models, JUDGES, strict=True):
        own = metric if settings.is_by_score(stage) else None
        judging = load_model(default) if model is None and own is None else model
        judges.append(stages.judge_of(judging, concept, encoder, own))
    return judges
