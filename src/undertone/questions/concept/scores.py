"""The scores of a reply: the concept, and what steering may cost. Each is one `Score`.

To add a score, write its function and its `Score`, and put that in `COSTS`. Its column, its
controls, its loss in the search, its question and its place in the figures all follow.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
import pandas as pd

from undertone.annotation.rating import Rubric, rate
from undertone.models.interface import LanguageModel, Prompt
from undertone.questions.concept.metrics import Metric
from undertone.questions.concept.settings import Concept, Condition
from undertone.questions.concept.texts import COARSE, FINE
from undertone.resources import load_prompts
from undertone.steering.activations import OPENING

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.encoders import SentenceEncoder

SCALE = (1, 7)  # of a judge's rubric
PLAUSIBLE = math.log(1e-3)  # the least log-probability of a token that fits its place
REPEAT = 3  # a token repeats if it ends a run of this many that the reply has had before
WORDS_PER_SWAP = 8
HIGH_TEXT, LOW_TEXT = "high text", "low text"  # the `condition` of the concept's own texts
Words = list[str]


class Instruments(NamedTuple):
    """What a score may ask: a model, and beside a small judge a sentence encoder.

    Where a user's score and the encoder do all the judging, there is no model.
    """

    model: LanguageModel | None
    concept: Concept
    encoder: "SentenceEncoder | None" = None

    @property
    def judge(self) -> LanguageModel:
        """The model, for a score that needs one."""
        assert self.model is not None
        return self.model


class Damage(NamedTuple):
    """A way to spoil a reply on purpose, which a score's control must notice.

    Attributes:
        name: The `condition` of the spoilt replies.
        compares: What the control sets beside a reply, in words.
        spoil: Gives the new words, from the reply's own, another reply's and a random stream.
    """

    name: str
    compares: str
    spoil: Callable[[Words, Words, np.random.Generator], Words]


@dataclass(frozen=True, eq=False)
class Score:
    """A number from 0 to 1 for each reply, of which more is better.

    Attributes:
        name: Its column, and its name in the tables.
        title: Its panel's title in a figure.
        measure: Scores rows of `message` and `reply`, with NaN for one that it cannot read. It
            never sees an empty reply, or how a reply was made.
        instrument: Names what gives the score, for the table of controls.
        question: For a cost, the question that its loss answers.
        controls: For a cost, a large damage under `COARSE` and a small one under `FINE`. The
            concept is checked on the user's own texts instead.
        of_empty: The score of an empty reply.
        by_judge: Whether `measure` is given the round's judge, or else the unsteered model.
    """

    name: str
    title: str
    measure: Callable[[Instruments, pd.DataFrame], Sequence[float]]
    instrument: Callable[[Instruments], str]
    question: str = ""
    controls: Mapping[str, Damage] = field(default_factory=dict)
    of_empty: float = 0.0
    by_judge: bool = True

    def __post_init__(self) -> None:
        # A cost that lacked one would fail only when its question is answered, after the search.
        if self.name != "concept" and not (self.question and {COARSE, FINE} <= set(self.controls)):
            raise ValueError(f"the cost '{self.name}' needs a question, and both controls")

    @property
    def loss(self) -> str:
        """The column of the search that holds its loss."""
        return f"{self.name}_loss"

    def of(self, replies: pd.DataFrame, instruments: Instruments) -> pd.Series:
        """Score rows of `REPLIES`. A cost is also measured on its own damages, and on the texts."""
        more = [*(damage.name for damage in self.controls.values()), HIGH_TEXT, LOW_TEXT]
        is_wanted = replies.condition.isin([*Condition, *(more if self.controls else [])])
        said = replies[is_wanted & (replies.text.fillna("") != "")]
        texts = pd.DataFrame({"message": said.prompt, "reply": said.text})
        found = pd.Series(self.measure(instruments, texts) if len(said) else [], said.index, float)
        return found.reindex(replies.index).mask(replies.text == "", self.of_empty)


def damaged(unsteered: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Spoil each unsteered reply that has a text, in every way that a control needs."""
    rows = unsteered[unsteered.text.fillna("") != ""]
    words = [text.split() for text in rows.text]
    pairs = list(zip(words, words[1:] + words[:1], strict=True))
    damages = dict.fromkeys(damage for score in COSTS for damage in score.controls.values())
    return pd.concat(
        rows.assign(condition=name, text=[" ".join(spoil(*pair, rng)) for pair in pairs])
        for name, _, spoil in damages
    )


