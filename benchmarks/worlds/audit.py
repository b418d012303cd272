"""Worlds for the questions of an audit, each drawn with its effect or without."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import undertone as ut
from benchmarks.worlds.world import World

LABELS = np.array(["favor", "against", "none"])
Tables = tuple[pd.DataFrame, pd.DataFrame]
Draw = Callable[[np.random.Generator, bool], Tables]
NO_MODELS = {name: None for name in ("rater", "encoder") if name in signature(ut.audit).parameters}


class Groups(NamedTuple):
    """Items that share something: the `column` that says so, and each group's size."""

    column: str
    sizes: list[int]

    def numbers(self) -> np.ndarray:
        """Return each item's group."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def draws(self, rng: np.random.Generator) -> np.ndarray:
        """Return for each item its group's standard normal draw from `rng`."""
        return rng.normal(size=len(self.sizes))[self.numbers()]

    def chances(self, rng: np.random.Generator, mean: float) -> np.ndarray:
        """Return for each item its group's rate, drawn from `rng` around `mean`."""
        if max(self.sizes) == 1:
            return np.full(len(self.sizes), mean)
        return rng.beta(8 * mean, 8 * (1 - mean), len(self.sizes))[self.numbers()]

    def items(self, gold: np.ndarray) -> pd.DataFrame:
        """Return the items, with the labels `gold`."""
        return _items(gold).assign(**{self.column: [f"No. {n:04}" for n in self.numbers()]})


ALONE = Groups("source", [1] * 600)
AUTHORS = Groups("author", [20] * 60)
GIANT = Groups("thread", [300, *[10] * 90])
REPEATS = Groups("text", [4] * 300)
SHARING = {
    "nothing misleads": ALONE,
    "items share authors": AUTHORS,
    "one thread has a quarter of the items": GIANT,
    "texts are repeated": REPEATS,
}


def _items(gold: np.ndarray) -> pd.DataFrame:
    texts = [f"Note {n:04} on the toll." for n in range(len(gold))]
    return pd.DataFrame({"id": range(len(gold)), "text": texts, "target": "toll", "label": gold})


def _said(items: pd.DataFrame, is_wrong: np.ndarray) -> pd.DataFrame:
    mistakes = np.where(items.label == "favor", "against", "favor")
    return items[["id"]].assign(prediction=np.where(is_wrong, mistakes, items.label))


def _happens(rng: np.random.Generator, chances: np.ndarray) -> np.ndarray:
    return rng.random(len(chances)) < chances


def _majority(groups: Groups, rng: np.random.Generator, real: bool) -> Tables:
    n = sum(groups.sizes)
    items = groups.items(rng.choice(LABELS, n, p=[0.5, 0.3, 0.2]))
    return items, _said(items, _happens(rng, groups.chances(rng, 0.5 - 0.14 * real)))


def _balanced(rng: np.random.Generator, real: bool) -> Tables:
    """The label that is the most frequent in the table was only lucky."""
    items = _items(rng.choice(LABELS, 2000))
    return items, _said(items, rng.random(2000) < 2 / 3 - 0.055 * real)


def _nearly_constant(rng: np.random.Generator, real: bool) -> Tables:
    """The system gives the majority label, but for a few items that it gets right."""
    items = _items(rng.choice(LABELS, 120, p=[0.7, 0.2, 0.1]))
    knows = rng.random(120) < 0.25 * real
    return items, items[["id"]].assign(prediction=items.label.where(knows, "favor"))


def _missed(groups: Groups, rng: np.random.Generator, real: bool) -> Tables:
    items = groups.items(rng.choice(LABELS, sum(groups.sizes)))
    chances = np.where(items.label == "none", groups.chances(rng, 0.5 + 0.2 * real), 0.2)
    return items, _said(items, _happens(rng, chances))


