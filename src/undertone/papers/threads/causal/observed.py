"""The tags' effects on later negativity, from the labels alone.

The posts are compared as for a user's own moves. Two further comparisons ask whether an effect
depends on when the move is made, and whether it reaches past the direct reply.

The negative control leaves out the parent and the root, as adjusting for their labels would force
it to 0. The excess has covariates and overlap of its own, so it is not the difference between the
effect and the negative control.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST, parent_rows
from undertone.papers.threads.scheme import ALL_TAGS, NEGATIVE, NEGATIVITY, PLACEBO
from undertone.questions.moves.comparison import EXCESS, Comparison
from undertone.questions.moves.covariates import ADDRESSEE, AUTHOR
from undertone.questions.moves.estimators import (
    ALL,
    ESTIMATORS,
    NEGATIVE_CONTROL,
    Design,
    estimate_effects,
)
from undertone.questions.moves.measurements import (
    EARLIER_POSTS,
    Measurements,
    counted_ancestors,
    later_mean,
    mean_over_descendants,
)
from undertone.questions.moves.topics import BROAD
from undertone.stats.bootstrap import Bootstrap

COOLING, HEATING = ("denial", "evidence", "authority"), "toxicity"
EARLY, LATE, SECOND_HOP = "timing=early", "timing=late", "hop=second"
ASKED = {EARLY: COOLING, LATE: COOLING, SECOND_HOP: (HEATING,)}  # the tags of each subgroup
CONTROLLED = ("aipw", NEGATIVE_CONTROL, EXCESS)
EARLY_POSTS = 10  # of a thread
REGULAR_THREADS = 3
MOOD_PRIOR = 10  # posts of average negativity, which steady the mood of a short thread


class ObservedEffects:
    """The effects on the share of other authors' replies within `k` hops that are negative.

    `labelled` has whole threads, with one labeller's sentiment and any of its tags.
    """

    def __init__(self, labelled: pd.DataFrame, k: int, bootstrap: Bootstrap) -> None:
        self.posts, self.bootstrap = labelled.reset_index(drop=True), bootstrap
        self.negative, self.parents = is_negative(self.posts), parent_rows(self.posts)
        tags = self.posts.filter(ALL_TAGS).astype(float)
        values = tags.assign(**{NEGATIVITY: self.negative})
        self.measured = Measurements(self.posts, values, values[[]], list(tags), NEGATIVITY, k)
        self.comparison = Comparison(self.measured)

    def table(self) -> pd.DataFrame:
        """Estimate every tag's overall effect, and the subgroups' effects that a claim is about."""
        parts = [self.estimate(self.measured.moves, [*ESTIMATORS, EXCESS])]
        for subgroup, tags in ASKED.items():
            parts += [self.estimate(tags, CONTROLLED, subgroup)]
            parts += [self.estimate([PLACEBO], ["aipw"], subgroup)]
        return pd.concat(parts, ignore_index=True)

    def estimate(
        self, tags: Sequence[str], estimators: Sequence[str], subgroup: str = ALL
    ) -> pd.DataFrame:
        """Give `estimate_effects`'s rows: overall and for each event, or for one of `ASKED`."""
        return pd.concat(self._rows(tags, estimators, subgroup), ignore_index=True)

    def _rows(
        self, tags: Sequence[str], estimators: Sequence[str], subgroup: str
    ) -> Iterator[pd.DataFrame]:
        for name in estimators:
            design = self._design(name)
            if subgroup != ALL:
                design = self._within(design, subgroup)
            if name == EXCESS:
                later = design.units.later - design.units.earlier
                design = replace(design, units=design.units.assign(later=later))
            method = "aipw" if name == EXCESS else name
            rows = estimate_effects(design, self.bootstrap, tags, [method]).assign(estimator=name)
            yield rows if subgroup == ALL else rows[rows.subgroup == ALL].assign(subgroup=subgroup)

    def _design(self, estimator: str) -> Design:
        """Pick an estimator's design, with the replies' negativity as its outcome `later`."""
        comparison = self.comparison
        if estimator == EXCESS:
            design = replace(comparison.excess_design, units=comparison.design.units)
        else:
            adjusted = estimator == "aipw_adjusted"
            design = comparison.adjusted_design if adjusted else comparison.design
            design = replace(design, before=design.before.join(self._thread_covariates))
        further = {
            tag: replace(
                sets, groups={**sets.without([AUTHOR, ADDRESSEE]).groups, **self._regulars}
            )
            for tag, sets in design.further.items()
        }
        return replace(design, further=further)

    @cached_property
    def _regulars(self) -> dict[str, np.ndarray]:
        """Give a level of their own to the authors who are answered in several threads.

        Most authors write in one thread. Levels for them too would leave few posts to compare.
        """
        authors = self.posts.author_id.where(self.measured.later.notna())
        threads = authors.map(self.posts.thread_id.groupby(authors).nunique())
        codes = pd.factorize(authors.where(threads >= REGULAR_THREADS))[0] + 1
        return {AUTHOR: codes} if codes.any() else {}

    @cached_property
    def _thread_covariates(self) -> pd.DataFrame:
        """Describe a reply's thread: its root's topic, its mood, and the author's part so far."""
        posts, topics, order = self.posts, self.measured.topics, self.measured.order
        roots = pd.Index(posts.post_id).get_indexer(posts.thread_id)
        about = pd.DataFrame(topics.scores[roots, :BROAD] if topics else None, posts.index)
        # The negative control leaves out the author's own posts, so these do not force it to 0.
        labels = self.measured.values.assign(posted=1.0).iloc[np.argsort(order)]
        previous = labels.groupby([posts.thread_id, posts.author_id.fillna(posts.post_id)]).shift()
        parts = about.add_prefix("root_topic_").join(previous.fillna(0).add_prefix("authors_last_"))
        mood = mood_elsewhere(posts, self.negative, order)
        return parts.assign(thread_mood=mood).mul(posts.depth > 0, axis=0).astype(float)

    def _within(self, design: Design, subgroup: str) -> Design:
        if subgroup == SECOND_HOP:
            design = self._second_hop(design)
        else:
            # Roots and early posts have other mixes of first and second hops than late ones. So
            # only replies are compared, and only by their direct replies.
            among = ("timing=" + timing(self.posts) == subgroup) & (self.posts.depth > 0)
            later = pd.Series(later_mean(self.posts, self.negative, 1)).where(among)
            design = replace(design, units=design.units.assign(later=later), k=1)
        return replace(design, units=design.units.assign(event=ALL))

    def _second_hop(self, design: Design) -> Design:
        """Compare replies that are alike in their labels, by whether their parent has the tag.

        The outcome is the negativity of the answers to such a reply, from a third author. So
        neither an effect that the reply passes on counts, nor either author's temper.
        """
        parents, counted = self.parents.clip(min=0), counted_ancestors(self.posts, 2)
        by_third = (counted != NO_POST).sum(axis=1) == 2
        answers = np.where(by_third, self.negative, np.nan)[:, None]

        def of_parent(table: pd.DataFrame) -> pd.DataFrame:
            return table.iloc[parents].set_axis(table.index)

        later = pd.Series(mean_over_descendants(answers, counted[:, :1]))
        return Design(
            of_parent(design.units).assign(later=later.where(counted[:, 0] != NO_POST)),
            of_parent(design.tags),
            of_parent(design.before).join(design.own.add_prefix("reply_")),
            design.own,
            2,
            {tag: sets.take(parents) for tag, sets in design.further.items()},
        )


