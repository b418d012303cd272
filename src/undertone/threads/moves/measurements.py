"""Each post's moves and outcome, and how they are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from undertone.threads.causal.observational import Design, pre_treatment_covariates
from undertone.threads.causal.outcomes import earlier_mean, later_mean
from undertone.threads.moves.plan import FROM_TREES
from undertone.threads.trees import NO_POST, parent_rows

MOST_EVENTS = 20  # the rest are pooled, as each is a covariate and a subgroup
OUTLIERS = 0.005  # of a covariate's values at each end, which are drawn in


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
    """

    posts: pd.DataFrame
    values: pd.DataFrame
    confidence: pd.DataFrame
    moves: Sequence[str]
    outcome: str
    hops: int
    covariates: Sequence[str] = ()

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

    @property
    def has_times(self) -> bool:
        """Whether any post has a time. If none has, the negative control goes by depth."""
        return bool(self.posts.time.notna().any())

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
    def design(self) -> Design:
        """The comparison of posts with each move and without it."""
        frequent = self.posts.event.value_counts().index[:MOST_EVENTS]
        posts = self.posts.assign(
            event=self.posts.event.where(self.posts.event.isin(frequent), "all others")
        )
        # A parent has a reply by definition, so its count of them is no earlier fact.
        outcome = [] if self.is_from_trees else [self.outcome]
        labels = _as_covariates(self.values[[*self.moves, *outcome]])
        given = _as_covariates(self.values[list(self.covariates)]).add_prefix("your ")
        before = pre_treatment_covariates(posts, labels).join(given)
        own = labels if self.reach else _as_covariates(self.values[list(self.moves)])
        own = own.assign(**{"(log length)": np.log1p(posts.text.str.len())})
        by_depth = None if self.has_times else posts.depth.rank(method="first").to_numpy(float)
        units = posts[["event"]].assign(
            thread=pd.factorize(posts.thread_id)[0],
            later=self.measured(self.outcomes),
            earlier=earlier_mean(posts, self.outcomes, by_depth),
        )
        return Design(units, self.values[list(self.moves)], before, own, self.reach)

    @cached_property
    def excess_design(self) -> Design:
        """The comparison of the outcome less the negative control's, a difference in differences.

        It does not adjust for the parent's or the root's outcome. Given those, a hidden cause in
        the thread goes with lower outcomes of the post's siblings, which would bias the difference.
        """
        units, before = self.design.units, self.design.before
        above = [f"{place}_{self.outcome}" for place in ("parent", "root")]
        return replace(
            self.design,
            units=units.assign(later=units.later - units.earlier, event="all"),
            before=before.drop(columns=above, errors="ignore"),
        )


def _as_covariates(values: pd.DataFrame) -> pd.DataFrame:
    """Give a missing value the mean and a flag of its own, and draw a number's outliers in."""
    columns = {}
    for name, column in values.items():
        if column.nunique() > 2:
            column = column.clip(*column.quantile([OUTLIERS, 1 - OUTLIERS]))
        columns[name] = column.fillna(column.mean()).fillna(0)
        if column.isna().any():
            columns[f"{name} (unknown)"] = column.isna()
    return pd.DataFrame(columns, values.index, dtype=float)