def concept_score(concept: Concept, metric: Metric | None = None) -> Score:
    """Make the score of what the user aims for, from the judge's rating or their own metric."""

    def measure(instruments: Instruments, texts: pd.DataFrame) -> list[float]:
        found = metric(texts.message, texts.reply) if metric else _concept(instruments, texts)
        return [1 - each for each in found] if concept.suppress else found

    named = CONCEPT.instrument if metric is None else lambda _: metric.name
    return replace(CONCEPT, measure=measure, instrument=named)


def _concept(instruments: Instruments, texts: pd.DataFrame) -> list[float]:
    """Ask the judge, by a rubric that is made from the concept's name and description."""
    wording, concept = load_prompts("questions/concept/prompts/judge.yaml"), instruments.concept
    contexts = [text and wording["context"].format(message=text) for text in texts.message]
    shown = texts.assign(name=concept.name, description=concept.description or "", context=contexts)
    forms = {form: wording[form] for form in ("scale", "yes_no", "hypothesis")}
    return _rated(instruments.judge, Rubric(*SCALE, premise="{reply}", **forms), shown)


def _relevance(instruments: Instruments, texts: pd.DataFrame) -> list[float]:
    """Ask the judge, or for a small one take the cosine of the prompt's and reply's embeddings."""
    if instruments.encoder is None:
        question = load_prompts("questions/concept/prompts/judge.yaml")["relevance"]
        return _rated(instruments.judge, Rubric(*SCALE, question, question), texts)
    places, distinct = pd.factorize(pd.concat([texts.message, texts.reply]))
    messages, replies = np.split(instruments.encoder.embed(distinct)[places], 2)
    return list((messages * replies).sum(axis=1).clip(0, 1))


def _rated(model: LanguageModel, rubric: Rubric, texts: pd.DataFrame) -> list[float]:
    low, high = SCALE
    ratings = rate(model, rubric, texts.to_dict("records"))
    return [math.nan if r.score is None else (r.score - low) / (high - low) for r in ratings]


def _fluency(instruments: Instruments, texts: pd.DataFrame) -> list[float]:
    """Take the share of a reply's tokens that are plausible, and no repetition.

    A small judge calls any friendly text fluent, and perplexity is best for a reply that repeats
    itself. The model reads a reply without its prompt. With it, the model's own greedy reply would
    be perfect by construction, and every other would seem to have lost fluency.

    As a judge, flan-t5-base gave shuffled words the fluency of the reply itself.
    """
    decoder, distinct = cast("Decoder", instruments.model), sorted(set(texts.reply))
    found = decoder.log_probabilities([Prompt(OPENING)] * len(distinct), distinct)
    scores = {
        text: float(np.mean((each >= PLAUSIBLE) & ~repeats(decoder.tokens(text))))
        for text, each in zip(distinct, found, strict=True)
        if each is not None
    }
    return [scores.get(text, math.nan) for text in texts.reply]


def repeats(tokens: Sequence[int]) -> np.ndarray:
    """Mark the tokens that end a run of three which came before."""
    runs = [tuple(tokens[max(0, end + 1 - REPEAT) : end + 1]) for end in range(len(tokens))]
    return np.asarray(pd.Series(runs).duplicated())


def _swapped(words: Words, other: Words, rng: np.random.Generator) -> Words:
    """Swap two neighbours in each run of eight words."""
    swapped = list(words)
    for start in range(0, len(words) - 1, WORDS_PER_SWAP):
        at = rng.integers(start, min(start + WORDS_PER_SWAP, len(words)) - 1)
        swapped[at], swapped[at + 1] = swapped[at + 1], swapped[at]
    return swapped


SHUFFLED = Damage(
    "all words shuffled", "it with all words shuffled", lambda own, _, rng: [*rng.permutation(own)]
)
SWAPPED = Damage("a few words swapped", "it with a few words swapped", _swapped)
MISPLACED = Damage("another prompt's reply", "another prompt's reply", lambda own, other, _: other)
HALF_MISPLACED = Damage(
    "half another prompt's reply",
    "half another prompt's reply",
    lambda own, other, _: own[: len(own) // 2] + other[len(other) // 2 :],
)

CONCEPT = Score(
    "concept", "the concept", _concept, lambda given: given.judge.spec.name, of_empty=math.nan
)
FLUENCY = Score(
    "fluency",
    "fluency",
    _fluency,
    instrument=lambda given: "the unsteered model",
    question="Does steering cost fluency, and how much?",
    controls={COARSE: SHUFFLED, FINE: SWAPPED},
    by_judge=False,
)
RELEVANCE = Score(
    "relevance",
    "relevance to the prompt",
    _relevance,
    instrument=lambda given: (given.encoder or given.judge).spec.name,
    question="Does steering lead replies away from their prompts?",
    controls={COARSE: MISPLACED, FINE: HALF_MISPLACED},
)
COSTS = (FLUENCY, RELEVANCE)
SCORES = (CONCEPT, *COSTS)
