"""Each tag's average effect on later negativity, ATE_m(k), by a version of C3T."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.papers.threads.causal.observed import timing
from undertone.papers.threads.scheme import ALL_TAGS, PLACEBO
from undertone.questions.moves.estimators import (
    ALL,
    EFFECT_COLUMNS,
    EFFECT_KEY,
)
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_seeds
from undertone.stats.shares import Resamples, interval

HELD_OUT = "held_out"
SUBGROUPS = ("timing", "event", "platform", "veracity", "stance")

POST_EFFECTS = Table(
    "For each post with a reply, in the threads not trained on: the mean change in P(negative) "
    "over its descendants within k hops, between the tag forced on and forced off. For "
    "`c3t_forecast`, the descendants that the post's own author wrote do not count.",
    key=("estimator", "seed", "post_id", "tag", "k"),
    columns={
        "estimator": TEXT,
        "seed": INTEGER,
        **dict.fromkeys(["post_id", "thread_id", "tag"], TEXT),
        "k": INTEGER,
        "effect": Nullable(NUMBER),
    },
)
EFFECTS = Table(
    "Each tag's average effect on later negativity, over n posts. `c3t_forecast` and `c3t` force "
    "the tag in a model, and the other estimators use the labels alone. `negative_control` is the "
    "effect on earlier posts, which should be 0, and `excess` is the effect beyond that. The "
    "subgroup `hop=second` is the effect two hops down, given the direct reply's labels. The "
    "columns after n belong to the doubly robust estimates, and the table `overlap` explains them.",
    key=EFFECT_KEY,
    columns=EFFECT_COLUMNS,
)
OVERLAP = Table(
    "Can the doubly robust estimates be believed? Each is about the n posts that are kept. A post "
    "is trimmed if it had under a 2% chance of having the tag, or of lacking it (for a tag on "
    "under 4% of posts, half that share), since no other post is comparable. `clipped` is the "
    "trimmed share, and `kept_against_trimmed` gives the means in which the two sets differ most. "
    "`effective_treated` is the number of tagged posts that the weights amount to. An unmeasured "
    "confounder could bring the estimate, or its interval, to 0 if it explained the share "
    "`robustness`, or `robustness_of_interval`, of what is unexplained in both tag and outcome.",
    key=("tag", "estimator"),
    columns={
        **{
            name: kind
            for name, kind in EFFECTS.columns.items()
            if name not in {"k", "split", "subgroup", "ate", "ci_low", "ci_high"}
        },
        "kept_against_trimmed": Nullable(TEXT),
    },
)


class PostEffects:
    """One model's `POST_EFFECTS` at one k, with one set of resamples of threads for all estimates.

    Attributes:
        by_seed: The effects, with a row for each post and a column for each tag and seed.
        posts: Those posts, by id, with `timing`. An argument `among` flags some of its rows.
    """

    def __init__(self, effects: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap) -> None:
        self.by_seed = effects.pivot(index="post_id", columns=["tag", "seed"], values="effect")
        described = posts.assign(timing=timing(posts)).set_index("post_id")
        self.posts = described.loc[self.by_seed.index]
        self.resamples = Resamples(self.posts.thread_id, bootstrap)

    def ate(self, tag: str, among: pd.Series) -> Estimate:
        """Average a tag's effect over posts and seeds, with an interval that allows for both."""
        return widen_for_seeds(interval(self._draws(tag, among)), self.by_seed[tag][among].mean())

    def beyond_placebo(self, tag: str, sign: int, among: pd.Series) -> Estimate:
        """Estimate a tag's effect in the claimed direction, 1 or −1, less the placebo's size."""
        draws = sign * self._draws(tag, among) - np.abs(self._draws(PLACEBO, among))
        means = self.by_seed[among].mean()
        return widen_for_seeds(interval(draws), sign * means[tag] - means[PLACEBO].abs())

    def groups(self) -> Iterator[tuple[str, str, pd.Series]]:
        """Yield the split, subgroup and posts of each split, and then of all splits' subgroups."""
        for split in self.posts.split.unique():
            yield split, ALL, self.posts.split == split
        for column in SUBGROUPS:
            for value in sorted(self.posts[column].dropna().unique()):
                yield HELD_OUT, f"{column}={value}", self.posts[column] == value

    def _draws(self, tag: str, among: pd.Series) -> np.ndarray:
        effect = self.by_seed[tag].mean(axis=1)
        return self.resamples.mean(effect, among & effect.notna())


def average_effects(
    effects: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Average all models' `POST_EFFECTS` for each k, tag, split and subgroup, as `EFFECTS`."""
    parts = effects.groupby(["estimator", "k"])
    table = [row for _, rows in parts for row in _at_one_k(rows, posts, bootstrap)]
    columns = list(EFFECT_COLUMNS)
    return pd.DataFrame(table, columns=columns[: columns.index("n") + 1]).reindex(columns=columns)


def effects_table(effects: np.ndarray, posts: pd.DataFrame) -> pd.DataFrame:
    """Turn (k, posts, tags) effects into rows, for the posts that have a reply."""
    ids, answered = posts[["post_id", "thread_id"]], posts.post_id.isin(posts.parent_id)
    wide = pd.concat(
        ids.assign(k=k, **dict(zip(ALL_TAGS, by_tag.T, strict=True)))[answered]
        for k, by_tag in enumerate(effects, start=1)
    )
    return wide.melt(["post_id", "thread_id", "k"], var_name="tag", value_name="effect")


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
