"""The light labeller: a logistic regression on sentence embeddings for each task."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from undertone.errors import InputError
from undertone.schema import matrix
from undertone.status import Status
from undertone.threads.examples import YES
from undertone.threads.scheme import SENTIMENTS, SHIFTS, TAGS
from undertone.threads.text import normalise
from undertone.threads.trees import NO_POST, ancestor_rows, parent_rows

FOLDS = 5
MIN_EXAMPLES_PER_CLASS = FOLDS


@dataclass(frozen=True)
class Classifier:
    """`target` is the class that is scored: "yes" for a tag, and "negative" for sentiment."""

    regression: LogisticRegression
    target: str
    threshold: float

    def score(self, vectors: np.ndarray) -> np.ndarray:
        column = list(self.regression.classes_).index(self.target)
        return np.asarray(self.regression.predict_proba(vectors)[:, column])

    def flag(self, vectors: np.ndarray) -> np.ndarray:
        return self.score(vectors) > self.threshold


def fit_classifiers(examples: pd.DataFrame, vectors: pd.Series) -> dict[str, Classifier]:
    """A classifier for each task with enough examples of every class. `vectors` is by text id."""
    classifiers = {}
    for task, rows in examples[examples.use == "fit"].dropna(subset="label").groupby("task"):
        target, classes = (SENTIMENTS[0], len(SENTIMENTS)) if task == "sentiment" else (YES, 2)
        if (rows.label.value_counts() >= MIN_EXAMPLES_PER_CLASS).sum() == classes:
            classifiers[task] = _fit(matrix(vectors[rows.text_id]), rows.label.to_numpy(), target)
    if "sentiment" not in classifiers:
        raise InputError(
            f"The labeller needs {MIN_EXAMPLES_PER_CLASS} examples of each sentiment. "
            "Put TweetEval's whole sentiment/val files in the data folder."
        )
    return classifiers


def label_posts(
    posts: pd.DataFrame, vectors: pd.Series, classifiers: dict[str, Classifier], window: int
) -> pd.DataFrame:
    """A post with no text but mentions gets no label, and its replies no shift."""
    embedded, parents = matrix(vectors[posts.post_id]), parent_rows(posts)
    has_text, is_reply = (normalise(posts.text) != "").to_numpy(), parents != NO_POST
    sentiment = classifiers["sentiment"].regression.predict(embedded)
    ancestors = ancestor_rows(parents, window)
    choice = most_similar_ancestor(embedded, ancestors)
    of_replies = {
        "shift": np.where(has_text[parents], shifts(sentiment, sentiment[parents]), np.array(None)),
        "source_id": posts.post_id.to_numpy()[ancestors[np.arange(len(posts)), choice]],
        "source_hops": choice + 1,
    }
    tags = {tag: classifiers[tag].flag(embedded) if tag in classifiers else None for tag in TAGS}
    labels = pd.DataFrame({"sentiment": sentiment, **tags}).join(pd.DataFrame(of_replies)[is_reply])
    status = np.where(has_text, Status.OK, Status.NO_TEXT)
    named = pd.DataFrame(
        {"post_id": posts.post_id.to_numpy(), "labeller": "light", "status": status}
    )
    return named.join(labels[has_text])


def score_checks(
    examples: pd.DataFrame, vectors: pd.Series, classifiers: dict[str, Classifier]
) -> pd.DataFrame:
    """Each classifier's scores for the examples that were kept from it."""
    return pd.concat(
        rows.assign(
            score=classifiers[task].score(matrix(vectors[rows.text_id])),
            positive=rows.label == classifiers[task].target,
        )
        for task, rows in examples[examples.use == "check"].groupby("task")
        if task in classifiers
    )


def shifts(sentiment: np.ndarray, parent_sentiment: np.ndarray) -> np.ndarray:
    order = pd.Index(SENTIMENTS)
    step = np.sign(order.get_indexer(sentiment) - order.get_indexer(parent_sentiment))
    return np.asarray(np.array(SHIFTS)[step + 1])


def most_similar_ancestor(vectors: np.ndarray, ancestors: np.ndarray) -> np.ndarray:
    """The source rule: the column of the ancestor with the highest cosine, the nearer on a tie."""
    cosines = np.column_stack(
        [np.einsum("pw,pw->p", vectors, vectors[rows]) for rows in ancestors.T]
    )
    return np.asarray(np.where(ancestors == NO_POST, -np.inf, cosines).argmax(axis=1))


def _fit(vectors: np.ndarray, labels: np.ndarray, target: str) -> Classifier:
    """The threshold gives the label to as many unseen examples as have it."""
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    unseen = cross_val_predict(regression, vectors, labels, cv=FOLDS, method="predict_proba")
    regression.fit(vectors, labels)
    scores = unseen[:, list(regression.classes_).index(target)]
    return Classifier(regression, target, float(np.quantile(scores, np.mean(labels != target))))
