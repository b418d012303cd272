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
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from undertone.inputs.posts.trees import NO_POST, ancestor_rows
from undertone.papers.threads.analysis.effect_claims import SUBJECTS, EffectClaims
from undertone.papers.threads.causal.effects import PostEffects
from undertone.papers.threads.causal.observed import (
    CONTROLLED,
    COOLING,
    EARLY,
    EARLY_POSTS,
    LATE,
    SECOND_HOP,
    ObservedEffects,
    is_negative,
)
from undertone.papers.threads.causal.simulator import PLANTED, SMALL
from undertone.papers.threads.scheme import PLACEBO, TAGS
from undertone.papers.threads.variants import FORECASTER
from undertone.questions.moves.estimators import ALL
from undertone.questions.moves.measurements import later_mean
from undertone.report.verdict import Control, Evidence
from undertone.stats.bootstrap import Bootstrap

# PHEME's rumour events: each one's split, its threads, and the side to which it leans.
EVENTS = {
    "charliehebdo": ("train", 458, 1),
    "ferguson": ("train", 284, -1),
    "germanwings-crash": ("train", 238, -1),
    "ottawashooting": ("validation", 470, -1),
    "sydneysiege": ("test", 522, 1),
}
SHORT, LONG, LONG_SHARE = 8, 30, 0.3  # posts in a thread, which give 29,000 as in PHEME
ANSWERS_ROOT = 0.72, 0.52  # early and late, which leave about 10,000 posts with a reply
PREVALENCE, SAME_AUTHOR, MISLABELLED, UNKNOWN_TAGS = 0.12, 0.54, 0.1, 0.1
REGULARS, REGULARS_SHARE = 100, 1 / 3
HOPS, SEEDS, KEPT = 2, 3, 0.85
SEED_NOISE, POST_NOISE = 0.005, 0.02
PAPER = {"denial": -0.142, "evidence": -0.118, "authority": -0.096, "toxicity": 0.235}
# How each tag goes with heat: as if the claims were true.
LEANS = dict.fromkeys(COOLING, -1) | {"toxicity": 1, "question": 1, "sarcasm": 1, PLACEBO: 0}
SUBGROUPS = {"T11": [SECOND_HOP], "T12": [EARLY, LATE]}


@dataclass(frozen=True)
class Truth:
    """What is so in a world. By default no tag has an effect.

    A strength of confounding is relative to that of the heat that the followers show.

    Attributes:
        effects: Each tag's effect on the chance that a reply within two hops is negative.
        second_hop: The share of those effects that is left at the second hop.
        by_event: What a question or sarcasm adds to its effect in some events, and takes in others.
        early: A cooling move's effect on direct replies when it is early, less that when it is
            late. Its average over the replies that are answered stays the same.
        passed_on: What a reply's chance of being toxic gains from a toxic parent, and its chance
            of being negative from a negative one.
        hidden_heat: The strength of a second heat, which no covariate shows.
        hidden_in: Which posts that heat makes use the tags: a query of the posts.
        branch_heat: The strength of a hidden heat that each branch under the root has of its own.
        temper: That of a trait that makes an author both toxic and negative.
        topic: That of a post's topic, which its text shows. It draws tags and negative replies.
        regulars: That of a trait of 100 authors who write a third of the posts. It does the same.
        reaction: The size of the forecast's reaction to any tag, which leans as the claims do.
        blind: Whether the forecast has learnt nothing about the tags.
    """

    effects: Mapping[str, float] = field(default_factory=dict)
    second_hop: float = 1
    by_event: float = 0
    early: float = 0
    passed_on: float = 0
    hidden_heat: float = 0
    hidden_in: str = "depth >= 0"
    branch_heat: float = 0
    temper: float = 0
    topic: float = 0
    regulars: float = 0
    reaction: float = 0
    blind: bool = False


