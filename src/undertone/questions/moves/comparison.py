"""How posts with a move are compared with posts without it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import parent_rows
from undertone.questions.moves.covariates import (
    COSTLY,
    MOST_LEVELS,
    TOPIC,
    as_numbers,
    author_clusters,
    curves,
    main_terms,
    pre_treatment_covariates,
    prolific_authors,
)
from undertone.questions.moves.estimators import Design
from undertone.questions.moves.measurements import Measurements, earlier_mean
from undertone.questions.moves.topics import telling_words
from undertone.stats.confounders import Confounders, orthonormal, unexplained

CORRECTED, HUMAN_ONLY = "corrected", "human_only"  # estimators, beside those of `ESTIMATORS`
CORRECTED_ADJUSTED, CORRECTED_CONTROL = "corrected_adjusted", "corrected_negative_control"
EXCESS, CORRECTED_EXCESS = "excess", "corrected_excess"  # over the negative control
ASINH = "_asinh"  # ends the name of an estimator whose outcome has its extreme values damped
ON_BOTH_SCALES = ("aipw", CORRECTED, HUMAN_ONLY)
HEAVY_TAIL = 2  # times the standard deviation of the damped outcome
ABOVE, OTHERS = "the parent's outcome", "the other moves"


@dataclass(frozen=True)
class Comparison:
    """The comparisons of one outcome, on one scale.

    Attributes:
        measured: The posts, their moves and their outcome.
        damping: A centre and a scale, if the outcome is taken as centre + scale·asinh((value −
            centre) / scale). That keeps its units, and leaves its usual values almost as they are.
    """

    measured: Measurements
    damping: tuple[float, float] | None = None

    def name_of(self, estimator: str) -> str:
        """Name an estimator on this scale, as the table does. Only an effect is on both scales."""
        return estimator + ASINH * bool(self.damping and estimator in ON_BOTH_SCALES)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Put values of the outcome on this comparison's scale."""
        if self.damping is None:
            return values
        centre, scale = self.damping
        return np.asarray(centre + scale * np.arcsinh((values - centre) / scale))

    @cached_property
    def design(self) -> Design:
        """The comparison of posts with each move and without it."""
        measured, outcomes = self.measured, self.scaled(self.measured.outcomes)
        frequent = measured.posts.event.value_counts().index[:MOST_LEVELS]
        events = measured.posts.event.where(measured.posts.event.isin(frequent), "all others")
        posts, tags = measured.posts.assign(event=events), measured.values[list(measured.moves)]
        # A parent has a reply by definition, so its count of them is no earlier fact.
        outcome = {} if measured.is_from_trees else {measured.outcome: outcomes}
        labels = as_numbers(tags.assign(**outcome))
        given = main_terms(measured.values[list(measured.covariates)])
        prolific = prolific_authors(posts, tags)
        before = pre_treatment_covariates(posts, labels).join([given, prolific])
        own = labels if measured.reach else as_numbers(tags)
        own = own.assign(**{"(log length)": np.log1p(posts.text.str.len()).astype(float)})
        units = posts[["event"]].assign(
            thread=pd.factorize(posts.thread_id)[0],
            author=author_clusters(posts, prolific),
            later=measured.measured(outcomes),
            earlier=earlier_mean(posts, outcomes, measured.order),
        )
        candidates, parents = measured.candidates, parent_rows(posts)
        if outcome:
            above = {ABOVE: pd.Series(outcomes[parents]).where(parents >= 0)}
            columns = {**candidates.columns, **curves(above, units.later.count())}
            candidates = replace(candidates, columns=columns)
        further = {move: self._chosen(candidates, before, tags[move], units.later) for move in tags}
        return Design(units, tags, before, own, measured.reach, further)

    @cached_property
    def control_design(self) -> Design:
        """The comparison for the negative control, in which one-thread authors count as one.

        Within a thread, the posts before an author's second one include the replies to the first.
        """
        threads = self.design.units.thread

        def pooled(codes: np.ndarray) -> np.ndarray:
            by_code = threads.groupby(codes)
            is_confined = by_code.transform("min").eq(by_code.transform("max"))
            return np.where(is_confined & (np.bincount(codes)[codes] > 1), 0, codes + 1)

        further = {
            move: replace(sets, groups={name: pooled(codes) for name, codes in sets.groups.items()})
            for move, sets in self.design.further.items()
        }
        return replace(self.design, further=further)

    @cached_property
    def excess_design(self) -> Design:
        """The comparison of the outcome less the negative control's, a difference in differences.

        It does not adjust for the parent's or the root's outcome. Given those, a hidden cause in
        the thread goes with lower outcomes of the post's siblings, which would bias the difference.
        """
        design = self.control_design
        above = [f"{place}_{self.measured.outcome}" for place in ("parent", "root")]
        return replace(
            design,
            units=design.units.assign(later=design.units.later - design.units.earlier, event="all"),
            before=design.before.drop(columns=above, errors="ignore"),
            further={move: sets.without([ABOVE]) for move, sets in design.further.items()},
        )

    @cached_property
    def adjusted_design(self) -> Design:
        """The comparison for the post's own other labels and length, which take the topic's place.

        Together they would often give the move away. And if the topic's words are what makes the
        move, this comparison still shows the effect.
        """
        further = {
            move: sets.without([name for name in sets.names if name.startswith(TOPIC)])
            for move, sets in self.design.further.items()
        }
        return replace(self.design, further=further)

    def groupings(self, rows: np.ndarray) -> list[np.ndarray]:
        """Give the thread and the author of the flagged posts, as their clusters."""
        return [self.design.units[name].to_numpy()[rows] for name in ("thread", "author")]

    def compared(self, move: str) -> np.ndarray:
        """Flag the posts that have both an outcome and a label for the move."""
        return np.asarray(self.design.units.later.notna() & self.design.tags[move].notna())

    def spread(self, move: str) -> float:
        """Estimate the outcome's standard deviation among posts that are comparable."""
        if not (rows := self.compared(move)).any():
            return np.nan
        basis = orthonormal(self.design.before.to_numpy()[rows])
        return float(unexplained(self.design.units.later.to_numpy()[rows], basis).std())

    def _chosen(
        self, candidates: Confounders, before: pd.DataFrame, treated: pd.Series, later: pd.Series
    ) -> Confounders:
        if not (rows := (treated.notna() & later.notna()).to_numpy()).any():
            return Confounders(candidates.order)
        x, t, y = (part.to_numpy(float)[rows] for part in (before, treated, later))
        # The text follows from every move. Unless the others are allowed for, it links them.
        others = self.measured.values[list(self.measured.moves)].drop(columns=treated.name)
        first = {OTHERS: as_numbers(others).to_numpy()}
        if topics := self.measured.topics:
            rest = unexplained(y, orthonormal(np.c_[x, t, first[OTHERS][rows]]))
            first[f"{TOPIC}: telling words"] = telling_words(topics, rows, rest)
        candidates = replace(candidates, columns={**first, **candidates.columns})
        of_text = [name for name in candidates.names if name.startswith((TOPIC, OTHERS))]
        chosen, human = candidates.predictive(rows, x, t, y, of_text, COSTLY), self.measured.human
        true = human.values.get(treated.name) if human else None
        if true is None or not (rows := (true.notna() & later.notna()).to_numpy()).any():
            return chosen
        # A text may give the true move away, and not a poor model's label of it.
        x, t, y = (part.to_numpy(float)[rows] for part in (before, true, later))
        revealing = chosen.predictive(rows, x, t, y, of_text).revealing
        return replace(chosen.without(revealing), revealing=[*chosen.revealing, *revealing])


def comparisons(measured: Measurements) -> list[Comparison]:
    """List the plain comparison, and then a damped one if the outcome has a heavy tail.

    A few viral posts would otherwise decide a mean, and leave a wide interval and a wide margin.
    The damping's centre is the median, and its scale is the upper quartile of the nonzero distances
    from that.
    """
    plain, counted = Comparison(measured), measured.posts.depth.to_numpy() >= min(measured.reach, 1)
    values = measured.outcomes[counted & ~np.isnan(measured.outcomes)]
    if len(np.unique(values)) <= 2:
        return [plain]
    distances = np.abs(values - (centre := float(np.median(values))))
    damped = Comparison(measured, (centre, float(np.quantile(distances[distances > 0], 0.75))))
    return [plain, damped] if values.std() > HEAVY_TAIL * damped.scaled(values).std() else [plain]
