"""A tag's effect on the replies' labelled negativity, estimated without a tree model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST, author_features, parent_rows
from undertone.papers.threads.causal.effects import ALL
from undertone.papers.threads.causal.tables import EFFECTS, OVERLAP
from undertone.papers.threads.scheme import ALL_TAGS
from undertone.questions.moves.outcomes import earlier_negativity, later_negativity
from undertone.stats.aipw import Aipw, fit_aipw
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.confounders import Confounders
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.shares import Resamples, interval

NEGATIVE_CONTROL = "negative_control"
ESTIMATORS = ("plain", "aipw", "aipw_adjusted", NEGATIVE_CONTROL)
AUTHOR_COLUMNS = ["verified", "log_followers", "started_thread"]
DESCRIBED = 2  # covariates, in which the kept and the trimmed posts differ most


@dataclass(frozen=True)
class Design:
    """A comparison of the posts that have a tag with those that lack it. Each table has all posts.

    Attributes:
        units: Each post's `event` and `thread`, its outcome `later`, and the negative control's
            outcome `earlier`. A post without the first is left out. With `author`, intervals are
            clustered by that too.
        tags: A column for each tag, which is null where that is unknown.
        before: The covariates that are settled before a post is written.
        own: The post's own labels as covariates, with a column of each tag's name.
        k: How many hops down the outcome reaches.
        further: For some tags, confounders that are balanced exactly.
    """

    units: pd.DataFrame
    tags: pd.DataFrame
    before: pd.DataFrame
    own: pd.DataFrame
    k: int
    further: Mapping[str, Confounders] = field(default_factory=dict)


class EffectEstimator:
    """Estimates the effects of a `design`. `bootstrap` resamples threads, and draws the folds."""

    def __init__(self, design: Design, bootstrap: Bootstrap) -> None:
        self.design, self.bootstrap = design, bootstrap

    def table(
        self, tags: Sequence[str] = ALL_TAGS, estimators: Sequence[str] = ESTIMATORS
    ) -> pd.DataFrame:
        """Estimate the effects.

        Args:
            tags: The tags.
            estimators: `plain` is the difference in means, and `aipw` is doubly robust given what
                precedes the post. `aipw_adjusted` also adjusts for the post's own other labels.
                `negative_control` is `aipw` with earlier posts in place of the replies. It is 0
                unless something that the covariates miss goes with both the tag and negativity.

        Returns:
            Rows with the columns of `EFFECTS` and of `OVERLAP`.
        """
        rows = [
            {"tag": tag, "estimator": name, "k": self.design.k, "split": ALL} | row
            for tag in tags
            for name in estimators
            for row in self._estimates(tag, name)
        ]
        return pd.DataFrame(rows, columns=list({**EFFECTS.columns, **OVERLAP.columns}))

    def _estimates(self, tag: str, estimator: str) -> Iterator[dict[str, Any]]:
        outcome = "earlier" if estimator == NEGATIVE_CONTROL else "later"
        posts = self.design.units.assign(treated=self.design.tags[tag])
        units = posts.dropna(subset=["event", "treated", "later", outcome]).astype(
            {"treated": bool}
        )
        units = units.rename(columns={outcome: "outcome"})
        if estimator == "plain":
            yield _row(ALL, len(units), _plain(units, self.bootstrap))
            return
        covariates = self.design.before.loc[units.index]
        if estimator == "aipw_adjusted":
            covariates = covariates.join(self.design.own.drop(columns=tag))
        further = self.design.further.get(tag)
        further = further and further.take(units.index.to_numpy())
        yield from _doubly_robust(units, covariates, further, self.bootstrap.rng)


class ObservedEffects(EffectEstimator):
    """The tags' effects on the share of others' replies to a post that are negative.

    Args:
        labelled: Whole threads, with one labeller's labels.
        k: How many hops down the replies count.
        bootstrap: Resamples threads, and draws the folds for cross-fitting.
    """

    def __init__(self, labelled: pd.DataFrame, k: int, bootstrap: Bootstrap) -> None:
        labelled = labelled.reset_index(drop=True)
        units = labelled[["event"]].assign(
            thread=pd.factorize(labelled.thread_id)[0],
            later=later_negativity(labelled, k),
            earlier=earlier_negativity(labelled),
        )
        before, own = pre_treatment_covariates(labelled), _own_labels(labelled)
        super().__init__(Design(units, labelled[list(ALL_TAGS)], before, own, k), bootstrap)


def pre_treatment_covariates(
    labelled: pd.DataFrame, own: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Collect what is settled before a post is written.

    Args:
        labelled: Whole threads with their labels, indexed from 0.
        own: Each post's labels as numbers. The default is its sentiment and the eight tags.

    Returns:
        Numbers for each post: its depth, delay, author and event, and its parent's and root's
        labels.
    """
    parents, own = parent_rows(labelled), _own_labels(labelled) if own is None else own
    roots = pd.Index(labelled.post_id).get_indexer(labelled.thread_id)
    is_reply = parents != NO_POST
    above = [
        own.iloc[rows].reset_index(drop=True).mul(is_reply, axis=0).add_prefix(name)
        for name, rows in {"parent_": parents, "root_": roots}.items()
    ]
    waited = (labelled.time - labelled.time.iloc[roots].array).dt.total_seconds()
    place = {
        "is_reply": is_reply,
        "log_depth": np.log1p(labelled.depth),
        "log_seconds_since_root": np.arcsinh(waited.fillna(0)),
    }
    author = pd.DataFrame(author_features(labelled), columns=AUTHOR_COLUMNS).add_prefix("author_")
    events = pd.get_dummies(labelled.event, prefix="event")  # one may be named as a label is
    parts = [pd.DataFrame(place), author, events, *above]
    return pd.concat(parts, axis=1).astype(float)


