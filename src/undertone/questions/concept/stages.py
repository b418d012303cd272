"""The stages from a concept to its tested vector, in order.

`tune_steering` runs them in one process. The workflow runs each as a job, so that the steered model
and its judges need not share a GPU, and a hosted judge needs none. Each takes the tables that the
stages before it have made, and gives its own, by their names.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from undertone.inputs.texts.reader import TableSource, notes_on, read_concept, read_prompts
from undertone.models.interface import LanguageModel
from undertone.questions.concept.candidates import (
    DIRECTIONS,
    MODEL,
    fit_candidates,
    read_texts,
    write_texts,
)
from undertone.questions.concept.encoding import ENCODING, encoding, read_options
from undertone.questions.concept.judging import CONTROLS, SCORED, Judge
from undertone.questions.concept.result import SteeringResult, conclude
from undertone.questions.concept.rounds import CHOICES, REPLIES, Rounds
from undertone.questions.concept.scores import Instruments
from undertone.questions.concept.search import SEARCH, summarise
from undertone.questions.concept.settings import Concept, Round, SearchSettings, needs_encoder
from undertone.questions.concept.texts import (
    FINE,
    PROMPTS,
    TEXTS,
    described_texts,
    drawn_texts,
    kind_of,
    split_prompts,
    texts_table,
    ways_of_reading,
)
from undertone.questions.concept.trimming import TRIMMED
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.steering.direction import Direction
from undertone.steering.fitting import model_fields
from undertone.steering.methods import Method

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

Tables = Mapping[str, pd.DataFrame]
# What each stage gives, as the workflow stores it.
CHOSEN = {"texts": TEXTS, "prompts": PROMPTS}
FITTED = {"texts": TEXTS, "directions": DIRECTIONS, "encoding": ENCODING, "model": MODEL}
WRITTEN = {"replies": REPLIES, "choices": CHOICES}
JUDGED = {"scored": SCORED, "controls": CONTROLS, "search": SEARCH, "trimmed": TRIMMED}


def choose_texts(
    concept: Concept,
    texts: TableSource | None,
    pairs: TableSource | None,
    prompts: Iterable[str] | TableSource | None,
    settings: SearchSettings,
    seed: int,
) -> Tables:
    """Read the user's files or data frames, split the prompts, and choose the texts.

    Without `texts`, the concept is only described, and the model has yet to write them. The `pairs`
    are for the judge's fine control.
    """
    given = None if texts is None else read_concept(texts, concept=concept.name)
    fine = {} if pairs is None else {FINE: read_concept(pairs, "pairs", only_pairs=True)}
    messages = None if prompts is None else read_prompts(prompts)
    rng = random_stream(seed, "concept")
    split = split_prompts(messages, settings.max_prompts, rng, notes_on(prompts, "prompts"))
    if given is None:
        uses = described_texts(concept, split)
    else:
        uses = drawn_texts(given, split, settings.texts_per_class, rng, notes_on(texts, "texts"))
    return {"texts": texts_table(uses | fine, kind_of(given)), "prompts": split}


def fit_vectors(
    decoder: "Decoder",
    tried: Sequence[tuple[str, Method]] | Direction,
    tables: Tables,
    settings: SearchSettings,
    seed: int,
    draws: int,
) -> Tables:
    """Fit the candidates by the named methods, or take the user's vector, and probe the model."""
    bootstrap = Bootstrap(rng := random_stream(seed, "concept/directions"), draws)
    texts = write_texts(decoder, tables["texts"], settings.max_new_tokens)
    activations = read_texts(decoder, texts, ways_of_reading(texts, settings))
    directions = fit_candidates(decoder, activations, tables["prompts"], tried, settings, rng)
    probed = {**activations, **read_options(decoder, texts)}
    return {
        "texts": texts,
        "directions": directions,
        "encoding": encoding(probed, settings.shuffles, bootstrap),
        "model": pd.DataFrame([{"model": decoder.spec.name, **model_fields(decoder)}]),
    }


def write_replies(
    decoder: "Decoder",
    concept: Concept,
    stage: Round,
    tables: Tables,
    settings: SearchSettings,
    seed: int,
) -> Tables:
    """Have the model answer a round's prompts. The last round's `search` says under what."""
    shared = tables["texts"], tables["prompts"], tables["directions"]
    rng = random_stream(seed, f"concept/{stage}/replies")
    replies, choices = Rounds(decoder, concept, *shared, settings).run(
        stage, tables.get("search"), rng
    )
    return {"replies": replies, "choices": choices}


def judge_of(model: LanguageModel, concept: Concept, encoder: Callable[[], Any]) -> Judge:
    """Make a model the judge. The `encoder` is loaded only for one that is too small by itself."""
    return Judge(Instruments(model, concept, encoder() if needs_encoder(model.spec) else None))


def judge_replies(
    judge: Judge, stage: Round, tables: Tables, max_loss: float, seed: int, draws: int
) -> Tables:
    """Score a round's replies and check the scores. Then rank them, or in the test trim them."""
    bootstrap = Bootstrap(random_stream(seed, f"concept/{stage}"), draws)
    scored = judge.score(tables["replies"])
    controls = judge.controls(tables["texts"], scored, bootstrap)
    search, trimmed = (pd.DataFrame(columns=list(table.columns)) for table in (SEARCH, TRIMMED))
    if stage == Round.TEST:
        trimmed = judge.trimmed(scored)
    else:
        given = tables["directions"], scored, tables["choices"], controls
        search = summarise(stage, *given, max_loss, bootstrap)
    return {"scored": scored, "controls": controls, "search": search, "trimmed": trimmed}


def answer(name: str, tables: Tables, seed: int, draws: int) -> SteeringResult:
    """Answer the questions. `search` has both rounds' rows, and the rest are the test's."""
    return conclude(name, tables, Bootstrap(random_stream(seed, "concept/answers"), draws))