# Each false world, with the claims that are false in it.
FALSE = {
    "no effect, and a model that reacts to any tag": (Truth(reaction=0.05), list(SUBJECTS)),
    "a weak confounder that no covariate shows": (Truth(hidden_heat=0.6), ["T8", "T9", "T11"]),
    "a strong confounder that no covariate shows": (Truth(hidden_heat=1.5), ["T8", "T9"]),
    "toxic authors who answer in their own threads": (Truth(temper=1.5), ["T9", "T11"]),
    "topics that draw both a move and negative replies": (Truth(topic=1.5), ["T8", "T9"]),
    "regular authors who both make a move and draw negative replies": (
        Truth(regulars=1.5),
        ["T8", "T9"],
    ),
    "a hidden confounder in some events": (Truth(hidden_heat=1.5, hidden_in="side > 0"), ["T10"]),
    "a hidden confounder of early moves": (Truth(hidden_heat=1.5, hidden_in="early"), ["T12"]),
    # This one does fool T9, in a fifth of the draws. The heat starts with a branch's first post,
    # where no data can tell it from that post's effect. docs/ledger.md gives it as a limit.
    "a hot branch": (Truth(branch_heat=1), ["T11"]),
    "effects on direct replies alone, which pass them on": (
        Truth(PAPER, second_hop=0, passed_on=0.25),
        ["T10", "T11", "T12"],
    ),
    "moves that heat, late ones the most": (
        Truth(dict.fromkeys(COOLING, 0.065), early=-0.1),
        ["T8", "T12"],
    ),
}
TRUE = Truth(PAPER, by_event=0.1, early=-0.2), list(SUBJECTS)