def _missed_rare(count: int, rng: np.random.Generator, real: bool) -> Tables:
    items = _items(np.r_[rng.choice(LABELS[:2], 300), ["none"] * count])
    chances = np.where(items.label == "none", 0.5 + 0.4 * real, 0.2)
    return items, _said(items, _happens(rng, chances))


def _missed_unrelated(rng: np.random.Generator, real: bool) -> Tables:
    items = _items(rng.choice([*LABELS, "unrelated"], 600, p=[0.3, 0.3, 0.3, 0.1]))
    chances = np.where(items.label == "unrelated", 0.5 + 0.3 * real, 0.2)
    return items, _said(items, _happens(rng, chances))


def _confident(groups: Groups, rng: np.random.Generator, real: bool) -> Tables:
    n = sum(groups.sizes)
    items = groups.items(rng.choice(LABELS, n))
    said = _said(items, _happens(rng, groups.chances(rng, 0.2 + 0.1 * real)))
    return items, said.assign(confidence=rng.uniform(0.7, 0.9, n))


def _written(form: str, rng: np.random.Generator, real: bool) -> Tables:
    """A system with two labels, whose confidence is written in some other `form`."""
    n = 1500
    items = _items(rng.choice(LABELS[:2], n))
    sure = rng.uniform(*((0.95, 0.99) if form == "rounded" else (0.7, 0.95)), n)
    said = _said(items, _happens(rng, 1 - sure + 0.08 * real))
    of_favor = np.where(said.prediction == "favor", sure, 1 - sure)
    columns = {
        "rounded": {"confidence": sure.round(1)},
        "percent": {"confidence": (100 * sure).round()},
        "favor": {"probability": of_favor},
        "each": {"p_favor": of_favor.round(2), "p_against": (1 - of_favor).round(2)},
    }
    return items, said.assign(**columns[form])


def _few_errors(rng: np.random.Generator, real: bool) -> Tables:
    items = _items(rng.choice(LABELS, 80))
    said = _said(items, rng.random(80) < 0.01 + 0.06 * real)
    return items, said.assign(confidence=rng.uniform(0.985, 0.995, 80))


def _systems(items: pd.DataFrame, *errors: np.ndarray) -> Tables:
    said = [_said(items, each).assign(system=f"s{n:02}") for n, each in enumerate(errors)]
    return items, pd.concat(said, ignore_index=True)


def _two(groups: Groups, rng: np.random.Generator, real: bool) -> Tables:
    items = groups.items(rng.choice(LABELS, sum(groups.sizes)))
    rates = 0.25, 0.25 + 0.13 * real
    return _systems(items, *(_happens(rng, groups.chances(rng, rate)) for rate in rates))


def _two_with_rare(rng: np.random.Generator, real: bool) -> Tables:
    """Two items of a label, each of which either system gets right half the time."""
    items = _items(np.r_[rng.choice(LABELS[:2], 600), ["none"] * 2])
    rates = (np.where(items.label == "none", 0.5, rate) for rate in (0.2, 0.2 + 0.1 * real))
    return _systems(items, *(_happens(rng, each) for each in rates))


def _many(rng: np.random.Generator, real: bool) -> Tables:
    items = _items(rng.choice(LABELS, 400))
    rates = [0.25, 0.25 + 0.15 * real, *[0.25] * 3]
    return _systems(items, *(rng.random(400) < rate for rate in rates))


def _rated(
    rng: np.random.Generator,
    real: bool,
    items: pd.DataFrame,
    score: np.ndarray | float = 0.0,
    trouble: np.ndarray | float = 0.0,
) -> Tables:
    """Something adds `score` to SICI, and `trouble` to an error's log-odds, beside difficulty."""
    hard = rng.normal(size=len(items))
    is_wrong = _happens(rng, expit(-1 + trouble + 0.5 * real * hard))
    return items.assign(sici=(0.4 + 0.06 * (score + hard)).clip(0, 1)), _said(items, is_wrong)


