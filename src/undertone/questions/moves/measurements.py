"""What is known of each post: its moves, the outcome after it and before it, and confounders.

Both outcomes leave out what the post's own author wrote. An author who is rude in one post and
negative in the next shows their temper, and no effect on others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.definitions import annotate, further_columns
from undertone.inputs.posts.named_columns import FROM_TREES
from undertone.inputs.posts.reader import LONGEST_POST, Threads
from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.inputs.tables.values import CONFIDENCE
from undertone.models.interface import LanguageModel
from undertone.questions.moves.covariates import TOPIC_SETS, candidates
from undertone.questions.moves.plan import Plan
from undertone.questions.moves.topics import Topics, find_topics
from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.stats.confounders import Confounders

UNITS_PER_TOPIC = 10
EARLIER_POSTS = 8

GIVEN_VALUES = Table(
    "The user's own columns that hold a move, the outcome or a covariate. An empty cell has no "
    "row. A category is given as its place in the alphabetical order of all.",
    key=("post_id", "name"),
    columns={"post_id": TEXT, "name": TEXT, "value": NUMBER},
)
MODEL_LABELS = Table(
    "Model-labelled: whether each post has each label, as 1 or 0. `confidence` is the model's "
    "uncalibrated probability of yes, or else the label. It is null if no model gave the label.",
    key=("post_id", "name"),
    columns={
        "post_id": TEXT,
        "name": TEXT,
        **dict.fromkeys(["value", "confidence"], Nullable(NUMBER)),
        "status": TEXT,
    },
)
DEFINED_LABELS = Table(
    "Model-labelled: whether each post fits each definition, as 1 or 0. `confidence` is the "
    "uncalibrated probability of yes, and `labeller` the model that was asked.",
    key=MODEL_LABELS.key,
    columns={**MODEL_LABELS.columns, "labeller": Nullable(TEXT)},
)


@dataclass(frozen=True)
class HumanLabels:
    """People's labels for a random sample of the posts.

    Attributes:
        values: For every post, a column for each label that they gave: 1, 0, or NaN if they did
            not.
        probability: Each drawn post's chance of being drawn, and NaN for the others. It is None if
            the labelled posts are a simple random sample.
        notes: Sentences on what was left out or merged.
    """

    values: pd.DataFrame
    probability: pd.Series | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Measurements:
    """What is known of every post.

    Attributes:
        posts: Whole threads, as the rows of `POSTS`, indexed from 0.
        values: A number for each post, or NaN. It has a column for each move, which is 0 or 1, for
            each covariate, and for the outcome unless the trees give that.
        confidence: For those columns that a model labelled, its probability of yes.
        moves: The moves' names.
        outcome: The outcome's name.
        hops: How far below a post its outcome is averaged. With 0 it is the post's own.
        covariates: The names of what else to adjust for.
        human: People's labels for a sample of the posts, if there are any.
    """

    posts: pd.DataFrame
    values: pd.DataFrame
    confidence: pd.DataFrame
    moves: Sequence[str]
    outcome: str
    hops: int
    covariates: Sequence[str] = ()
    human: HumanLabels | None = None

    @classmethod
    def of(cls, plan: Plan, posts: pd.DataFrame, values: pd.DataFrame) -> "Measurements":
        """Pick out what a plan asks about. A label with `<name>_confidence` is a model's."""
        companions = {name + CONFIDENCE: name for name in (*plan.moves, plan.outcome)}
        confidence = values.filter(companions).rename(columns=companions)
        return cls(posts, values, confidence, plan.moves, plan.outcome, plan.hops, plan.covariates)

    @classmethod
    def from_tables(
        cls, plan: Plan, posts: pd.DataFrame, given: pd.DataFrame, labels: pd.DataFrame | None
    ) -> "Measurements":
        """Do the same from a run's `POSTS`, `GIVEN_VALUES` and `MODEL_LABELS`, if it has those."""
        rows = [given]
        if labels is not None:
            sure = labels.dropna(subset="confidence")
            rows += [labels, sure.assign(name=sure.name + CONFIDENCE, value=sure.confidence)]
        values = pd.concat(rows).pivot(index="post_id", columns="name", values="value")
        return cls.of(plan, posts, values.reindex(posts.post_id).set_axis(posts.index))

    @property
    def unchecked(self) -> set[str]:
        """The names of the labels that a model gave, and people did not check."""
        return set(self.confidence) - set(self.human.values if self.human else ())

    @property
    def is_from_trees(self) -> bool:
        """Whether the outcome is a count of replies, and no column."""
        return self.outcome not in self.values

    @property
    def reach(self) -> int:
        """How far below a post its outcome is averaged. A count of replies is the post's own."""
        return 0 if self.is_from_trees else self.hops

    @property
    def outcome_in_words(self) -> str:
        """What a sentence calls the outcome."""
        if self.is_from_trees:
            return FROM_TREES[self.outcome]
        below = "the replies" if self.hops == 1 else f"the replies within {self.hops} hops"
        return f"{self.outcome} in {below}" if self.hops else f"the post's own {self.outcome}"

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether the outcome is only ever 0 or 1."""
        return bool(pd.Series(self.outcomes).dropna().isin([0, 1]).all())

    @cached_property
    def order(self) -> np.ndarray:
        """Each post's place in its thread, by time. Depth settles ties, such as those of dates.

        A thread in which some post has no time goes by depth alone.
        """
        threads = pd.factorize(self.posts.thread_id)[0]
        seconds = (self.posts.time - self.posts.time.min()).dt.total_seconds().to_numpy()
        seconds = np.where(np.bincount(threads, np.isnan(seconds))[threads], 0, seconds)
        return np.lexsort((self.posts.depth.to_numpy(int), seconds)).argsort().astype(float)

    @cached_property
    def outcomes(self) -> np.ndarray:
        """Each post's own value of the outcome. Its author's own replies are not counted."""
        if not self.is_from_trees:
            return np.asarray(self.values[self.outcome], dtype=float)
        parents, authors = parent_rows(self.posts), pd.factorize(self.posts.author_id)[0]
        by_others = (parents != NO_POST) & ((authors < 0) | (authors != authors[parents]))
        counts = np.bincount(parents[by_others], minlength=len(parents))
        return np.asarray(counts if self.outcome == "replies" else counts > 0, dtype=float)

    def measured(self, values: np.ndarray) -> np.ndarray:
        """Turn a value that each post has of its own into each post's outcome."""
        return later_mean(self.posts, values, self.reach) if self.reach else values

    @cached_property
    def later(self) -> pd.Series:
        """Each post's outcome, or NaN if it has none."""
        return pd.Series(self.measured(self.outcomes))

    @cached_property
    def topics(self) -> Topics | None:
        """What the posts are about, if they have texts."""
        labellings = [self.values, *([self.human.values] if self.human else [])]
        moves = pd.concat([each.filter(self.moves) for each in labellings], axis=1)
        most = np.clip(self.later.count() // UNITS_PER_TOPIC, 1, TOPIC_SETS[-1])
        is_needed = self.later.notna() | self.posts.index.isin(parent_rows(self.posts))
        return find_topics(self.posts.text[is_needed], moves[is_needed], int(most), len(is_needed))

    @cached_property
    def candidates(self) -> Confounders:
        """What may confound any of the moves."""
        given = self.values[list(self.covariates)]
        return candidates(self.posts, given, self.topics, self.order, self.later.count())


def given_values(threads: Threads) -> pd.DataFrame:
    """Turn the values that were read with the posts into the rows of `GIVEN_VALUES`."""
    values = threads.values.set_axis(threads.posts.post_id)
    return values.melt(var_name="name", ignore_index=False).dropna().reset_index()


def defined_labels(
    posts: pd.DataFrame,
    definitions: Mapping[str, str],
    model: LanguageModel,
    show_parent: bool,
    student: Any = None,
) -> pd.DataFrame:
    """Have `annotate` label the rows of `POSTS`, and give its columns as `DEFINED_LABELS`."""
    texts, context = posts[["text"]], "(parent)" if show_parent else None
    if context:
        texts[context] = posts.parent_id.map(posts.set_index("post_id").text)
    found = annotate(
        texts, definitions, model, context=context, max_characters=LONGEST_POST, student=student
    )
    return pd.concat(
        posts[["post_id"]].assign(
            name=name, value=found[name].astype(float), **further_columns(found, name)
        )
        for name in definitions
    )


def mean_over_descendants(values: np.ndarray, ancestors: np.ndarray) -> np.ndarray:
    """Average, for each post, the values that its descendants hold for it, or give NaN.

    `ancestors` is from `ancestor_rows`. `values` has a column for each hop, or one for all hops.
    """
    values = np.broadcast_to(values, ancestors.shape)
    held = (ancestors != NO_POST) & ~np.isnan(values)
    counts = np.bincount(ancestors[held], minlength=len(ancestors))
    totals = np.bincount(ancestors[held], values[held], minlength=len(ancestors))
    return np.asarray(totals / np.where(counts, counts, np.nan))


def later_mean(posts: pd.DataFrame, values: np.ndarray, k: int) -> np.ndarray:
    """Average a value over the replies to each post by other authors, within `k` hops."""
    ancestors = counted_ancestors(posts, k)
    return mean_over_descendants(values[:, None], ancestors)


def later_counts(posts: pd.DataFrame, values: np.ndarray, k: int) -> np.ndarray:
    """Count the values that each post has in its `later_mean`."""
    ancestors = counted_ancestors(posts, k)[~np.isnan(values)]
    return np.bincount(ancestors[ancestors != NO_POST], minlength=len(posts))


def counted_ancestors(posts: pd.DataFrame, k: int) -> np.ndarray:
    """Find each post's `ancestor_rows` within `k` hops, without those by its own author."""
    ancestors, authors = ancestor_rows(parent_rows(posts), k), _authors(posts)
    return np.where(authors[ancestors] == authors[:, None], NO_POST, ancestors)


def earlier_mean(
    posts: pd.DataFrame, values: np.ndarray, places: np.ndarray | None = None
) -> np.ndarray:
    """Average a value over the eight posts that precede each one in its thread, or give NaN.

    It is the negative control's outcome. The parent and the root do not count: their outcomes are
    covariates, so an adjusted "effect" on them would be 0 whatever the confounding. Posts are
    ordered by `places`, or else by their times.
    """
    threads, parents = pd.factorize(posts.thread_id)[0], parent_rows(posts)
    if places is None:
        places = (posts.time - posts.time.min()).dt.total_seconds().to_numpy()
    values = np.where(parents == NO_POST, np.nan, values)
    order, authors = np.lexsort((places, threads)), _authors(posts)
    totals, counts = np.zeros((2, len(posts)))
    for lag in range(1, EARLIER_POSTS + 1):
        post, earlier = order[lag:], order[:-lag]
        counted = (
            (threads[earlier] == threads[post])
            & (places[earlier] < places[post])
            & (earlier != parents[post])
            & (authors[earlier] != authors[post])
            & ~np.isnan(values[earlier])
        )
        totals[post[counted]] += values[earlier[counted]]
        counts[post[counted]] += 1
    return np.asarray(totals / np.where(counts, counts, np.nan))


def _authors(posts: pd.DataFrame) -> np.ndarray:
    """Number the authors. A post without one has a number of its own."""
    codes = pd.factorize(posts.author_id)[0]
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)
