"""The controls of the layer and the labellers: agreement with labels that they never saw."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.controls import MIN_PER_GROUP, REFERENCE, control_auc
from undertone.annotation.definitions import YES
from undertone.papers.threads.labelling.examples import (
    TWEETEVAL,
    USER_ORIGIN,
    as_examples,
    from_scheme,
    reference_replies,
    reference_set,
)
from undertone.papers.threads.labelling.layer import layer_labels, second_pass
from undertone.papers.threads.scheme import LAYER, NEGATIVE, TAGS
from undertone.report.verdict import Control, ControlResults, control_result
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate

SOURCE = "source"
SECOND_PASS = "a second, blind pass"
SHUFFLED = "its own choice from a shuffled list"

QUALITY = Table(
    "The layer and each labeller against labels that they never saw. The value is an AUC "
    "(for sentiment, of negative against the rest; for sources, always naming the parent gives "
    "0.5), which passes at 0.65 with its interval above 0.5. "
    "A tag that calibration inverted fails, whatever its AUC. "
    "Any verdict on a label needs its first row, and a null its second too. TweetEval is another "
    "domain than PHEME, so a label that passes only there has failed. share is that of posts given "
    "the label, or for sources the parent, and expected is that among the checks. The layer, the "
    "reference set and the second pass show agreement between models, not truth.",
    key=("labeller", "task", "against"),
    columns={
        **dict.fromkeys(["labeller", "task", "against"], TEXT),
        "n": INTEGER,
        "share": Nullable(NUMBER),
        "expected": Nullable(NUMBER),
        **ESTIMATE,
        "inverted": FLAG,
        "result": TEXT,
    },
)


def label_quality(
    checks: pd.DataFrame,
    labels: pd.DataFrame,
    raw_labels: pd.DataFrame,
    posts: pd.DataFrame,
    window: int,
    bootstrap: Bootstrap,
    user_labels: pd.DataFrame | None,
) -> pd.DataFrame:
    """Run each labeller's controls for sentiment, the tags and the sources, as `QUALITY`.

    `raw_labels` are the labellers' own sentiments and sources, before a user's replace them.
    """
    rows = []
    own = {} if user_labels is None else {USER_ORIGIN: user_labels.assign(weight=1.0)}
    others = own | {REFERENCE: reference_replies()}
    for name, its_raw_labels in raw_labels.groupby("labeller"):
        its_checks, its_labels = (table[table.labeller == name] for table in (checks, labels))
        tasks = task_quality(its_checks, its_labels, posts, bootstrap)
        sources = source_quality(its_raw_labels, posts, window, bootstrap, others)
        rows += [row | {"labeller": name} for row in (*tasks, *sources)]
    return pd.DataFrame(rows)


def layer_quality(
    posts: pd.DataFrame, annotations: pd.DataFrame, window: int, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Check the layer against people's labels, the reference set and its second pass, as `QUALITY`.

    Its labels are yes or no, so an AUC is the mean of its agreement on the yeses and on the noes.
    """
    layer = layer_labels().merge(posts[["post_id"]])
    again = second_pass().merge(layer[["post_id", "weight"]])
    people = from_scheme(annotations, posts)
    models = as_examples(reference_set(), posts, REFERENCE), as_examples(again, posts, SECOND_PASS)
    own = as_examples(layer, posts, LAYER).set_index(["task", "text_id"]).label.rename("own")
    rows = pd.concat([people, *models]).join(own, ["task", "text_id"], "inner")
    flags = rows[["own", "label"]].isin([YES, NEGATIVE])
    checks = rows.assign(score=flags.own.astype(float), positive=flags.label, inverted=False)
    tasks = task_quality(checks.reset_index(drop=True), layer, posts, bootstrap)
    others = {REFERENCE: reference_replies(), SECOND_PASS: again}
    named = layer[["post_id", "source_hops"]].assign(shuffled=False)
    sources = source_quality(named, posts, window, bootstrap, others)
    return pd.DataFrame([*tasks, *sources]).assign(labeller=LAYER)