def _own_labels(labelled: pd.DataFrame) -> pd.DataFrame:
    """Return the labels one-hot. A null sentiment is all 0, and null tags set `tags_unknown`."""
    tags = labelled[list(ALL_TAGS)].astype(float)
    known = tags.fillna(0).assign(tags_unknown=tags.isna().all(axis=1))
    return known.join(pd.get_dummies(labelled.sentiment)).astype(float)


def _row(subgroup: str, n: int, estimate: Estimate) -> dict[str, Any]:
    value, low, high = estimate
    return {"subgroup": subgroup, "n": n, "ate": value, "ci_low": low, "ci_high": high}


def _plain(units: pd.DataFrame, bootstrap: Bootstrap) -> Estimate:
    resamples = Resamples(units.thread, bootstrap)
    with_tag, without = (
        resamples.mean(units.outcome, units.treated == arm) for arm in (True, False)
    )
    return interval(with_tag - without)


def _doubly_robust(
    units: pd.DataFrame,
    covariates: pd.DataFrame,
    further: Confounders | None,
    rng: np.random.Generator,
) -> Iterator[dict[str, Any]]:
    authors = units.author.to_numpy() if "author" in units else None
    fit = fit_aipw(covariates, units.treated, units.outcome, units.thread, rng, further, authors)
    if fit is None:
        yield _row(ALL, len(units), UNKNOWN)
        return
    overlap, effect = fit.overlap, fit.effect()
    yield _row(ALL, overlap.kept, effect) | {
        "clipped": overlap.trimmed / len(units),
        "trimmed": overlap.trimmed,
        "trimmed_tagged": overlap.trimmed_treated,
        "effective_treated": overlap.effective_treated,
        "kept_against_trimmed": _who_is_left(fit, covariates),
        "robustness": fit.robustness_value(effect.value),
        "robustness_of_interval": fit.robustness_value(np.clip(0, effect.ci_low, effect.ci_high)),
    }
    codes, events = pd.factorize(units.event, sort=True)
    for code, event in enumerate(events):
        yield _row(f"event={event}", fit.kept[codes == code].sum(), fit.effect(codes == code))


def _who_is_left(fit: Aipw, covariates: pd.DataFrame) -> str | None:
    """Give the means of the covariates in which the kept and the trimmed posts differ most."""
    if fit.kept.all() or not fit.kept.any():
        return None
    kept, trimmed = covariates[fit.kept].mean(), covariates[~fit.kept].mean()
    distances = ((kept - trimmed).abs() / covariates.std()).dropna()
    names = distances.nlargest(DESCRIBED).index
    return "; ".join(f"{name} {kept[name]:.2f} against {trimmed[name]:.2f}" for name in names)
