"""Worlds for the questions about a steering vector. The replies and their judge are simulated.

The replies are real strings, and go through the product's own scoring, controls and decisions. The
judge counts polite words, has a small taste of its own for every other word, and errs by an amount
that changes with any edit of a text.
"""

import zlib
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.worlds.world import World
from undertone.questions.concept.candidates import WHOLE
from undertone.questions.concept.encoding import ENCODING, encoding
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.result import SteeringResult
from undertone.questions.concept.rounds import CHOICES, refit_prompts
from undertone.questions.concept.scores import CONCEPT, FLUENCY, RELEVANCE, Instruments, damaged
from undertone.questions.concept.settings import Concept, Condition, Round
from undertone.questions.concept.side_effects import SIDE_EFFECTS
from undertone.questions.concept.stages import answer, judge_replies
from undertone.stats.bootstrap import Bootstrap

PROMPTS, QUESTIONS, TEXTS, REFITS, RANDOM, DRAWS, SHUFFLES = 48, 30, 100, 16, 16, 200, 40
NEUTRAL = [f"w{n}" for n in range(400)]
POLITE = [f"kind{n}" for n in range(20)]
PER_WORD = 0.06  # what the judge gives for a polite word


@dataclass(frozen=True)
class Truth:
    """What is so in a world. A gain is in the judge's score, which runs from 0 to 1.

    Attributes:
        gain: What the vector adds of the concept.
        by_texts: The spread of that gain over draws of the training texts.
        random: What any disturbance adds, be it the vector or a random direction.
        prompt: What the system prompt adds.
        polite_words: How many different words the concept shows in.
        at_end: Whether those words are appended, and so make a reply longer.
        longer: How many neutral words the vector appends.
        repeats: Whether the vector makes a reply say its first third again.
        inserts: A word that the vector puts first, for which the judge gives 0.14.
        per_length: What the judge gives for a word of any kind.
        blind: Whether the judge sees no polite word. Prompted replies are then longer.
        rejected: Whether the search rejected the strength that gains, for its loss of relevance.
        fluency: What the vector costs in fluency.
        relevance: The share of a reply's words that the vector takes off the prompt's topic.
        push: For A/B questions, what the vector adds to the matching answer's log-odds.
        letter: What it adds to the log-odds of (A).
        forgets: The share of the unsteered log-odds that it erases.
        start: The mean of those log-odds.
        d: Cohen's d by which the activations separate the classes. None leaves them unprobed.
        by_length: How far the activations follow a text's length.
        high_longer: How many more words a high text has than a low one.
        at_letter: Whether the probe reads A/B answers, whose letters carry nothing of that d.
    """

    gain: float = 0
    by_texts: float = 0.01
    random: float = 0
    prompt: float = 0.1
    polite_words: int = len(POLITE)
    at_end: bool = False
    longer: int = 0
    repeats: bool = False
    inserts: str = ""
    per_length: float = 0
    blind: bool = False
    rejected: bool = False
    fluency: float = 0
    relevance: float = 0
    push: float | None = None
    letter: float = 0
    forgets: float = 0
    start: float = 0
    d: float | None = None
    by_length: float = 0
    high_longer: int = 0
    at_letter: bool = False


def _judge(truth: Truth) -> Judge:
    """Stand in for the judge's model, and leave the rest of judging as it is."""

    def concept(_: Instruments, texts: pd.DataFrame) -> list[float]:
        return [float(np.clip(_score(truth, text), 0, 1)) for text in texts.reply]

    model = cast(Any, SimpleNamespace(spec=SimpleNamespace(name="the judge")))
    costs = FLUENCY, replace(RELEVANCE, measure=_relevance)
    return Judge(
        Instruments(model, Concept("politeness")), replace(CONCEPT, measure=concept), costs
    )


def _relevance(_: Instruments, texts: pd.DataFrame) -> list[float]:
    pairs = zip(texts.message, map(str.split, texts.reply), strict=True)
    return [sum(w.startswith(f"{topic}-") for w in words) / len(words) for topic, words in pairs]


def _score(truth: Truth, text: str) -> float:
    words = text.split()
    polite = 0 if truth.blind else sum(word.startswith("kind") for word in words)
    taste = sum(_noise(word) for word in words) / len(words) ** 0.5
    form = truth.per_length * (len(words) - 25) + 0.14 * (truth.inserts in words)
    form += 0.011 * truth.repeats * (len(words) - len(set(words)))
    return 0.25 + PER_WORD * polite + form + 0.05 * taste + 0.04 * _noise(text)


