"""Calibrates each tag on the validation event, and gives each post its final labels."""

from copy import deepcopy

import numpy as np
import pandas as pd

from undertone.annotation.calibration import apply_calibration, apply_thresholds, fit_calibration
from undertone.annotation.definitions import YES
from undertone.inputs.posts.trees import ancestor_ids
from undertone.papers.threads.context import normalise
from undertone.papers.threads.scheme import ALL_TAGS, NEGATIVE, PLACEBO, SENTIMENTS, SHIFTS, TAGS
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.status import Status

COVERAGE = 1.5  # a threshold may flag this many times as many examples as have its tag

CONFIDENCES = Table(
    "A labeller's uncalibrated confidence that a text has a tag, or is negative.",
    key=("labeller", "task", "text_id"),
    columns={
        **dict.fromkeys(["labeller", "task", "text_id"], TEXT),
        "confidence": Nullable(NUMBER),
        "status": TEXT,
    },
)
RAW_LABELS = Table(
    "A labeller's sentiment and source for each post. Where `shuffled`, it chose a second time "
    "from the same ancestors in another order.",
    key=("labeller", "post_id"),
    columns={
        "labeller": TEXT,
        "post_id": TEXT,
        "sentiment": Nullable(TEXT),
        "source_hops": Nullable(INTEGER),
        "shuffled": FLAG,
        "shuffled_hops": Nullable(INTEGER),
        "status": TEXT,
    },
)
CALIBRATION = Table(
    "Each tag's Platt scaling and threshold, fitted on the validation event, and the F1 there. A "
    "tag that could not be calibrated is null for every post.",
    key=("labeller", "tag"),
    columns={
        **dict.fromkeys(["labeller", "tag", "origin"], TEXT),
        "n": INTEGER,
        "n_positive": INTEGER,
        **dict.fromkeys(["slope", "intercept", "threshold", "f1"], Nullable(NUMBER)),
        "status": TEXT,
    },
)
LABELS = Table(
    "Model-labelled sentiment, shift, source and tags. A root has no shift and no source, and "
    "source_hops is 1 for the parent. The placebo is drawn at random, as often as the median tag.",
    key=("post_id", "labeller"),
    columns={
        **dict.fromkeys(["post_id", "labeller", "status"], TEXT),
        **dict.fromkeys(["sentiment", "shift", "source_id"], Nullable(TEXT)),
        "source_hops": Nullable(INTEGER),
        **dict.fromkeys(ALL_TAGS, Nullable(FLAG)),
    },
)
USER_LABELS = Table(
    "The labels that came with the user's posts. They check the labeller, and replace its own.",
    key=("post_id",),
    columns={name: LABELS.columns[name] for name in ("post_id", "sentiment", "source_hops", *TAGS)},
)
CHECKS = Table(
    "A labeller's confidence and calibrated probability for the examples that were kept from it. "
    "`score` is what its control ranks. A tag is inverted if calibration reversed its confidence.",
    key=("labeller", "task", "origin", "text_id"),
    columns={
        **dict.fromkeys(["labeller", "task", "origin", "text_id"], TEXT),
        "confidence": NUMBER,
        "probability": Nullable(NUMBER),
        "score": NUMBER,
        "positive": FLAG,
        "inverted": FLAG,
    },
)


def calibrate(examples: pd.DataFrame, confidences: pd.DataFrame) -> pd.DataFrame:
    """Fit each labeller's `CALIBRATION` of each tag, on the examples that are kept for that."""
    scored = _scored_examples(examples, confidences, "calibrate")
    table = []
    for name in confidences.labeller.unique():
        for tag in TAGS:
            rows = scored[(scored.labeller == name) & (scored.task == tag)]
            fit = fit_calibration(rows.confidence, rows.positive, coverage=COVERAGE)
            origin = ", ".join(rows.origin.unique())
            table.append({"labeller": name, "tag": tag, "origin": origin} | fit._asdict())
    return pd.DataFrame(table, columns=list(CALIBRATION.columns))


def with_probabilities(confidences: pd.DataFrame, calibration: pd.DataFrame) -> pd.DataFrame:
    """Give each confidence in a tag that could be calibrated its `probability` and `threshold`."""
    by_task = calibration.rename(columns={"tag": "task"})
    return apply_calibration(confidences, by_task, on=["labeller", "task"])