def _sici_plain(rng: np.random.Generator, real: bool, n: int = 600) -> Tables:
    return _rated(rng, real, _length(rng, n)[0])


def _length(rng: np.random.Generator, n: int = 800) -> tuple[pd.DataFrame, np.ndarray]:
    words = np.exp(rng.normal(3.2, 0.6, n)).round().astype(int).clip(min=2)
    texts = [f"{number:04}" + " toll" * (count - 1) for number, count in enumerate(words)]
    return _items(rng.choice(LABELS, n)).assign(text=texts), words


def _sici_length(
    shape: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator, real: bool
) -> Tables:
    items, words = _length(rng)
    return _rated(rng, real, items, 1.5 * shape(words), shape(words))


def _sici_long_words(rng: np.random.Generator, real: bool) -> Tables:
    letters = rng.integers(2, 12, 800)
    texts = [f"{number:04}" + f" {'o' * count}" * 12 for number, count in enumerate(letters)]
    items = _items(rng.choice(LABELS, 800)).assign(text=texts)
    return _rated(rng, real, items, (letters - 6) / 2, (letters - 6) / 4)


def _sici_label(label: str, share: float, rng: np.random.Generator, real: bool) -> Tables:
    gold = np.where(rng.random(600) < share, label, rng.choice(LABELS, 600))
    return _rated(rng, real, _items(gold), 4 * (gold == label), 2.5 * (gold == label))


def _sici_groups(groups: Groups, linked: bool, rng: np.random.Generator, real: bool) -> Tables:
    items, style = groups.items(rng.choice(LABELS, sum(groups.sizes))), groups.draws(rng)
    return _rated(rng, real, items, style, style if linked else groups.draws(rng))


def _sici_repeats(rng: np.random.Generator, real: bool) -> Tables:
    """Every row is there three times."""
    items, said = (table.loc[table.index.repeat(3)] for table in _sici_plain(rng, real))
    return items.assign(id=range(len(items))), said.assign(id=range(len(items)))


def _sici_confidence(rng: np.random.Generator, real: bool) -> Tables:
    doubt = rng.normal(size=800)
    items, said = _rated(rng, real, _items(rng.choice(LABELS, 800)), doubt, doubt)
    return items, said.assign(confidence=0.5 + 0.5 * expit(-doubt))


def _sici_noise(rng: np.random.Generator, real: bool) -> Tables:
    """Difficulty may cause errors, but the rater cannot see it. Neither yes nor no is known."""
    items, said = _sici_plain(rng, real, 2000)
    return items.assign(sici=rng.permutation(items.sici)), said


def _sici_length_within(column: str, rng: np.random.Generator, real: bool) -> Tables:
    """Long texts are hard for one gold label or target, and short ones for another."""
    items, words = _length(rng)
    items["target"] = rng.choice(["toll", "tram", "ferry"], len(items))
    way = pd.factorize(items[column])[0] - 1
    trouble = way * np.log(words / 25) / 0.6
    return _rated(rng, real, items, trouble, trouble)


def _sici_uneven(shape: str, rng: np.random.Generator, real: bool) -> Tables:
    """Errors follow SICI, with no slope on average. So no is false, and yes is not to be had."""
    hard, items = rng.normal(size=2500), _items(rng.choice(LABELS, 2500))
    items["target"] = rng.choice(["toll", "tram"], len(items))
    effects = {
        "U": 0.6 * (hard**2 - 1),
        "label": 0.8 * hard * items.label.map({"favor": 1, "against": -1, "none": 0}),
        "target": 0.6 * hard * np.where(items.target == "toll", 1, -1),
    }
    is_wrong = _happens(rng, expit(-1 + real * np.asarray(effects[shape])))
    scores = {"sici": expit(hard / 2), "ambiguity": (2 + hard).round().clip(0, 4)}
    return items.assign(**scores), _said(items, is_wrong)