def is_negative(labelled: pd.DataFrame) -> np.ndarray:
    """Give 1 or 0 for whether each post's sentiment is negative, and NaN where it has none."""
    known = labelled.sentiment.notna()
    return np.asarray((labelled.sentiment == NEGATIVE).where(known).to_numpy(float))


def timing(posts: pd.DataFrame) -> pd.Series:
    """Call each post `early` if it is among its thread's first ten, else `late`; null with no time.

    A share of the thread would not do: a move that draws replies would make itself early.
    """
    place = posts.groupby("thread_id").time.rank(method="min")
    return (place <= EARLY_POSTS).map({True: "early", False: "late"}).where(place.notna())


def mood_elsewhere(posts: pd.DataFrame, negative: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Measure how far the rest of each post's thread is more negative than its event.

    The rest is neither the post's own branch, which it may affect, nor the posts just before it,
    which are the negative control's outcome. `order` sorts each thread by time.
    """
    deviation = negative - pd.Series(negative).groupby(posts.event).transform("mean")
    own = np.column_stack([deviation.fillna(0), deviation.notna()])
    branch, parents, depths = own.copy(), parent_rows(posts), posts.depth.to_numpy(int)
    for depth in range(depths.max(), 0, -1):
        np.add.at(branch, parents[depths == depth], branch[depths == depth])
    in_time = pd.DataFrame(own).iloc[np.argsort(order)]
    running = (in_time.groupby(posts.thread_id).cumsum() - in_time).groupby(posts.thread_id)
    just_before = running.shift(0) - running.shift(EARLIER_POSTS, fill_value=0)
    rest = in_time.groupby(posts.thread_id).transform("sum") - just_before
    total, count = (rest.sort_index().to_numpy() - branch).T
    return np.asarray(total / (count + MOOD_PRIOR))