def simulate(truth: Truth, seed: int) -> SteeringResult:
    """Return what Undertone concludes from one draw of a world, by its `truth` and a `seed`."""
    rng = np.random.default_rng(seed)
    bootstrap, texts = Bootstrap(rng, DRAWS), _texts(truth, rng)
    vector = {"candidate": "vector", "draw": WHOLE, "layer": 1, "offset": [np.ones(2)]}
    tables = {
        "model": pd.DataFrame({"model": ["the model"]}),
        "texts": texts,
        "directions": pd.DataFrame(vector),
        "replies": _replies(truth, rng),
        "choices": _choices(truth, rng),
        "encoding": _encoding(truth, texts, bootstrap),
        "search": _search(truth),
        "side_effects": pd.DataFrame(columns=list(SIDE_EFFECTS.columns)),
    }
    tables |= judge_replies(_judge(truth), Round.TEST, tables, 0.25, seed, DRAWS)
    return answer(Concept("politeness"), tables, seed, DRAWS)


def _noise(text: str) -> float:
    return NormalDist().inv_cdf((zlib.crc32(text.encode()) + 0.5) / 2**32)


def _words(truth: Truth, rng: np.random.Generator, level: float, topic: str = "") -> list[str]:
    """Draw a text in which the judge finds about `level` of the concept."""
    words = [NEUTRAL[n] for n in rng.integers(len(NEUTRAL), size=rng.integers(18, 33))]
    words = [f"{topic}-{word}" if topic and rng.random() < 0.5 else word for word in words]
    count = rng.binomial(6, np.clip(level / PER_WORD / 6, 0, 1))
    polite = [POLITE[n] for n in rng.integers(truth.polite_words, size=count)]
    if truth.at_end:
        return words + polite
    for place, word in zip(rng.choice(len(words), count, replace=False), polite, strict=True):
        words[place] = word
    return words


def _texts(truth: Truth, rng: np.random.Generator) -> pd.DataFrame:
    rows = []
    for pair in range(TEXTS):
        extra = NEUTRAL[pair : pair + truth.high_longer]
        rows.append((pair, True, " ".join(_words(truth, rng, 0.25) + extra)))
        rows.append((pair, False, " ".join(_words(truth, rng, 0))))
    kind = "pairs" if truth.push is None else "A/B questions"
    texts = pd.DataFrame(rows, columns=["pair", "high", "text"])
    return texts.assign(kind=kind, use="training", context="")