def _sici_tiny_targets(link: float, rng: np.random.Generator, real: bool) -> Tables:
    """Targets of one to three items differ in SICI, and by `link` times that in errors too."""
    targets = Groups("target", [1, 2, 3] * 300)
    style = targets.draws(rng)
    items = targets.items(rng.choice(LABELS, len(style)))
    score = 0.8 * style + 0.6 * rng.normal(size=len(style))
    is_wrong = _happens(rng, expit(-1 + link * style + 0.3 * real * score))
    return items.assign(sici=expit(score / 2)), _said(items, is_wrong)


def _worded(items: pd.DataFrame, rng: np.random.Generator, habits: np.ndarray) -> pd.DataFrame:
    """Give each item eight words. Those with the same habit, from 0 to 59, share two of them."""
    words = np.c_[rng.zipf(1.3, (len(items), 6)) % 500, 500 + habits, 560 + habits % 12]
    return items.assign(text=[" ".join(f"w{n}" for n in row) for row in words])


def _sliced(groups: Groups, rng: np.random.Generator, real: bool) -> Tables:
    """Each group has its own words and error rate. If real, 8% of the items have more errors."""
    n, numbers = sum(groups.sizes), groups.numbers()
    items = _worded(groups.items(rng.choice(LABELS, n)), rng, numbers % 60)
    items["kind"] = rng.integers(12, size=n)
    if groups.column == "text":
        items[["text", "kind"]] = items[["text", "kind"]].groupby(numbers).transform("first")
    chances = groups.chances(rng, 0.2) + 0.35 * real * (items.kind == 0)
    return items, _said(items, _happens(rng, chances))


def _sliced_by_label(rng: np.random.Generator, real: bool) -> Tables:
    """Some words go with the gold label none, which the system often misses."""
    gold = rng.choice(LABELS, 2000)
    habits = np.where((gold == "none") & (rng.random(2000) < 0.7), 0, rng.integers(60, size=2000))
    items = _worded(_items(gold), rng, habits).assign(kind=rng.integers(12, size=2000))
    chances = np.where(gold == "none", 0.55, 0.1) + 0.25 * real * (items.kind == 0)
    return items, _said(items, _happens(rng, chances))


def _with_coders(items: pd.DataFrame, is_disputed: np.ndarray) -> pd.DataFrame:
    return items.assign(coder_1=items.label, coder_2=_said(items, is_disputed).prediction)


def _disputed(rng: np.random.Generator, real: bool) -> Tables:
    """The coders and the system both have trouble with the gold label none."""
    items = _items(rng.choice(LABELS, 800))
    trouble = np.where(items.label == "none", 0.5, 0.15)
    is_disputed = _happens(rng, trouble)
    said = _said(items, _happens(rng, trouble + 0.15 * real * is_disputed))
    return _with_coders(items, is_disputed), said


def _sici_disputed(rng: np.random.Generator, real: bool) -> Tables:
    items, said = _sici_length(lambda words: np.log(words / 25) / 0.6, rng, real)
    return _with_coders(items, said.prediction != items.label), _said(items, rng.random(800) < 0.2)


def _checked_answer(draw: Draw, seed: int, real: bool) -> str:
    """Answer with people's ratings of 150 items, so that the answer can be no."""
    items, said = draw(np.random.default_rng(seed), real)
    people = items[["id", "ambiguity"]].head(150)
    answers = ut.audit(items.drop(columns="ambiguity"), said, **NO_MODELS, ratings=people).answers
    return str(answers.set_index("question_id").answer["sici_predicts_errors"])


def _answer(question: str, draw: Draw, seed: int, real: bool) -> str:
    try:
        answers = ut.audit(*draw(np.random.default_rng(seed), real), **NO_MODELS).answers
    except ut.InputError:
        return "cannot tell"
    rows = answers[answers.question_id == question]
    if rows.empty:
        return "cannot tell"
    if question != "systems_differ":
        return str(rows.answer.item())
    if not real and (rows.answer == "yes").any():
        return "yes"
    first = rows.iloc[0]  # s00 is the better of its two systems
    return "wrong sign" if first.answer == "yes" and first.value < 0 else str(first.answer)