def score_checks(
    examples: pd.DataFrame, confidences: pd.DataFrame, calibration: pd.DataFrame
) -> pd.DataFrame:
    """Score the held-out examples of sentiment and of the calibrated tags, as `CHECKS`.

    A tag is `inverted` if its calibration's slope is not positive, and so runs against the
    confidence.
    """
    rows = _scored_examples(examples, confidences, "check")
    tags, sentiment = with_probabilities(rows, calibration), rows[rows.task == "sentiment"]
    scored = [sentiment.assign(inverted=False), tags.assign(inverted=tags.slope <= 0)]
    checks = pd.concat(scored, ignore_index=True)
    return checks.assign(score=checks.probability.where(checks.slope > 0, checks.confidence))


def label_with_each(
    posts: pd.DataFrame,
    raw_labels: pd.DataFrame,
    probabilities: pd.DataFrame,
    abstention: float,
    rng: np.random.Generator,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Run `label_posts` for each labeller, and give the rows of `LABELS`.

    Each gets a copy of the random stream, so that its placebo does not depend on which others ran.
    """
    tables = []
    for name, rows in raw_labels.groupby("labeller"):
        tags = probabilities[probabilities.labeller == name]
        tables.append(label_posts(posts, rows, tags, abstention, deepcopy(rng), user_labels))
    return pd.concat(tables)


def label_posts(
    posts: pd.DataFrame,
    raw_labels: pd.DataFrame,
    probabilities: pd.DataFrame,
    abstention: float,
    rng: np.random.Generator,
    user_labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Give each post one labeller's sentiment, shift, source and tags, as rows of `LABELS`.

    A post with no text but mentions gets no label, and its replies no shift. It gets no tags if the
    labeller cannot read it for one, or none is as probable as `abstention`. A user's labels replace
    the labeller's wherever they are not null. `status` says why a label is null.
    """
    read = raw_labels.merge(posts[["post_id", "parent_id", "text"]]).set_index("post_id")
    has_text = normalise(read.text) != ""
    sentiment, hops = read.sentiment.where(has_text), read.source_hops.where(has_text)
    lost = read.index.isin(probabilities.text_id[probabilities.status == Status.UNKNOWN_TOKENS])
    tags = _tags(probabilities, read.index, abstention).where(has_text & ~lost, axis=0)
    if user_labels is not None:
        own = user_labels.set_index("post_id").reindex(read.index)
        sentiment, hops = own.sentiment.fillna(sentiment), own.source_hops.fillna(hops)
        tags = own[list(TAGS)].fillna(tags)
    unknown = tags.isna().all(axis=1)
    placebo = pd.Series(rng.random(len(tags)) < tags.astype(float).mean().median(), tags.index)
    tags[PLACEBO] = placebo.astype("boolean").mask(unknown)
    unread = sentiment.isna() | (hops.isna() & read.parent_id.notna())
    causes = Status.NO_TEXT, read.status, Status.UNKNOWN_TOKENS, Status.ABSTAINED
    return read.assign(
        status=np.select([~has_text, unread, unknown & lost, unknown], causes, Status.OK),
        sentiment=sentiment,
        shift=shifts(sentiment, read.parent_id.map(sentiment)),
        source_hops=hops,
        source_id=ancestor_ids(posts, read.index, hops),
        **tags[list(ALL_TAGS)],
    ).reset_index()


def shifts(sentiment: pd.Series, parent_sentiment: pd.Series) -> pd.Series:
    """Say down, same or up from each parent's sentiment to its reply's, or null if either is."""
    rank = {name: n for n, name in enumerate(SENTIMENTS)}
    step = np.sign(sentiment.map(rank).astype(float) - parent_sentiment.map(rank).astype(float))
    return pd.Series(step).map(dict(enumerate(SHIFTS, start=-1)))


def _tags(probabilities: pd.DataFrame, post_ids: pd.Index, abstention: float) -> pd.DataFrame:
    """Return a flag for each post and tag. All are null where no tag reaches `abstention`."""
    probability, threshold = (
        probabilities.pivot(index="text_id", columns="task", values=column)
        .reindex(post_ids, columns=list(TAGS))
        .astype(float)
        for column in ("probability", "threshold")
    )
    return apply_thresholds(probability, threshold, abstention=abstention)


def _scored_examples(examples: pd.DataFrame, confidences: pd.DataFrame, use: str) -> pd.DataFrame:
    rows = examples[examples.use == use].merge(confidences, on=["task", "text_id"])
    return rows.assign(positive=rows.label.isin([YES, NEGATIVE])).dropna(subset="confidence")
