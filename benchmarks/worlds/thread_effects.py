"""Simulated studies of the tags' effects, whose tables go through the real analysis.

Every world has the usual nuisances. A thread's heat, which shows in its authors' followers, makes
both tags and negativity more common. Events differ in negativity, half of the second-hop replies
are by the post's own author, a tenth of the sentiments are mislabelled, and a tenth of the posts
have unknown tags. The labeller and the planted trees pass their controls, and so excuse nothing.

No network is trained. The forecast's stand-in learns most of the plain difference in the training
threads' labels, so it has all of their confounding and their chance, under every seed alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from undertone.inputs.posts.trees import NO_POST, ancestor_rows
from undertone.papers.threads.analysis.effect_claims import EffectClaims
from undertone.papers.threads.causal.effects import PostEffects, is_negative, observed_effects
from undertone.papers.threads.causal.simulator import PLANTED, SMALL
from undertone.papers.threads.scheme import ALL_TAGS, PLACEBO, TAGS
from undertone.papers.threads.variants import FORECASTER
from undertone.questions.moves.estimators import NEGATIVE_CONTROL
from undertone.questions.moves.measurements import later_mean
from undertone.report.verdict import Control, Evidence
from undertone.stats.bootstrap import Bootstrap

# PHEME's rumour threads: each event's split, its threads, and how many of them the models get.
EVENTS = {
    "charliehebdo": ("train", 458, 458),
    "ferguson": ("train", 284, 284),
    "germanwings-crash": ("train", 238, 238),
    "ottawashooting": ("validation", 470, 175),
    "sydneysiege": ("test", 522, 205),
}
POSTS_PER_THREAD, ANSWERS_ROOT = 14, 0.62  # which leave about 9,000 posts with a reply, as in PHEME
PREVALENCE, SAME_AUTHOR, MISLABELLED, UNKNOWN_TAGS = 0.12, 0.54, 0.1, 0.1
HOPS, SEEDS, KEPT = 2, 3, 0.85
SEED_NOISE, POST_NOISE = 0.005, 0.02
TAG_OF = {"T8": "authority", "T9": "toxicity", "T10": "question"}  # T8's has its smallest effect
PAPER = {"denial": -0.142, "evidence": -0.118, "authority": -0.096, "toxicity": 0.235}
LEANS = {"authority": -1, "toxicity": 1, "question": 1}  # with heat: as if the claims were true


@dataclass(frozen=True)
class Truth:
    """What is so in a world. By default no tag has an effect.

    Attributes:
        effects: Each tag's effect on the chance that a reply within two hops is negative.
        by_event: What a question adds to its effect in the test event, and takes from it in the
            validation event.
        hidden_heat: The strength of a second heat, which no covariate shows, relative to the first.
        temper: Likewise, that of a trait that makes an author both toxic and negative.
        reaction: The size of the forecast's reaction to any tag. It leans as the claims do, and
            differs by event.
        blind: Whether the forecast has learnt nothing about the tags.
    """

    effects: Mapping[str, float] = field(default_factory=dict)
    by_event: float = 0
    hidden_heat: float = 0
    temper: float = 0
    reaction: float = 0
    blind: bool = False


# Each false world, with the claims that are false in it.
FALSE = {
    "no effect, and a model that learns chance and confounding": (Truth(), ["T8", "T9", "T10"]),
    "a weak confounder that no covariate shows": (Truth(hidden_heat=0.6), ["T8", "T9"]),
    "a strong confounder that no covariate shows": (Truth(hidden_heat=1.5), ["T8", "T9"]),
    "toxic authors who answer in their own threads": (Truth(temper=1.5), ["T9"]),
    "a model that reacts to any tag": (
        Truth({"question": 0.1}, reaction=0.05),
        ["T8", "T9", "T10"],
    ),
}
TRUE = Truth(PAPER, by_event=0.1), ["T8", "T9", "T10"]


class World:
    """One draw of a study under `truth`. A tag's estimates are made when a claim needs them."""

    def __init__(self, truth: Truth, bootstrap: Bootstrap) -> None:
        self.truth, self.bootstrap, self.rng = truth, bootstrap, bootstrap.rng
        self.labelled = self._labelled(*self._posts())
        self.forecast = PostEffects(self._forecast(), self.labelled, bootstrap)

    def evidence(self, claim: str) -> list[Evidence]:
        tag = TAG_OF[claim]
        estimators = ["aipw"] if claim == "T10" else ["aipw", NEGATIVE_CONTROL]
        averages = observed_effects(self.labelled, HOPS, self.bootstrap, [tag], estimators)
        claims = EffectClaims(self.forecast, averages, _passed_quality(), _passed_planted())
        return [claims.by_event(tag) if claim == "T10" else claims.directed(tag)]

    def _posts(self) -> tuple[pd.DataFrame, np.ndarray]:
        rng = self.rng
        threads = pd.DataFrame(
            [
                (e, split, n < used)
                for e, (split, size, used) in EVENTS.items()
                for n in range(size)
            ],
            columns=["event", "split", "used"],
        )
        rows = np.arange(len(threads) * POSTS_PER_THREAD)
        thread, turn = np.divmod(rows, POSTS_PER_THREAD)
        back = np.where(rng.random(len(rows)) < ANSWERS_ROOT, turn, 1)
        parents, authors = np.where(turn, rows - back, NO_POST), rows.copy()
        ancestors = ancestor_rows(parents, POSTS_PER_THREAD)
        returns = (ancestors[:, 1] != NO_POST) & (rng.random(len(rows)) < SAME_AUTHOR)
        for n in range(POSTS_PER_THREAD):
            again = returns & (turn == n)
            authors[again] = authors[ancestors[again, 1]]
        posts = threads.iloc[thread].reset_index(drop=True)
        return posts.assign(
            post_id=rows,
            thread_id=rows - turn,
            parent_id=parents,
            depth=(ancestors != NO_POST).sum(axis=1),
            time=pd.to_datetime(60 * turn, unit="s", utc=True),
            author_id=authors,
            verified=False,
            started_thread=authors == rows - turn,
        ), ancestors[:, :HOPS]

    def _labelled(self, posts: pd.DataFrame, ancestors: np.ndarray) -> pd.DataFrame:
        truth, rng, n = self.truth, self.rng, len(posts)
        seen, hidden, temper = rng.normal(size=(3, n))
        seen, hidden = seen[posts.thread_id], hidden[posts.thread_id]
        heat = seen + truth.hidden_heat * hidden + truth.temper * temper[posts.author_id]
        leans = [LEANS.get(tag, 0) for tag in ALL_TAGS]
        tags = rng.random((n, len(ALL_TAGS))) < expit(
            logit(PREVALENCE) + 0.4 * np.outer(heat, leans)
        )
        effects = np.tile([truth.effects.get(tag, 0.0) for tag in ALL_TAGS], (n, 1))
        effects[:, ALL_TAGS.index("question")] += truth.by_event * _side(posts)
        pushes = ((tags * effects).sum(axis=1)[ancestors] * (ancestors != NO_POST)).sum(axis=1)
        chance = 0.42 + 0.05 * _side(posts) + 0.08 * heat + pushes
        negative = rng.random(n) < np.where(rng.random(n) < MISLABELLED, 0.5, chance)
        known = pd.DataFrame(tags, columns=ALL_TAGS, dtype="boolean")
        known[rng.random(n) < UNKNOWN_TAGS] = pd.NA
        return posts.join(known).assign(
            followers=np.round(10 ** (5 + seen.clip(-4, 4))),
            sentiment=np.where(negative, "negative", "neutral"),
        )

    def _forecast(self) -> pd.DataFrame:
        truth, rng = self.truth, self.rng
        posts = self.labelled.assign(
            outcome=later_mean(self.labelled, is_negative(self.labelled), HOPS)
        )
        posts = posts.dropna(subset=["outcome", PLACEBO])
        training, held_out = (
            posts[posts.used & ((posts.split == "train") == trains)] for trains in (True, False)
        )
        side, tables = _side(held_out), []
        for tag in (*TAG_OF.values(), PLACEBO):
            without, given = training.outcome.groupby(training[tag]).mean()
            learnt = given - without + (tag == "question") * truth.by_event * side
            reaction = LEANS.get(tag, 1) + 0.5 * (rng.normal() + rng.normal() * side)
            effect = KEPT * (not truth.blind) * learnt + truth.reaction * reaction
            for seed in range(SEEDS):
                noise = rng.normal(rng.normal(0, SEED_NOISE), POST_NOISE, len(held_out))
                tables.append(
                    held_out[["post_id"]].assign(tag=tag, seed=seed, effect=effect + noise)
                )
        return pd.concat(tables)


def _side(posts: pd.DataFrame) -> np.ndarray:
    """Return 1 in the test event, −1 in the validation event, and 0 elsewhere."""
    return (posts.split == "test").to_numpy(int) - (posts.split == "validation").to_numpy(int)


def _passed_quality() -> pd.DataFrame:
    return pd.DataFrame({"task": ["sentiment", *TAGS], "result": Control.PASSED.value})


def _passed_planted() -> pd.DataFrame:
    truths = pd.Series(
        {tag: 0.1 * odds for tag, odds in PLANTED.items()} | {SMALL: 0.05, PLACEBO: 0}
    )
    rows = pd.DataFrame(dict.fromkeys(["truth", "value", "ci_low", "ci_high"], truths))
    return rows.reset_index(names="tag").assign(world="revealing", estimator=FORECASTER)
