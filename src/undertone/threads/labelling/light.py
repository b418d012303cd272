"""The light labeller: a logistic regression on sentence embeddings for each task."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from undertone.annotation.codebook import YES
from undertone.errors import InputError
from undertone.schema import matrix
from undertone.status import Status
from undertone.threads.scheme import NEGATIVE, SENTIMENTS
from undertone.threads.trees import NO_POST, ancestor_rows, parent_rows

NAME = "light"
MIN_EXAMPLES_PER_CLASS = 5
ROWS_AT_ONCE = 20_000  # a million embeddings are too large to copy whole


class LightLabeller:
    """A labeller for a CPU, which fits a classifier for each task as it is made.

    Args:
        examples: The labelled examples. Those whose `use` is `fit` train it, and a task with too
            few of some class gets no classifier.
        posts: The posts to label, as whole threads.
        vectors: The embeddings of both, by text id.

    Raises:
        InputError: If sentiment has too few examples.
    """

    def __init__(self, examples: pd.DataFrame, posts: pd.DataFrame, vectors: pd.Series) -> None:
        self.examples, self.posts, self.vectors = examples, posts, vectors
        self.roots = posts.set_index("post_id").thread_id
        self.classifiers = {}
        for task, rows in examples[examples.use == "fit"].dropna(subset="label").groupby("task"):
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
        """Return the rows of `CONFIDENCES`, for the posts and for the examples not fitted on."""
        tables = []
        for task, classifier in self.classifiers.items():
            held_out = self.examples[(self.examples.task == task) & (self.examples.use != "fit")]
            ids = pd.concat([self.posts.post_id, held_out.text_id]).drop_duplicates()
            column = list(classifier.classes_).index(NEGATIVE if task == "sentiment" else YES)
            parts = (self._features(task, ids.iloc[rows]) for rows in _slices(len(ids)))
            scores = np.concatenate([classifier.predict_proba(part)[:, column] for part in parts])
            tables.append(pd.DataFrame({"task": task, "text_id": ids, "confidence": scores}))
        return pd.concat(tables, ignore_index=True).assign(labeller=NAME, status=Status.OK)

    def raw_labels(self, window: int) -> pd.DataFrame:
        """Predict each post's sentiment, and take its most similar ancestor as its source.

        Args:
            window: How many ancestors can be the source. On a tie the nearest is taken.

        Returns:
            The rows of `RAW_LABELS`.
        """
        embedded = matrix(self.vectors[self.posts.post_id])
        ancestors = ancestor_rows(parent_rows(self.posts), window)
        cosines, sentiments = np.empty(ancestors.shape), np.empty(len(embedded), dtype=object)
        for rows in _slices(len(embedded)):
            cosines[rows] = np.einsum("pw,paw->pa", embedded[rows], embedded[ancestors[rows]])
            sentiments[rows] = self.classifiers["sentiment"].predict(embedded[rows])
        cosines[ancestors == NO_POST] = -np.inf
        is_reply = ancestors[:, 0] != NO_POST
        return self.posts[["post_id"]].assign(
            labeller=NAME,
            sentiment=sentiments,
            source_hops=np.where(is_reply, cosines.argmax(axis=1) + 1, np.nan),
            status=Status.OK,
            shuffled_hops=None,
            shuffled=False,  # a cosine knows no order, so that check could not fail
        )

    def _features(self, task: str, ids: pd.Series) -> np.ndarray:
        """Return the embeddings. Derailment is a relation, and also gets the cosine to the root."""
        own = matrix(self.vectors[ids])
        if task != "derailment":
            return own
        roots = matrix(self.vectors[self.roots[ids]])
        return np.column_stack([own, (own * roots).sum(axis=1)])


def _slices(length: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, length, ROWS_AT_ONCE))