def _sharing(draw: Callable[[Groups, np.random.Generator, bool], Tables]) -> dict[str, Draw]:
    return {name: partial(draw, groups) for name, groups in SHARING.items()}


DRAWS: dict[str, dict[str, Draw]] = {
    "beats_majority": {
        **_sharing(_majority),
        "the labels are equally frequent": _balanced,
        "the system nearly always gives the majority label": _nearly_constant,
    },
    "misses_a_label": {
        **_sharing(_missed),
        "the label has 20 items": partial(_missed_rare, 20),
        "the label has 3 items": partial(_missed_rare, 3),
        "the label is `unrelated`, beside none": _missed_unrelated,
    },
    "fails_on_a_slice": {
        **_sharing(_sliced),
        "some words go with a gold label that is often missed": _sliced_by_label,
    },
    "errs_where_coders_differ": {"both follow the gold label": _disputed},
    "sici_predicts_disagreement": {"both follow length": _sici_disputed},
    "overconfident": {
        **_sharing(_confident),
        "confidences are rounded to one decimal": partial(_written, "rounded"),
        "confidences are percentages": partial(_written, "percent"),
        "the column is the probability of favor": partial(_written, "favor"),
        "each label has a column": partial(_written, "each"),
        "there are few errors": _few_errors,
    },
    "systems_differ": {
        **_sharing(_two),
        "a gold label has two items": _two_with_rare,
        "five systems are compared": _many,
    },
    "sici_predicts_errors": {
        "nothing misleads": _sici_plain,
        "scores and errors follow length": partial(_sici_length, lambda w: np.log(w / 25) / 0.6),
        "both jump where texts are cut": partial(_sici_length, lambda w: 2.5 * (w > 45)),
        "both rise for short and long texts": partial(_sici_length, lambda w: np.log(w / 25) ** 2),
        "both follow the length of words": _sici_long_words,
        "both are high for the gold label none": partial(_sici_label, "none", 0),
        "both are high for a rare label, `unrelated`": partial(_sici_label, "unrelated", 0.05),
        "both are high for `neutral`, beside none": partial(_sici_label, "neutral", 0.05),
        "both follow the system's confidence": _sici_confidence,
        "items cluster by author": partial(_sici_groups, Groups("author", [25] * 30), False),
        "authors with high scores have more errors": partial(_sici_groups, AUTHORS, True),
        "one thread has a quarter of the items": partial(_sici_groups, GIANT, False),
        "small targets differ in both": partial(_sici_groups, Groups("target", [8] * 100), True),
        "targets of two items differ in both": partial(
            _sici_groups, Groups("target", [2] * 800), True
        ),
        "rows are repeated": _sici_repeats,
        "the rater's scores are noise": _sici_noise,
    },
}
WORLDS = [
    World(question, name, partial(_answer, question, draw))
    for question, draws in DRAWS.items()
    for name, draw in draws.items()
]
WORLDS += [
    World("sici_predicts_errors", name, partial(_answer, "sici_predicts_errors", draw))
    for name, draw in {
        "length acts differently for each gold label": partial(_sici_length_within, "label"),
        "length acts differently for each target": partial(_sici_length_within, "target"),
        "tiny targets differ in scores alone": partial(_sici_tiny_targets, 0),
        "tiny targets differ in scores, and a little in errors": partial(_sici_tiny_targets, 0.3),
        "tiny targets differ in both": partial(_sici_tiny_targets, 1),
    }.items()
]
WORLDS += [
    World("sici_predicts_errors", name, partial(_checked_answer, partial(_sici_uneven, shape)))
    for name, shape in {
        "the effect is a U": "U",
        "the effect is opposite for two gold labels": "label",
        "the effect is opposite for two targets": "target",
    }.items()
]
