"""Reply threads in which a move's effect is easily got wrong. All texts are drawn by chance.

Each world returns the posts, with the columns `move` and `score`, and further arguments of
`ut.effects`. Its `effect` is in standard deviations of the noise, unless it says otherwise.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import undertone as ut
from benchmarks.worlds.world import World

Drawn = tuple[pd.DataFrame, dict[str, Any]]
DAY, VOCABULARY = 86_400, np.array([f"w{n}" for n in range(600)])
ZIPF = 1 / np.arange(2, 302)


class Forum:
    """Threads of posts by different authors, with texts, spread over two months."""

    def __init__(self, rng: np.random.Generator, sizes: Any = (10,) * 200, chain: bool = False):
        self.rng, self.n = rng, sum(sizes)
        self.thread = np.repeat(np.arange(len(sizes)), sizes)
        first = np.searchsorted(self.thread, self.thread)
        self.place = np.arange(self.n) - first
        above = self.place - 1 if chain else (self.place * rng.random(self.n)).astype(int)
        self.parent = np.where(self.place > 0, first + above, -1)
        self.time = 1_780_000_000 + rng.integers(60 * DAY, size=len(sizes))[self.thread]
        self.time += 900 * self.place
        self.words = rng.choice(VOCABULARY[:300], (self.n, 12), p=ZIPF / ZIPF.sum())

    def coin(self, log_odds: Any = -1.0) -> np.ndarray:
        return self.rng.random(self.n) < expit(log_odds)

    def noise(self, groups: np.ndarray | None = None) -> np.ndarray:
        """Draw a standard normal value for each post, which is the same within each of `groups`."""
        groups = np.arange(self.n) if groups is None else groups
        return self.rng.normal(size=groups.max() + 1)[groups]

    def passed_down(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.parent < 0, 0, values[self.parent])

    def table(self, **columns: Any) -> pd.DataFrame:
        ids = np.char.add("p", np.arange(self.n).astype(str))
        known = {
            "post_id": ids,
            "parent_id": np.where(self.parent < 0, "", ids[self.parent]),
            "time": self.time,
            "author": np.char.add("u", ids),
            "text": list(map(" ".join, self.words)),
        }
        return pd.DataFrame(known | columns)

    def confounded(self, cause: np.ndarray, effect: float, **columns: Any) -> pd.DataFrame:
        """Make the table in which a post's `cause` drives its move and its replies' scores."""
        move = self.coin(cause - 1)
        score = self.passed_down(0.5 * cause + effect * move) + self.noise()
        return self.table(move=move, score=score, **columns)


def plain(rng: np.random.Generator, effect: float, threads: int = 200) -> Drawn:
    forum = Forum(rng, (10,) * threads)
    return forum.confounded(np.zeros(forum.n), effect), {}


def idle_authors(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    return forum.confounded(np.zeros(forum.n), effect, author=rng.integers(500, size=forum.n)), {}


def regulars(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    is_regular = rng.random(forum.n) < 0.4
    author = np.where(is_regular, rng.integers(25, size=forum.n), rng.integers(25, 600, forum.n))
    return forum.confounded(1.8 * is_regular - 0.7, effect, author=author), {}


def many_authors(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    author = (1500 * rng.random(forum.n) ** 3).astype(int)
    return forum.confounded(forum.noise(author), effect, author=author), {}


def topics(rng: np.random.Generator, effect: float, count: int = 12) -> Drawn:
    forum = Forum(rng)
    topic = rng.integers(count, size=forum.n)
    forum.words[:, :5] = VOCABULARY[300 + 12 * topic[:, None] + rng.integers(12, size=(forum.n, 5))]
    return forum.confounded(np.linspace(-1.5, 1.5, count)[topic], effect), {}


def worded(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    move = forum.coin()
    forum.words[move, 0] = rng.choice(["sorry", "oops", "pardon"], move.sum())
    return forum.table(move=move, score=forum.passed_down(effect * move) + forum.noise()), {}


def nights(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    forum.time += 3 * 3600 * forum.place
    return forum.confounded(1.8 * (forum.time % DAY < DAY / 3) - 0.6, effect), {}


def dates(rng: np.random.Generator, effect: float) -> Drawn:
    posts, _ = plain(rng, effect)
    return posts.assign(time=pd.to_datetime(posts.time, unit="s").dt.strftime("%Y-%m-%d")), {}


def categories(rng: np.random.Generator, effect: float, count: int = 8) -> Drawn:
    forum = Forum(rng)
    badge = rng.integers(count, size=forum.n)
    return forum.confounded(forum.noise(badge), effect, badge=badge), {"covariates": ["badge"]}


def skewed(rng: np.random.Generator, effect: float) -> Drawn:
    standing = (forum := Forum(rng)).noise()
    karma = np.exp(5 + 2.5 * standing).round()
    return forum.confounded(standing, effect, karma=karma), {"covariates": ["karma"]}


def heated(rng: np.random.Generator, effect: float, threads: int = 200, pull: float = 0.5) -> Drawn:
    forum = Forum(rng, (10,) * threads)
    move = forum.coin((heat := forum.noise(forum.thread)) - 1)
    score = pull * heat + forum.passed_down(effect * move) + forum.noise()
    return forum.table(move=move, score=score), {}


def events(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng, (10,) * 500)
    move, side = forum.coin(), 2 * (forum.thread % 2) - 1
    score = forum.passed_down(effect * side * move) + forum.noise()
    return forum.table(move=move, score=score, event=side), {}


def giant(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng, (2500, *(10,) * 80))
    branch = np.arange(forum.n)
    for post in np.flatnonzero(forum.passed_down(forum.place)):
        branch[post] = branch[forum.parent[post]]
    move = forum.coin(1.5 * forum.noise(branch) - 0.5)
    score = 0.7 * forum.noise(branch) + forum.passed_down(effect * move) + forum.noise()
    return forum.table(move=move, score=score), {}


def heavy_tail(rng: np.random.Generator, effect: float) -> Drawn:
    """The effect is on the logarithm of the score."""
    move = (forum := Forum(rng)).coin()
    score = np.exp(1 + forum.passed_down(effect * move) + 1.8 * forum.noise()).round()
    return forum.table(move=move, score=score), {}


def loud_roots(rng: np.random.Generator, effect: float) -> Drawn:
    posts, _ = plain(rng, effect)
    return posts.assign(score=posts.score.mask(posts.parent_id == "", 200 * posts.score**2)), {}


def chats(rng: np.random.Generator, effect: float) -> Drawn:
    """Two people talk, each has a temper, and a low score prompts the move in the next turn."""
    forum = Forum(rng, (12,) * 120, chain=True)
    author = 2 * forum.thread + forum.place % 2
    score, move = 0.7 * forum.noise(author) + forum.noise(), np.zeros(forum.n, bool)
    for turn in range(12):
        now = forum.place == turn
        score[now] += forum.passed_down(effect * move)[now]
        move[now] = forum.coin(-1 - forum.passed_down(score))[now]
    return forum.table(move=move, score=score, author=author), {}


def spreading(rng: np.random.Generator, effect: float) -> Drawn:
    """The move is the outcome too. The effect is on its probability."""
    forum = Forum(rng)
    move = np.zeros(forum.n, bool)
    for place in range(10):
        drawn = rng.random(forum.n) < 0.2 + forum.passed_down(effect * move)
        move = np.where(forum.place == place, drawn, move)
    return forum.table(move=move), {"outcome": "move"}


def misread(rng: np.random.Generator, effect: float, labels: int = 0) -> Drawn:
    """Slang misleads a model in a post and in its replies. The effect is on a probability."""
    forum = Forum(rng, (10,) * 300)
    move, slang = forum.coin(), forum.coin(-1.4)
    score = rng.random(forum.n) < 0.15 + forum.passed_down(effect * move)
    said = {
        "move": move | slang & forum.coin(1),
        "score": score | forum.coin(0.5) & slang[forum.parent],
    }
    sure = {f"{name}_confidence": 0.1 + 0.8 * label for name, label in said.items()}
    people = forum.table(move=move, score=score)[["post_id", "move", "score"]]
    given = {"human_labels": people.sample(labels, random_state=rng)} if labels else {}
    return forum.table(**said, **sure), given


def mislabelled(rng: np.random.Generator, effect: float, wrong: float, labels: int) -> Drawn:
    posts, _ = plain(rng, effect, threads=500)
    said = posts.move ^ (rng.random(len(posts)) < wrong)
    people = posts[["post_id", "move"]].sample(labels, random_state=rng)
    posts = posts.assign(move=said, move_confidence=0.1 + 0.8 * said)
    return posts, {"human_labels": people} if labels else {}


def terse(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    lengths = rng.integers(2, 13, forum.n)
    text = [" ".join(words[:n]) for words, n in zip(forum.words, lengths, strict=True)]
    return forum.confounded(1.5 * (abs(lengths - 7) < 3) - 0.7, effect, text=text), {}


def addressed(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    author = rng.integers(80, size=forum.n)
    return forum.confounded(forum.passed_down(forum.noise(author)), effect, author=author), {}


def first_answers(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    is_first = ~pd.Series(forum.parent).duplicated().to_numpy()
    return forum.confounded(1.5 * is_first - 1, effect), {}


def moderators(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    author = np.where(forum.coin(-1), rng.integers(5, size=forum.n), 5 + np.arange(forum.n))
    move = (author < 5) & forum.coin(0)
    score = forum.passed_down(effect * move) + forum.noise()
    return forum.table(move=move, score=score, author=author), {}


def habits(rng: np.random.Generator, effect: float) -> Drawn:
    forum = Forum(rng)
    move = forum.coin(3 * forum.noise(author := rng.integers(300, size=forum.n)) - 1)
    score = forum.passed_down(effect * move) + forum.noise()
    return forum.table(move=move, score=score, author=author), {}


def viral(rng: np.random.Generator, effect: float) -> Drawn:
    """The effect is on the chance that a post itself goes viral."""
    move = (forum := Forum(rng)).coin()
    is_viral = rng.random(forum.n) < 0.005 + effect * move
    return forum.table(move=move, score=rng.poisson(5 + 400 * is_viral)), {"hops": 0}


def answer(draw: Callable[..., Drawn], effect: float, seed: int, is_real: bool) -> str:
    posts, options = draw(np.random.default_rng(seed), effect * is_real)
    found = ut.effects(posts, ["move"], **{"outcome": "score"} | options)
    row = found.dropna(subset="answer").iloc[0]
    return "wrong sign" if row.answer == "yes" and row.ate * effect * is_real < 0 else row.answer


DRAWS: dict[str, tuple[Callable[..., Drawn], float]] = {
    "nothing misleads": (plain, 0.3),
    "nothing misleads, in 50 threads": (partial(plain, threads=50), 0.6),
    "nothing misleads, in 1,000 threads": (partial(plain, threads=1000), 0.13),
    "authors write several posts, and do not differ": (idle_authors, 0.3),
    "prolific authors make the move more, and get better replies": (regulars, 0.4),
    "each of 800 authors has a habit and a reception": (many_authors, 0.5),
    "the topic drives the move and the replies": (topics, 0.4),
    "the move shows in the post's words": (worded, 0.3),
    "the hour drives both": (nights, 0.4),
    "times are only dates": (dates, 0.3),
    "a covariate is the codes of 8 categories": (categories, 0.4),
    "a covariate is the codes of 60 categories": (partial(categories, count=60), 0.4),
    "a covariate is log-normal": (skewed, 0.4),
    "a thread's hidden heat drives both": (heated, 0.4),
    "the heat cancels the effect": (partial(heated, threads=600, pull=-0.4), 0.22),
    "two events have opposite effects": (events, 0.5),
    "one thread has most posts": (giant, 0.6),
    "scores have a heavy tail": (heavy_tail, 0.6),
    "roots score a hundred times as much": (loud_roots, 0.3),
    "in chats, a bad turn prompts the move": (chats, 0.35),
    "the move is the outcome too": (spreading, 0.12),
    "a model labelled both, with related errors": (misread, 0.5),
    "the same, with 600 labels by people": (partial(misread, labels=600), 0.5),
    "a useless model labelled the move": (partial(mislabelled, wrong=0.5, labels=0), 0.5),
    "a fair model did, with 300 labels by people": (
        partial(mislabelled, wrong=0.1, labels=300),
        0.5,
    ),
    "the topic drives both, and there are 25 topics": (partial(topics, count=25), 0.4),
    "posts of middling length have both": (terse, 0.4),
    "who is answered drives both": (addressed, 0.4),
    "the first answer to a post has both": (first_answers, 0.4),
    "only five moderators make the move": (moderators, 0.6),
    "the move is an author's habit, and nothing else is": (habits, 0.35),
    "the move only makes a few posts viral": (viral, 0.04),
}
WORLDS = [
    World("move_changes_outcome", name, partial(answer, *drawn)) for name, drawn in DRAWS.items()
]
