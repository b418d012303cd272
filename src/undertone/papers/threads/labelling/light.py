"""The light labeller: a logistic regression for each task, mostly on sentence embeddings."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from undertone.annotation.definitions import YES
from undertone.errors import InputError
from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.papers.threads.scheme import NEGATIVE, SENTIMENTS
from undertone.schema import matrix
from undertone.status import Status

NAME = "light"
MIN_EXAMPLES_PER_CLASS = 5
LEAST_PROBABILITY = 1e-6  # a confidence of 0 or 1 has no logarithm
ROWS_AT_ONCE = 20_000  # a million embeddings are too large to copy whole


class LightLabeller:
    """A labeller for a CPU, which fits a classifier for each task as it is made.

    Args:
        examples: The labelled examples. Those whose `use` is `fit` train it, and a task with too
            few of some class gets no classifier.
        posts: The posts to label, as whole threads.
        vectors: The embeddings of both, by text id.
        sentiments: The rows of `SENTIMENT_CONFIDENCES`, if a language model has read sentiment.
            That task's classifier then takes the model's confidence, and sees no embedding.
        unread: The ids of the texts that the encoder cannot read. They get no label that rests on
            their embedding. Those that came with a label still fit and calibrate the classifiers.

    Raises:
        InputError: If sentiment has too few examples.
    """

    def __init__(
        self,
        examples: pd.DataFrame,
        posts: pd.DataFrame,
        vectors: pd.Series,
        sentiments: pd.DataFrame | None = None,
        unread: Collection[str] = (),
    ) -> None:
        self.examples, self.posts, self.vectors, self.unread = examples, posts, vectors, unread
        self.sentiments = None if sentiments is None else sentiments.set_index("text_id")
        self.roots = posts.set_index("post_id").thread_id
        self.classifiers = {}
        for task, every in examples[examples.use == "fit"].dropna(subset="label").groupby("task"):
            rows = every[self._statuses(task, every.text_id) == Status.OK]
            classes = len(SENTIMENTS) if task == "sentiment" else 2
            if (rows.label.value_counts() >= MIN_EXAMPLES_PER_CLASS).sum() == classes:
                regression = LogisticRegression(class_weight="balanced", max_iter=1000)
                self.classifiers[task] = regression.fit(
                    self._features(task, rows.text_id), rows.label
                )
        if "sentiment" not in self.classifiers:
            raise InputError(
                f"The labeller needs {MIN_EXAMPLES_PER_CLASS} examples of each sentiment. "
                "Put TweetEval's whole sentiment/val files in the data folder."
            )

    def confidences(self) -> pd.DataFrame:
        """Score the posts and the examples that were not fitted on, as `CONFIDENCES`."""
        tables = []
        for task, classifier in self.classifiers.items():
            held_out = self.examples[(self.examples.task == task) & (self.examples.use != "fit")]
            ids = pd.concat([self.posts.post_id, held_out.text_id]).drop_duplicates()
            ids = ids[self._statuses(task, ids) == Status.OK]
            column = list(classifier.classes_).index(NEGATIVE if task == "sentiment" else YES)
            parts = (self._features(task, ids.iloc[rows]) for rows in _slices(len(ids)))
            scores = np.concatenate([classifier.predict_proba(part)[:, column] for part in parts])
            calibrates = ids.isin(held_out.text_id[held_out.use == "calibrate"])
            table = pd.DataFrame({"text_id": ids, "confidence": scores, "status": Status.OK})
            lost = self._is_unread(task, ids) & ~calibrates
            table.loc[lost, ["confidence", "status"]] = np.nan, Status.UNKNOWN_TOKENS
            tables.append(table.assign(task=task))
        return pd.concat(tables, ignore_index=True).assign(labeller=NAME)

    def raw_labels(self, window: int) -> pd.DataFrame:
        """Predict each post's sentiment, and take its most similar ancestor as its source.

        Of equally similar ones within the window, the nearest is taken. The rows are `RAW_LABELS`.
        """
        embedded = matrix(self.vectors[self.posts.post_id])
        ancestors = ancestor_rows(parent_rows(self.posts), window)
        cosines, sentiments = np.empty(ancestors.shape), np.full(len(embedded), None)
        for rows in _slices(len(embedded)):
            cosines[rows] = np.einsum("pw,paw->pa", embedded[rows], embedded[ancestors[rows]])
        ids = self.posts.post_id
        statuses, unread = self._statuses("sentiment", ids), self._is_unread("source", ids)
        read = np.flatnonzero((statuses == Status.OK) & ~self._is_unread("sentiment", ids))
        for rows in _slices(len(read)):
            features = self._features("sentiment", ids.iloc[read[rows]])
            sentiments[read[rows]] = self.classifiers["sentiment"].predict(features)
        cosines[ancestors == NO_POST] = -np.inf
        is_reply = ancestors[:, 0] != NO_POST
        return self.posts[["post_id"]].assign(
            labeller=NAME,
            sentiment=sentiments,
            source_hops=np.where(is_reply & ~unread, cosines.argmax(axis=1) + 1, np.nan),
            status=np.where(unread, Status.UNKNOWN_TOKENS, statuses),
            shuffled_hops=None,
            shuffled=False,  # a cosine knows no order, so that check could not fail
        )

    def _is_unread(self, task: str, ids: pd.Series) -> pd.Series:
        """Flag the texts that the encoder cannot read, unless a language model does the task."""
        return ids.isin(self.unread) & (task != "sentiment" or self.sentiments is None)

    def _statuses(self, task: str, ids: pd.Series) -> np.ndarray:
        """Return `ok` for each text that has the task's features, and else why it has none."""
        if task != "sentiment" or self.sentiments is None:
            return np.full(len(ids), Status.OK.value)
        return np.asarray(self.sentiments.status.reindex(ids).fillna(Status.NOT_ASKED), dtype=str)

    def _features(self, task: str, ids: pd.Series) -> np.ndarray:
        """Return a task's features. Derailment, a relation, also gets the cosine to the root."""
        if task == "sentiment" and self.sentiments is not None:
            negative = self.sentiments.confidence[ids].to_numpy(float)
            poles = np.column_stack([negative, 1 - negative])
            return np.asarray(np.log(poles.clip(min=LEAST_PROBABILITY)))
        own = matrix(self.vectors[ids])
        if task != "derailment":
            return own
        roots = matrix(self.vectors[self.roots[ids]])
        return np.column_stack([own, (own * roots).sum(axis=1)])


def _slices(length: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, length, ROWS_AT_ONCE))
