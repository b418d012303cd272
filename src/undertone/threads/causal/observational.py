"""A tag's effect on the replies' labelled negativity, estimated without the tree model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from undertone.stats.aipw import aipw
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.importance import cluster_folds
from undertone.stats.shares import Resamples, interval
from undertone.threads.causal.descendants import mean_over_descendants
from undertone.threads.causal.effects import ALL
from undertone.threads.causal.tables import EFFECTS
from undertone.threads.scheme import ALL_TAGS, NEGATIVE
from undertone.threads.trees import NO_POST, ancestor_rows, author_features, parent_rows


def observed_effects(labelled: pd.DataFrame, k: int, bootstrap: Bootstrap) -> pd.DataFrame:
    """Estimate each tag's effect on the share of a post's descendants that are negative.

    Args:
        labelled: Whole threads, with one labeller's labels.
        k: How many hops down the descendants count.
        bootstrap: Resamples threads, and draws the folds for cross-fitting.

    Returns:
        Rows of `EFFECTS`. `plain` is the difference in means, `aipw` is doubly robust given what
        precedes the post, and `aipw_adjusted` also adjusts for the post's own other labels.
    """
    labelled = labelled.reset_index(drop=True)
    negative = (labelled.sentiment == NEGATIVE).where(labelled.sentiment.notna()).to_numpy(float)
    outcome = mean_over_descendants(negative[:, None], ancestor_rows(parent_rows(labelled), k))
    own, before = _own_labels(labelled), pre_treatment_covariates(labelled)
    table = []
    for tag in ALL_TAGS:
        rows = labelled[tag].notna() & ~np.isnan(outcome)
        units = labelled[rows].assign(
            treated=labelled[tag][rows].astype(bool), outcome=outcome[rows]
        )
        adjusted = before.join(own.drop(columns=tag))
        estimates = [
            {
                "estimator": "plain",
                "subgroup": ALL,
                "n": len(units),
                **_plain(units, bootstrap)._asdict(),
            },
            *_doubly_robust("aipw", units, before[rows], bootstrap),
            *_doubly_robust("aipw_adjusted", units, adjusted[rows], bootstrap),
        ]
        table += [{"tag": tag, "k": k, "split": ALL} | estimate for estimate in estimates]
    return (
        pd.DataFrame(table).rename(columns={"value": "ate"}).reindex(columns=list(EFFECTS.columns))
    )


def pre_treatment_covariates(labelled: pd.DataFrame) -> pd.DataFrame:
    """Collect what is settled before a post is written.

    Args:
        labelled: Whole threads with their labels, indexed from 0.

    Returns:
        Numbers for each post: its depth, delay, author and event, and its parent's and root's
        labels.
    """
    parents, own = parent_rows(labelled), _own_labels(labelled)
    roots = pd.Index(labelled.post_id).get_indexer(labelled.thread_id)
    is_reply = parents != NO_POST
    above = [
        own.iloc[rows].reset_index(drop=True).mul(is_reply, axis=0).add_prefix(name)
        for name, rows in {"parent_": parents, "root_": roots}.items()
    ]
    waited = (labelled.time - labelled.time.iloc[roots].array).dt.total_seconds()
    place = {
        "is_reply": is_reply,
        "depth": np.log1p(labelled.depth),
        "waited": np.arcsinh(waited.fillna(0)),
    }
    author = pd.DataFrame(author_features(labelled)).add_prefix("author_")
    events = pd.get_dummies(labelled.event, prefix="event")  # one may be named as a label is
    parts = [pd.DataFrame(place), author, events, *above]
    return pd.concat(parts, axis=1).astype(float)


def _own_labels(labelled: pd.DataFrame) -> pd.DataFrame:
    """Return the labels one-hot. A null sentiment is all 0, and null tags set `tags_unknown`."""
    tags = labelled[list(ALL_TAGS)].astype(float)
    known = tags.fillna(0).assign(tags_unknown=tags.isna().all(axis=1))
    return known.join(pd.get_dummies(labelled.sentiment)).astype(float)


def _plain(units: pd.DataFrame, bootstrap: Bootstrap) -> Estimate:
    resamples = Resamples(units.thread_id, bootstrap)
    with_tag, without = (
        resamples.mean(units.outcome, units.treated == arm) for arm in (True, False)
    )
    return interval(with_tag - without)


def _doubly_robust(
    name: str, units: pd.DataFrame, covariates: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[dict[str, Any]]:
    folds = cluster_folds(units.thread_id, bootstrap.rng)
    fit = aipw(covariates.to_numpy(), units.treated.to_numpy(), units.outcome.to_numpy(), folds)
    named = {"estimator": name, "subgroup": ALL, "n": len(units)}
    if fit is None:
        yield named | UNKNOWN._asdict()
        return
    overlap = {"clipped": fit.clipped, "effective_treated": fit.effective_treated}
    yield named | overlap | bootstrap.mean(fit.scores, units.thread_id)._asdict()
    for event, rows in units.assign(score=fit.scores).groupby("event"):
        estimate = bootstrap.mean(rows.score, rows.thread_id) if rows.treated.any() else UNKNOWN
        yield named | {"subgroup": f"event={event}", "n": len(rows)} | estimate._asdict()