def task_quality(
    checks: pd.DataFrame, labels: pd.DataFrame, posts: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[dict[str, Any]]:
    """Compute one labeller's AUC for sentiment and each tag, against each set of labels.

    PHEME's examples are resampled by thread, and TweetEval's one by one.
    """
    units = checks.text_id.map(posts.set_index("post_id").thread_id).fillna(checks.text_id)
    assigned = labels.assign(sentiment=labels.sentiment.dropna() == NEGATIVE)
    for task in ("sentiment", *TAGS):
        of_task = checks[checks.task == task]
        for origin in dict.fromkeys([*of_task.origin, REFERENCE]):
            rows = of_task[of_task.origin == origin]
            auc = control_auc(rows.score, rows.positive, bootstrap, units[rows.index])
            shares = {
                "share": assigned[task].astype(float).mean(),
                "expected": rows.positive.mean(),
            }
            names = {"task": task, "against": origin, "n": len(rows)}
            yield names | shares | _outcome(auc, inverted=bool(of_task.inverted.any()))


def _outcome(auc: Estimate, *, inverted: bool = False) -> dict[str, Any]:
    """Return a row's last columns. An inverted tag fails: flipped noise can pass by chance."""
    result = Control.FAILED if inverted else control_result(auc)
    return auc._asdict() | {"inverted": inverted, "result": result}


def source_quality(
    raw_labels: pd.DataFrame,
    posts: pd.DataFrame,
    window: int,
    bootstrap: Bootstrap,
    others: Mapping[str, pd.DataFrame],
) -> Iterator[dict[str, Any]]:
    """Check one labeller's sources, on the replies with two or more ancestors.

    The rows are against each of the `others`, which have weights, and its own choice from a
    shuffled list. A labelled source beyond the window is left out. `share` is how often it names
    the parent.
    """
    deep = raw_labels.merge(posts[posts.depth >= 2], on="post_id").dropna(subset="source_hops")

    def row(against: str, hops: pd.Series, weights: pd.Series, auc: Estimate) -> dict[str, Any]:
        expected = weights[hops == 1].sum() / weights.sum() if len(hops) else None
        shares = {"share": (deep.source_hops == 1).mean(), "expected": expected}
        return {"task": SOURCE, "against": against, "n": len(hops)} | shares | _outcome(auc)

    for against, labels in others.items():
        if labels.source_hops.notna().any():
            given = labels[["post_id", "weight"]].assign(hops=labels.source_hops.astype(float))
            known = deep.merge(given[given.hops <= window])
            auc = balanced_agreement(known, known.hops, known.weight, bootstrap)
            yield row(against, known.hops, known.weight, auc)
    if raw_labels.shuffled.any():
        again = deep[deep.shuffled]
        hit = (again.source_hops == again.shuffled_hops).fillna(False).to_numpy(bool)
        wins = choice_auc(hit, again.depth.clip(upper=window).to_numpy())
        auc = bootstrap.mean(wins, again.thread_id) if len(again) >= MIN_PER_GROUP else UNKNOWN
        yield row(SHUFFLED, again.shuffled_hops.astype(float), pd.Series(1, again.index), auc)


def balanced_agreement(
    replies: pd.DataFrame, hops: pd.Series, weights: pd.Series, bootstrap: Bootstrap
) -> Estimate:
    """Average the agreement with `hops` where that is the parent and where it is not.

    Most sources are the parent, so plain agreement would pass a labeller that always says so. This
    is on an AUC's scale: always naming the parent gives 0.5.
    """
    hit, is_parent = (replies.source_hops == hops).to_numpy(bool), (hops == 1).to_numpy(bool)
    if min(is_parent.sum(), (~is_parent).sum()) < MIN_PER_GROUP:
        return UNKNOWN

    def balanced(hit: np.ndarray, is_parent: np.ndarray, weights: np.ndarray) -> float:
        hits, sizes = (np.bincount(is_parent, values, 2) for values in (hit * weights, weights))
        return float(np.mean(hits / sizes)) if sizes.all() else math.nan

    columns = hit, is_parent, weights.to_numpy(float)
    return bootstrap.statistic(balanced, *columns, clusters=pd.factorize(replies.thread_id)[0])


def choice_auc(hit: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Express each choice as an AUC of the true candidate against the rest. Guessing gives 0.5."""
    return np.where(hit, 1, 0.5 * (candidates - 2) / np.maximum(candidates - 1, 1))


def primary_controls(quality: pd.DataFrame) -> pd.DataFrame:
    """Pick from one labeller's `QUALITY` the row that decides each task's coarse control.

    The index is the task. A user's labels that were too few to check are passed over, and `by_user`
    says whether the user gave any.
    """
    by_user = quality.against == USER_ORIGIN
    usable = quality[~(by_user & (quality.result == Control.NOT_RUN))].reset_index(drop=True)
    first = usable.loc[[_coarse(rows).name for _, rows in usable.groupby("task", sort=False)]]
    return first.assign(by_user=first.task.isin(quality.task[by_user])).set_index("task")


def control_results(quality: pd.DataFrame, task: str) -> ControlResults:
    """Look up the two controls on which a verdict on sentiment, the sources or a tag depends.

    The coarse one is the task's first row of one labeller's `QUALITY`, which is against human
    labels if there are any, and the fine one is its second. If the first is TweetEval's and the
    second failed, both did.
    """
    rows = quality[quality.task == task]
    fine = Control(rows.result.iloc[1]) if len(rows) > 1 else Control.NOT_NEEDED
    return ControlResults(Control(_coarse(rows).result), fine)


def _coarse(rows: pd.DataFrame) -> pd.Series:
    """Return a task's first row, unless that is of another domain and one of the study's failed."""
    failed = rows[rows.result == Control.FAILED]
    return (failed if len(failed) and rows.against.iloc[0] == TWEETEVAL else rows).iloc[0]
