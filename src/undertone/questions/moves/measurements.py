"""What is known of each post: its moves, its outcome, and what may confound them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST, parent_rows
from undertone.inputs.posts.values import HumanLabels
from undertone.questions.moves.covariates import TOPIC_SETS, candidates
from undertone.questions.moves.outcomes import later_mean
from undertone.questions.moves.plan import FROM_TREES
from undertone.questions.moves.topics import Topics, find_topics
from undertone.stats.confounders import Confounders

UNITS_PER_TOPIC = 10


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
        """Return each post's outcome, from `values` that each post has of its own."""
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