class World:
    """One draw of a study under `truth`. A tag's estimates are made when a claim needs them."""

    def __init__(self, truth: Truth, bootstrap: Bootstrap) -> None:
        self.truth, self.bootstrap, self.rng = truth, bootstrap, bootstrap.rng
        self.labelled = self._labelled(*self._posts())
        self.observed = ObservedEffects(self.labelled, HOPS, bootstrap)

    def evidence(self, claim: str) -> list[Evidence]:
        """List the claim's rows. The first is authority, the paper's smallest effect, if any is."""
        tags, parts = sorted(SUBJECTS[claim]), []
        for subgroup in SUBGROUPS.get(claim, [ALL]):
            parts.append(self.observed.estimate(tags, CONTROLLED, subgroup))
            if claim not in ("T8", "T9"):
                parts.append(self.observed.estimate([PLACEBO], ["aipw"], subgroup))
        claims = EffectClaims(self.forecast, pd.concat(parts), _passed_quality(), _passed_planted())
        return [claims.about(claim, tag) for tag in tags]

    def _posts(self) -> tuple[pd.DataFrame, np.ndarray]:
        rng = self.rng
        threads = pd.DataFrame(
            [(e, split, side) for e, (split, size, side) in EVENTS.items() for _ in range(size)],
            columns=["event", "split", "side"],
        )
        sizes = np.where(rng.random(len(threads)) < LONG_SHARE, LONG, SHORT)
        posts = threads.iloc[threads.index.repeat(sizes)]
        rows, turn = np.arange(len(posts)), posts.groupby(level=0).cumcount().to_numpy()
        early = turn < EARLY_POSTS
        back = np.where(rng.random(len(rows)) < np.where(early, *ANSWERS_ROOT), turn, 1)
        parents, authors = np.where(turn, rows - back, NO_POST), rows.copy()
        ancestors = ancestor_rows(parents, LONG)
        regular = rng.random(len(rows)) < REGULARS_SHARE * bool(self.truth.regulars)
        authors[regular] = rng.choice(rows[regular][:REGULARS], regular.sum())
        returns = (ancestors[:, 1] != NO_POST) & (rng.random(len(rows)) < SAME_AUTHOR)
        for n in range(LONG):
            again = returns & (turn == n)
            authors[again] = authors[ancestors[again, 1]]
        depth = (ancestors != NO_POST).sum(axis=1)
        return posts.reset_index(drop=True).assign(
            post_id=rows,
            thread_id=rows - turn,
            parent_id=parents,
            branch=np.where(depth < 2, rows, ancestors[rows, (depth - 2).clip(min=0)]),
            depth=depth,
            early=early,
            regular=np.isin(authors, rows[regular]),
            time=pd.to_datetime(60 * turn, unit="s", utc=True),
            author_id=authors,
            verified=False,
            started_thread=authors == authors[rows - turn],
        ), ancestors[:, :HOPS]

    def _labelled(self, posts: pd.DataFrame, ancestors: np.ndarray) -> pd.DataFrame:
        truth, rng, n = self.truth, self.rng, len(posts)
        seen, hidden, temper, branch, trait = rng.normal(size=(5, n))
        seen, hidden = seen[posts.thread_id], truth.hidden_heat * hidden[posts.thread_id]
        heat = seen + truth.temper * temper[posts.author_id]
        heat += truth.branch_heat * branch[posts.branch]
        topic = rng.choice([-1, 1], n)
        trait = trait[posts.author_id] * posts.regular.to_numpy()
        draws = truth.topic * topic + truth.regulars * trait
        drive = heat + hidden * posts.eval(truth.hidden_in).to_numpy() + draws
        odds = logit(PREVALENCE) + 0.4 * np.outer(drive, list(LEANS.values()))
        tags = pd.DataFrame(rng.random(odds.shape) < expit(odds), columns=list(LEANS))
        tags["toxicity"] = self._passed_on(tags.toxicity.to_numpy(), posts)
        effects = pd.DataFrame({tag: truth.effects.get(tag, 0.0) for tag in LEANS}, posts.index)
        effects[list(SUBJECTS["T10"])] += truth.by_event * posts[["side"]].to_numpy()
        push = (tags * effects).sum(axis=1).to_numpy() + 0.08 * draws
        answered = posts.post_id.isin(posts.parent_id) & (posts.depth > 0)
        lead = truth.early * (posts.early - posts.early[answered].mean()) * answered
        timed = lead * tags[list(COOLING)].sum(axis=1)
        by_hop = np.column_stack([push + timed, truth.second_hop * push])
        pushes = (by_hop[ancestors, [0, 1]] * (ancestors != NO_POST)).sum(axis=1)
        chance = 0.42 + 0.05 * posts.side.to_numpy() + 0.08 * (heat + hidden) + pushes
        negative = self._passed_on(rng.random(n) < chance, posts)
        negative = np.where(rng.random(n) < MISLABELLED, rng.random(n) < 0.5, negative)
        known = tags.astype("boolean")
        known[rng.random(n) < UNKNOWN_TAGS] = pd.NA
        return posts.join(known).assign(
            text=np.where(topic > 0, "the police", "the victim") if truth.topic else "",
            followers=np.round(10 ** (5 + seen.clip(-4, 4))),
            sentiment=np.where(negative, "negative", "neutral"),
        )

    def _passed_on(self, flags: np.ndarray, posts: pd.DataFrame) -> np.ndarray:
        """Have some replies take their parent's flag in place of their own."""
        flags, copies = flags.copy(), self.rng.random(len(flags)) < self.truth.passed_on
        for _, level in posts[copies & (posts.depth > 0)].groupby("depth"):
            flags[level.post_id] = flags[level.parent_id]
        return flags

    @cached_property
    def forecast(self) -> PostEffects:
        truth, rng = self.truth, self.rng
        posts = self.labelled.assign(
            outcome=later_mean(self.labelled, is_negative(self.labelled), HOPS)
        ).dropna(subset=["outcome", PLACEBO])
        training, test = (posts[posts.split == split] for split in ("train", "test"))
        tables = []
        for tag in (*PAPER, PLACEBO):
            without, given = training.outcome.groupby(training[tag]).mean()
            effect = KEPT * (not truth.blind) * (given - without)
            effect += truth.reaction * (LEANS[tag] + 0.5 * rng.normal())
            for seed in range(SEEDS):
                noise = rng.normal(rng.normal(0, SEED_NOISE), POST_NOISE, len(test))
                tables.append(test[["post_id"]].assign(tag=tag, seed=seed, effect=effect + noise))
        return PostEffects(pd.concat(tables), self.labelled, self.bootstrap)


def _passed_quality() -> pd.DataFrame:
    return pd.DataFrame({"task": ["sentiment", *TAGS], "result": Control.PASSED.value})


def _passed_planted() -> pd.DataFrame:
    truths = pd.Series(
        {tag: 0.1 * odds for tag, odds in PLANTED.items()} | {SMALL: 0.05, PLACEBO: 0}
    )
    rows = pd.DataFrame(dict.fromkeys(["truth", "value", "ci_low", "ci_high"], truths))
    rows = rows.reset_index(names="tag")
    return pd.concat(rows.assign(estimator=name) for name in (FORECASTER, "aipw"))
