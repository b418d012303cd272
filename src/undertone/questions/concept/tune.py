"""Searches for a concept's steering vector, and tests the choice."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.reader import read_concept, read_prompts
from undertone.models.load import checked_options, load_encoder, load_model
from undertone.questions.concept.inputs import Concept, concept_tables
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.result import SteeringResult, conclude
from undertone.questions.concept.rounds import Rounds
from undertone.questions.concept.settings import SearchSettings, Stage
from undertone.questions.concept.steps import judge_round, prepare
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.steering.arguments import load_decoder, whole_number
from undertone.steering.direction import Direction
from undertone.steering.methods import Method, built_in_methods, load_methods

log = logging.getLogger(__name__)

DRAWS = 2000
REPLIES_AT_ONCE = 64


def tune_steering(
    model: Any,
    texts: pd.DataFrame | None = None,
    *,
    name: str,
    description: str | None = None,
    judge: Any = "flan-t5-base",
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
    docs/concepts.md explains how.

    Args:
        model: A local causal model: a catalogue name, a Hub id, a folder, or a loaded model.
        texts: Labelled texts, contrastive pairs or A/B questions, as for `fit_direction`, with at
            least ten of each class. With None, the model writes texts under contrasting system
            prompts that are made from the name and the description.
        name: The concept as a noun, such as "politeness". The judge is asked for it by this name.
        description: A sentence or two on what the concept is.
        judge: The local or hosted model that scores the concept.
        test_judge: Another that scores the test, so that the search cannot have exploited its
            faults. By default `judge` does.
        prompts: The messages that the model answers. The default is 80 everyday ones. Two fifths
            are for the search. Fewer than 25 are all kept for the test, and everyday ones are used
            for the search.
        pairs: Pairs that are alike in all else, with the columns `high` and `low`. They check that
            the judge sees a small difference, without which an answer is seldom no.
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
    concept, settings = (
        _checked_concept(name, description),
        checked_options(SearchSettings, **search),
    )
    seed = whole_number(seed, "seed", 0)
    if not isinstance(direction, Direction | None) or (direction and methods is not None):
        raise InputError(
            "Give `direction` as a Direction, as from Direction.load, and no `methods`."
        )
    tried = direction or load_methods(built_in_methods() if methods is None else methods)
    tables = concept_tables(
        concept,
        None if texts is None else read_concept(texts, concept=name),
        None if pairs is None else read_concept(pairs, "pairs", only_pairs=True),
        None if prompts is None else read_prompts(prompts),
        settings,
        random_stream(seed, "concept"),
    )
    is_name = isinstance(model, str | Path)
    decoder = load_decoder(load_model(model, batch_size=REPLIES_AT_ONCE) if is_name else model)
    judges = _judges(concept, judge, test_judge, relevance_encoder)

    def bootstrap(step: str) -> Bootstrap:
        return Bootstrap(random_stream(seed, f"concept/{step}"), DRAWS)

    given = tables["texts"], tables["prompts"], tried, settings
    tables |= prepare(decoder, *given, bootstrap("directions"))
    shared = tables["texts"], tables["prompts"], tables["directions"]
    rounds, searches = Rounds(decoder, concept, *shared, settings), []
    for stage in Stage:
        log.info("Generating and judging the replies of the %s round.", stage)
        rng = random_stream(seed, f"concept/{stage}/replies")
        tables["replies"], tables["choices"] = rounds.run(stage, tables.get("search"), rng)
        tables |= judge_round(judges[stage], stage, tables, settings.max_loss, bootstrap(stage))
        searches.append(tables["search"])
    tables["search"] = pd.concat(searches[:-1], ignore_index=True)
    return conclude(concept.name, tables, bootstrap("answers"))


def _checked_concept(name: object, description: object) -> Concept:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"`name` is {name!r}. Give the concept as a noun, such as 'politeness'.")
    if not isinstance(description, str | None):
        raise InputError(f"`description` is {description!r}. Give a sentence or two, or None.")
    return Concept(name.strip(), description)


def _judges(concept: Concept, first: Any, last: Any, encoder_name: str) -> dict[Stage, Judge]:
    searching = load_model(first)
    testing = searching if last is None else load_model(last)
    models = dict.fromkeys(Stage, searching) | {Stage.TEST: testing}
    small = [stage for stage, model in models.items() if model.spec.rates_by == "yes_no"]
    encoder = load_encoder(encoder_name, "relevance_encoder") if small else None
    return {
        s: Judge(model, concept, encoder if s in small else None) for s, model in models.items()
    }
