"""ATE_m(k): each tag's average effect on later negativity, as a version of C3T has it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.papers.threads.causal.tables import EFFECTS
from undertone.papers.threads.scheme import ALL_TAGS, PLACEBO
from undertone.questions.moves.estimators import ALL
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_seeds
from undertone.stats.shares import Resamples, interval

HELD_OUT = "held_out"
SUBGROUPS = ("timing", "event", "platform", "veracity", "stance")


class PostEffects:
    """One model's effects at one k, with one set of resamples of threads for all estimates.

    Args:
        effects: The rows of `POST_EFFECTS` at that k, for all seeds.
        posts: The posts.
        bootstrap: Resamples threads.

    Attributes:
        by_seed: The effects, with a row for each post and a column for each tag and seed.
        posts: Those posts, by id, with `timing`. An argument `among` flags some of its rows.
    """

    def __init__(self, effects: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap) -> None:
        self.by_seed = effects.pivot(index="post_id", columns=["tag", "seed"], values="effect")
        early = posts.groupby("thread_id").time.rank(method="min", pct=True) <= 0.5
        timing = early.map({True: "early", False: "late"}).where(posts.time.notna())
        described = posts.assign(timing=timing).set_index("post_id")
        self.posts = described.loc[self.by_seed.index]
        self.resamples, self.bootstrap = Resamples(self.posts.thread_id, bootstrap), bootstrap

    def ate(self, tag: str, among: pd.Series) -> Estimate:
        """Estimate a tag's average treatment effect.

        Args:
            tag: The tag.
            among: Flags the posts to average over.

        Returns:
            The mean over posts and seeds, with an interval that allows for threads and seeds.
        """
        return widen_for_seeds(interval(self._draws(tag, among)), self.by_seed[tag][among].mean())

    def beyond_placebo(self, tag: str, sign: int, among: pd.Series) -> Estimate:
        """Estimate by how much a tag's effect exceeds the placebo's.

        Args:
            tag: The tag.
            sign: The direction that is claimed, 1 or −1.
            among: Flags the posts to average over.

        Returns:
            The effect in that direction minus the size of the placebo's, with its interval.
        """
        draws = sign * self._draws(tag, among) - np.abs(self._draws(PLACEBO, among))
        means = self.by_seed[among].mean()
        return widen_for_seeds(interval(draws), sign * means[tag] - means[PLACEBO].abs())

    def spread(self, tag: str) -> Estimate:
        """Estimate how much a tag's effect differs between events.

        Args:
            tag: The tag.

        Returns:
            The standard deviation of the events' effects, minus its mean when threads are permuted
            among events. The interval's lower end inverts that permutation test, and also allows
            for the placebo's spread. All is NaN with fewer than two events.
        """
        events = [self.posts.event == event for event in self.posts.event.unique()]
        own, placebo = (np.array([self._draws(t, e) for e in events]) for t in (tag, PLACEBO))
        known = ~np.isnan(own[:, 0])
        if known.sum() < 2:
            return interval(np.full(2, np.nan))
        observed = interval(own[known].std(axis=0))
        null = self._null_spreads(tag, np.any(np.array(events)[known], axis=0))
        floor = max(np.quantile(null, 0.975), placebo[known, 0].std())
        value, high = observed.value - null.mean(), observed.ci_high - null.mean()
        spreads = self.by_seed[tag].groupby(self.posts.event).mean().std(ddof=0)
        return widen_for_seeds(Estimate(value, observed.value - floor, high), spreads)

    def groups(self) -> Iterator[tuple[str, str, pd.Series]]:
        """List each split as a whole, and then the subgroups of all splits together.

        Yields:
            The split's name, the subgroup's name, and flags for its posts.
        """
        for split in self.posts.split.unique():
            yield split, ALL, self.posts.split == split
        for column in SUBGROUPS:
            for value in sorted(self.posts[column].dropna().unique()):
                yield HELD_OUT, f"{column}={value}", self.posts[column] == value

    def _draws(self, tag: str, among: pd.Series) -> np.ndarray:
        effect = self.by_seed[tag].mean(axis=1)
        return self.resamples.mean(effect, among & effect.notna())

    def _null_spreads(self, tag: str, among: np.ndarray) -> np.ndarray:
        rows = self.posts.assign(effect=self.by_seed[tag].mean(axis=1))[among].dropna(
            subset="effect"
        )
        threads = rows.groupby(["event", "thread_id"]).effect.agg(["sum", "count"])
        events = np.tile(threads.index.codes[0], (self.bootstrap.draws, 1))
        totals, counts = threads.to_numpy(float).T
        permutations = self.bootstrap.rng.permuted(events, axis=1)
        means = [np.bincount(each, totals) / np.bincount(each, counts) for each in permutations]
        return np.asarray(np.std(means, axis=1))


def average_effects(
    effects: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Average the models' effects for each k, tag, split and subgroup.

    Args:
        effects: The rows of `POST_EFFECTS`, for all models and seeds.
        posts: The posts.
        bootstrap: Resamples threads.

    Returns:
        The rows of `EFFECTS` whose estimator is a model.
    """
    parts = effects.groupby(["estimator", "k"])
    table = [row for _, rows in parts for row in _at_one_k(rows, posts, bootstrap)]
    return pd.DataFrame(table, columns=list(EFFECTS.columns)[:9]).reindex(
        columns=list(EFFECTS.columns)
    )


def _at_one_k(
    effects: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[tuple[object, ...]]:
    """Yield one model's rows at one k. Its resamples, 2 GB on a million posts, are then freed."""
    at_k, tags = PostEffects(effects, posts, bootstrap), effects.tag.unique()
    estimator, k = effects.estimator.iloc[0], effects.k.iloc[0]
    for split, subgroup, among in at_k.groups():
        for tag in tags:
            n = at_k.by_seed[tag][among].notna().any(axis=1).sum()
            yield tag, estimator, k, split, subgroup, *at_k.ate(tag, among), n


def effects_table(effects: np.ndarray, posts: pd.DataFrame) -> pd.DataFrame:
    """Return the (k, posts, tags) array `effects` as rows, for the `posts` that have a reply."""
    answered = posts.post_id.isin(posts.parent_id)
    wide = pd.concat(
        posts[["post_id", "thread_id"]].assign(k=k, **dict(zip(ALL_TAGS, by_tag.T, strict=True)))[
            answered
        ]
        for k, by_tag in enumerate(effects, start=1)
    )
    return wide.melt(["post_id", "thread_id", "k"], var_name="tag", value_name="effect")
