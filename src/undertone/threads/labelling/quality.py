"""The labellers' positive controls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.controls import MIN_PER_GROUP, REFERENCE, control_auc
from undertone.report.verdict import Control, ControlResults, control_result
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.threads.labelling.examples import GIVEN_BY
from undertone.threads.labelling.reference import reference_labels
from undertone.threads.scheme import NEGATIVE, TAGS

SOURCE = "source"
SHUFFLED = "its own choice from a shuffled list"


def label_quality(
    checks: pd.DataFrame,
    labels: pd.DataFrame,
    readings: pd.DataFrame,
    posts: pd.DataFrame,
    window: int,
    bootstrap: Bootstrap,
    given: pd.DataFrame | None,
) -> pd.DataFrame:
    """Each labeller's controls, for sentiment, the tags and the sources."""
    rows = []
    for name, its_readings in readings.groupby("labeller"):
        its_checks, its_labels = (table[table.labeller == name] for table in (checks, labels))
        tasks = task_quality(its_checks, its_labels, posts, bootstrap)
        sources = source_quality(its_readings, posts, window, bootstrap, given)
        rows += [row | {"labeller": name} for row in (*tasks, *sources)]
    return pd.DataFrame(rows)


def task_quality(
    checks: pd.DataFrame, labels: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[dict[str, Any]]:
    """One labeller's. PHEME's checks are resampled by thread, and TweetEval's one by one."""
    units = checks.text_id.map(posts.set_index("post_id").thread_id).fillna(checks.text_id)
    given = labels.assign(sentiment=labels.sentiment.dropna() == NEGATIVE)
    for task in ("sentiment", *TAGS):
        of_task = checks[checks.task == task]
        for origin in dict.fromkeys([*of_task.origin, REFERENCE]):
            rows = of_task[of_task.origin == origin]
            auc = control_auc(rows.score, rows.positive, bootstrap, units[rows.index])
            shares = {"share": given[task].astype(float).mean(), "expected": rows.positive.mean()}
            names = {"task": task, "against": origin, "n": len(rows)}
            yield names | shares | auc._asdict() | {"result": control_result(auc)}


def source_quality(
    readings: pd.DataFrame,
    posts: pd.DataFrame,
    window: int,
    bootstrap: Bootstrap,
    given: pd.DataFrame | None = None,
) -> Iterator[dict[str, Any]]:
    """One labeller's, on replies with two or more ancestors. `share` is that of the parent."""
    deep = readings.merge(posts[posts.depth >= 2], on="post_id").dropna(subset="source_hops")

    def row(against: str, hops: pd.Series, auc: Estimate) -> dict[str, Any]:
        shares = {"share": (deep.source_hops == 1).mean(), "expected": (hops == 1).mean()}
        names = {"task": SOURCE, "against": against, "n": len(hops)}
        return names | shares | auc._asdict() | {"result": control_result(auc)}

    for against, labels in {GIVEN_BY: given, REFERENCE: reference_labels()}.items():
        if labels is not None and labels.source_hops.notna().any():
            hops = deep.post_id.map(labels.set_index("post_id").source_hops).astype(float)
            known = hops[hops <= window]
            yield row(against, known, balanced_agreement(deep.loc[known.index], known, bootstrap))
    if readings.shuffled.any():
        again = deep[deep.shuffled]
        hit = (again.source_hops == again.shuffled_hops).fillna(False).to_numpy(bool)
        wins = choice_auc(hit, again.depth.clip(upper=window).to_numpy())
        auc = bootstrap.mean(wins, again.thread_id) if len(again) >= MIN_PER_GROUP else UNKNOWN
        yield row(SHUFFLED, again.shuffled_hops, auc)


def balanced_agreement(replies: pd.DataFrame, hops: pd.Series, bootstrap: Bootstrap) -> Estimate:
    """The mean of the agreement where the source is the parent and where it is not, as an AUC.

    Most sources are the parent, so plain agreement would pass a labeller that always says so.
    """
    hit, is_parent = (replies.source_hops == hops).to_numpy(bool), (hops == 1).to_numpy(bool)
    return control_auc(hit == is_parent, is_parent, bootstrap, replies.thread_id)


def choice_auc(hit: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """A choice as an AUC of the true candidate against the rest, so that guessing gives a half."""
    return np.where(hit, 1, 0.5 * (candidates - 2) / np.maximum(candidates - 1, 1))


def first_controls(quality: pd.DataFrame) -> pd.DataFrame:
    """One labeller's, by task, with whether a user's own labels are `given` for it."""
    theirs = quality.against == GIVEN_BY
    first = quality[~(theirs & (quality.result == Control.NOT_RUN))].drop_duplicates("task")
    return first.assign(given=first.task.isin(quality.task[theirs])).set_index("task")


def control_results(quality: pd.DataFrame, task: str) -> ControlResults:
    """One labeller's. The first row, human where there is one, is coarse, and the next fine."""
    first, *second = map(Control, quality.result[quality.task == task])
    return ControlResults(first, second[0] if second else Control.NOT_NEEDED)