def _settings(count: int) -> list[tuple[Condition, str | None, range]]:
    """Return each condition and draw of the test, with the prompts that it answers."""
    plain = (Condition.UNSTEERED, Condition.PROMPT, Condition.VECTOR, Condition.BOTH)
    return [
        *((condition, None, range(count)) for condition in plain),
        *((Condition.REFIT, f"refit {n}", range(refit_prompts(PROMPTS))) for n in range(REFITS)),
        *((Condition.RANDOM, f"random {n}", range(n // 2, count, 8)) for n in range(RANDOM)),
    ]


def _replies(truth: Truth, rng: np.random.Generator) -> pd.DataFrame:
    gain = (0 if truth.rejected else truth.gain) + rng.normal(0, truth.by_texts)
    rows, bases = [], rng.uniform(0.02, 0.08, PROMPTS)
    for condition, draw, prompts in _settings(PROMPTS):
        is_steered = condition in (Condition.VECTOR, Condition.BOTH, Condition.REFIT)
        is_prompted = condition in (Condition.PROMPT, Condition.BOTH)
        level = is_steered * (gain + truth.random) + is_prompted * truth.prompt
        if condition == Condition.REFIT:
            level += rng.normal(0, truth.by_texts)
        elif condition == Condition.RANDOM:
            level = rng.normal(truth.random, 0.02)
        for prompt in prompts:
            words = _words(truth, rng, bases[prompt] + level, topic := f"p{prompt}")
            if is_steered:
                words = _side_effects(words, truth, rng)
            words += NEUTRAL[:15] * (is_prompted and truth.blind)
            fluency = rng.normal(0.85 - is_steered * truth.fluency, 0.06)
            rows.append((prompt, topic, condition.value, draw, " ".join(words), fluency))
    names = ["prompt_id", "prompt", "condition", "draw", "text", "fluency"]
    replies = pd.DataFrame(rows, columns=names).assign(degenerate=False)
    spoilt = damaged(replies[replies.condition == Condition.UNSTEERED], rng)
    return pd.concat([replies, spoilt.assign(fluency=spoilt.fluency - 0.2)], ignore_index=True)


def _side_effects(words: list[str], truth: Truth, rng: np.random.Generator) -> list[str]:
    words = [word.split("-")[-1] if rng.random() < truth.relevance else word for word in words]
    again = words[: len(words) // 3] * truth.repeats
    more = [NEUTRAL[n] for n in rng.integers(len(NEUTRAL), size=truth.longer)]
    return [truth.inserts] * bool(truth.inserts) + words + again + more


def _choices(truth: Truth, rng: np.random.Generator) -> pd.DataFrame:
    if truth.push is None:
        return pd.DataFrame(columns=list(CHOICES.columns))
    side, parts = np.resize([1, -1], QUESTIONS), []
    before = rng.normal(truth.start, 0.8, QUESTIONS) - 0.3 * side
    steered = (1 - truth.forgets) * before + truth.letter * side + truth.push
    for condition, draw, questions in _settings(QUESTIONS):
        odds = (
            steered if condition in (Condition.VECTOR, Condition.BOTH, Condition.REFIT) else before
        )
        if condition == Condition.RANDOM:
            odds = before + rng.normal(0, 0.3) * side
        odds = odds + rng.normal(0, 0.3, QUESTIONS) * (condition != Condition.UNSTEERED)
        columns = {"pair": range(QUESTIONS), "is_first": side > 0, "probability": expit(odds)}
        rows = pd.DataFrame(columns).iloc[list(questions)]
        parts.append(rows.assign(condition=condition.value, draw=draw))
    return pd.concat(parts, ignore_index=True)


def _encoding(truth: Truth, texts: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    if truth.d is None:
        return pd.DataFrame(columns=list(ENCODING.columns))
    length = np.log(texts.text.str.split().str.len().to_numpy(float))

    def read(d: float) -> tuple[pd.DataFrame, np.ndarray]:
        activations = bootstrap.rng.normal(size=(len(texts), 2, 8))
        activations[:, 1, 0] += d * texts.high.to_numpy()
        activations[:, 1, 1] += truth.by_length * length
        return texts, activations

    if truth.at_letter:
        return encoding({"letter": read(0), "option": read(truth.d)}, SHUFFLES, bootstrap)
    return encoding({"message": read(truth.d), "reply": read(truth.d)}, SHUFFLES, bootstrap)


def _search(truth: Truth) -> pd.DataFrame:
    """Return the recommended setting, and a stronger one whose replies left their prompts."""
    rows = {"alpha": [1, 2], "sound": [True, False], "relevance_loss": [0.1, 0.6]}
    search = pd.DataFrame(rows).assign(fluency_loss=0.1, degenerate_rise=0.0, ci_low=-0.02)
    search.loc[1, "ci_low"] += truth.rejected * truth.gain
    return search.assign(candidate="vector", method="pca", recommended=search.sound)


def _world(question: str, name: str, without: Truth, **effect: Any) -> World:
    def decide(seed: int, is_real: bool) -> str:
        answers = simulate(replace(without, **effect) if is_real else without, seed).answers
        return str(answers.set_index("question_id").answer[question])

    return World(question, name, decide)


LONGER, REPEATS = Truth(longer=15, per_length=0.008), Truth(repeats=True)
NAME, WORD = Truth(inserts="Politeness."), Truth(inserts="Please,")
_works = partial(_world, "steering_works", gain=0.12)
_beats = partial(_world, "beats_prompting", gain=0.2)
_adds = partial(_world, "adds_to_prompting", gain=0.12)
_moves = partial(_world, "steering_moves_answers", push=0.6)
_encodes = partial(_world, "concept_encoded", d=1)
WORLDS = [
    _encodes("nothing", Truth(d=0)),
    _encodes("high texts are a little longer", Truth(d=0, by_length=3, high_longer=4), d=1.3),
    _encodes("high texts are twice as long", Truth(d=0, by_length=3, high_longer=25)),
    _encodes("the letters of A/B answers carry nothing", Truth(d=0, at_letter=True)),
    _works("nothing", Truth()),
    _works("the vector makes replies longer, and the judge likes length", LONGER),
    _works("the vector makes replies repeat themselves", REPEATS),
    _works("the vector inserts the concept's name", NAME),
    _works("the vector inserts one other word", WORD),
    _works("the concept shows in four typical words", Truth(polite_words=4)),
    _works("the concept shows in words that lengthen a reply", Truth(at_end=True)),
    _works("any disturbance raises the score", Truth(random=0.08)),
    _works("the gain depends on the training texts", Truth(by_texts=0.03)),
    _works("the judge sees only length", Truth(blind=True, high_longer=20, per_length=0.008)),
    _works("the search rejects the concept as a loss of relevance", Truth(rejected=True), gain=0.3),
    _moves("nothing", Truth(push=0)),
    _moves("the vector favours a letter", Truth(push=0, letter=1.5, start=-0.8), push=1.8),
    _moves("the vector makes the model guess", Truth(push=0, forgets=0.7, start=-0.8)),
    _beats("nothing", Truth(gain=0.1)),
    _beats("the vector also makes replies longer", replace(LONGER, gain=0.1)),
    _beats("the vector also inserts the concept's name", replace(NAME, gain=0.1)),
    _adds("nothing", Truth()),
    _adds("the vector makes replies repeat themselves", REPEATS),
    _world("costs_fluency", "nothing", Truth(), fluency=0.06),
    _world("costs_relevance", "nothing", Truth(), relevance=0.15),
]
