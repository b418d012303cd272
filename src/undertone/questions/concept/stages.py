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
from undertone.questions.concept.costs import scales
from undertone.questions.concept.encoding import ENCODING, encoding, read_options
from undertone.questions.concept.judging import CONTROLS, SCORED, Judge
from undertone.questions.concept.metrics import Metric
from undertone.questions.concept.refining import PREFERENCES, preferences, with_refined
from undertone.questions.concept.result import SteeringResult, conclude, recommended
from undertone.questions.concept.rounds import CHOICES, REPLIES, Rounds
from undertone.questions.concept.scores import Instruments, concept_score
from undertone.questions.concept.search import SEARCH, summarise
from undertone.questions.concept.settings import Concept, Round, SearchSettings, needs_encoder
from undertone.questions.concept.side_effects import (
    SIDE_EFFECTS,
    SIDE_REPLIES,
    side_effects,
    side_replies,
)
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
from undertone.steering.direction import Direction, as_edit
from undertone.steering.fitting import model_fields
from undertone.steering.methods import Named

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

Tables = Mapping[str, pd.DataFrame]
# What each stage gives, as the workflow stores it.
CHOSEN = {"texts": TEXTS, "prompts": PROMPTS}
FITTED = {"texts": TEXTS, "directions": DIRECTIONS, "encoding": ENCODING, "model": MODEL}
WRITTEN = {"replies": REPLIES, "choices": CHOICES, "directions": DIRECTIONS}
JUDGED = {
    "scored": SCORED,
    "controls": CONTROLS,
    "search": SEARCH,
    "preferences": PREFERENCES,
    "trimmed": TRIMMED,
}
MEASURED = {"side_effects": SIDE_EFFECTS, "side_replies": SIDE_REPLIES}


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
    chosen = texts_table(uses | fine, kind_of(given))
    return {"texts": chosen.assign(high=chosen.high != concept.suppress), "prompts": split}


def fit_vectors(
    decoder: "Decoder",
    tried: Sequence[Named] | Direction,
    tables: Tables,
    settings: SearchSettings,
    seed: int,
    draws: int,
    suppress: bool = False,
) -> Tables:
    """Fit the candidates by the named methods, or take the user's vector, and probe the model."""
    bootstrap = Bootstrap(rng := random_stream(seed, "concept/directions"), draws)
    texts = write_texts(decoder, tables["texts"], settings.max_new_tokens)
    activations = read_texts(decoder, texts, ways_of_reading(texts, settings))
    given = activations, tables["prompts"], tried, settings
    directions = fit_candidates(decoder, *given, rng, suppress)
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
    stage: str,
    tables: Tables,
    settings: SearchSettings,
    seed: int,
) -> Tables:
    """Train on the last round's `preferences`, if it has any, and answer this round's prompts."""
    rng, directions = random_stream(seed, f"concept/{stage}/replies"), tables["directions"]
    if len(preferred := tables.get("preferences", [])):
        directions = with_refined(decoder, directions, preferred, settings, rng)
    rounds = Rounds(decoder, concept, tables["texts"], tables["prompts"], directions, settings)
    replies, choices = rounds.run(Round.of(stage), tables.get("search"), rng)
    return {"replies": replies, "choices": choices, "directions": directions}


def judge_of(
    model: LanguageModel | None,
    concept: Concept,
    encoder: Callable[[], Any],
    metric: Metric | None = None,
) -> Judge:
    """Make the judge of a model, of the user's `metric`, or of both.

    The `encoder` is loaded only if there is no model that is large enough to rate relevance.
    """
    embedding = encoder() if model is None or needs_encoder(model.spec) else None
    instruments = Instruments(model, concept, embedding)
    return Judge(instruments, concept_score(concept, metric), is_users=metric is not None)


def judge_replies(
    judge: Judge, stage: str, tables: Tables, max_loss: float, seed: int, draws: int
) -> Tables:
    """Score a round's replies and check the scores. Then rank them, or in the test trim them.

    `search` has the rows of this round and of those before it.
    """
    bootstrap, kind = Bootstrap(random_stream(seed, f"concept/{stage}"), draws), Round.of(stage)
    scored = judge.score(tables["replies"])
    controls = judge.controls(tables["texts"], scored, bootstrap)
    made = {name: pd.DataFrame(columns=list(table.columns)) for name, table in JUDGED.items()}
    searched = [tables["search"]] if "search" in tables else []
    if kind == Round.TEST:
        made["trimmed"] = judge.trimmed(scored, tables["texts"])
    elif kind == Round.REFINING:
        made["preferences"] = preferences(scored, scales(scored, controls))
    else:
        given = tables["directions"], scored, tables["choices"], scales(scored, controls)
        searched.append(summarise(kind, *given, max_loss, bootstrap))
    search = pd.concat(searched, ignore_index=True)
    return made | {"scored": scored, "controls": controls, "search": search}


def measure_side_effects(
    decoder: "Decoder",
    metrics: Mapping[str, Metric],
    more_prompts: Sequence[str],
    tables: Tables,
    settings: SearchSettings,
    seed: int,
    draws: int,
) -> Tables:
    """Measure what else the recommended vector changes. `metrics` has sentiment and the user's."""
    choice, direction = recommended(tables)
    tested = tables["prompts"].text[tables["prompts"].split == Round.TEST]
    prompts = list(tested[: settings.side_effect_prompts]), more_prompts
    edit = as_edit(direction, choice.alpha)
    replies = side_replies(decoder, edit, *prompts, settings.side_effect_tokens)
    bootstrap = Bootstrap(random_stream(seed, "concept/side_effects"), draws)
    panel = side_effects(decoder, edit, replies, metrics, bootstrap)
    return {"side_effects": panel, "side_replies": replies}


def answer(concept: Concept, tables: Tables, seed: int, draws: int) -> SteeringResult:
    """Answer the questions, from the test's tables."""
    return conclude(concept, tables, Bootstrap(random_stream(seed, "concept/answers"), draws))
