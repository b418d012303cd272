"""The light labeller: a logistic regression for each task, on a text's words and its embedding.

It reads each post alone. A label that also read the parent would pass the parent's words on to
the reply's sentiment, where they would look like the effect of a move.

A tree model's input tags come from a labeller, and never from the layer. These tags learn no
sentiment, shift or source, and are cross-fitted, so no test label reaches an input. They do learn
the tags of other threads of the training events, some of which are tested in-domain.

The features were chosen on the layer's 707 replies of the validation event:

                                        AUC for negative  mean AUC of tags  CPU time for PHEME
    words and pairs of words            0.76              0.84              seconds
    MiniLM's embedding                  0.81              0.82              3 minutes
    both (`sample`)                     0.84              0.86              3 minutes
    and deberta-v3-base-nli (`laptop`)  0.87              0.86              9 minutes
"""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from undertone.annotation.definitions import YES
from undertone.errors import InputError
from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.papers.threads.context import labeller_texts, normalise
from undertone.papers.threads.scheme import NEGATIVE, SENTIMENTS
from undertone.schema import matrix
from undertone.status import Status

NAME = "light"
MIN_EXAMPLES_PER_CLASS = 5
LEAST_PROBABILITY = 1e-6  # a confidence of 0 or 1 has no log-odds
ROWS_AT_ONCE = 20_000  # a million embeddings are too large to copy whole
FOLDS, UNSEEN = 5, -1  # the second is the fold of a text whose thread teaches nothing
WORDS = r"\w+|[^\w\s]"  # a mark such as "?" counts as a word


class LightLabeller:
    """A labeller for a CPU, which fits its classifiers as it is made.

    They are cross-fitted: a post is labelled by ones that learnt from no post of its thread.

    Args:
        examples: The labelled examples. Those whose `use` is `fit` train it, and a task with too
            few of some class gets no classifier.
        posts: The posts to label, as whole threads.
        vectors: The embeddings of both, by text id.
        sentiments: The rows of `SENTIMENT_CONFIDENCES`, if a language model has read sentiment.
            Its confidence is then one more feature of that task.
        unread: The ids of the texts that the encoder cannot read, which get no label.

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
        self.texts = normalise(labeller_texts(posts, examples))
        fit, threads = examples[examples.use == "fit"], posts.set_index("post_id").thread_id
        teaching = pd.Index(np.unique(threads[threads.index.isin(fit.text_id)]))
        places = pd.Series(
            teaching.get_indexer(threads.reindex(self.texts.index)), self.texts.index
        )
        self.folds = (places % FOLDS).where(places >= 0, UNSEEN)
        self.words = TfidfVectorizer(
            token_pattern=WORDS, ngram_range=(1, 2), min_df=2, sublinear_tf=True
        ).fit(self.texts[fit.text_id.unique()])
        fitted = {task: self._fit(task, rows) for task, rows in fit.groupby("task")}
        self.classifiers = {task: by_fold for task, by_fold in fitted.items() if by_fold}
        if "sentiment" not in self.classifiers:
            raise InputError(
                f"The labeller needs {MIN_EXAMPLES_PER_CLASS} examples of each sentiment. "
                "Put TweetEval's whole sentiment/val files in the data folder."
            )

    def label(self, window: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the `CONFIDENCES` of the posts and the held-out examples, and the `RAW_LABELS`."""
        answers = pd.concat(self._answers(), ignore_index=True).assign(labeller=NAME)
        held_out = self.examples.loc[self.examples.use != "fit", ["task", "text_id"]]
        of_posts = answers.text_id.isin(self.posts.post_id)
        confidences = pd.concat([answers[of_posts], answers[~of_posts].merge(held_out)])
        read = answers[answers.task == "sentiment"].set_index("text_id")
        raw_labels = self.posts[["post_id"]].join(read[["labeller", "status"]], "post_id")
        return confidences.drop(columns="label"), raw_labels.assign(
            sentiment=self.posts.post_id.map(read.label),
            source_hops=nearest_by_another(self.posts, window),
            shuffled_hops=None,
            shuffled=False,  # a rule knows no order, so that check could not fail
        )

    def _fit(self, task: str, examples: pd.DataFrame) -> dict[int, LogisticRegression]:
        """Fit a task's classifier for each fold, or none if one of them lacks examples."""
        rows = examples[self._statuses(task, examples.text_id) == Status.OK]
        folds = self.folds[rows.text_id].to_numpy()
        kept = {fold: (folds != fold) | (fold == UNSEEN) for fold in self.folds.unique()}
        classes = len(SENTIMENTS) if task == "sentiment" else 2
        counts = (rows.label[flags].value_counts() for flags in kept.values())
        if any((count >= MIN_EXAMPLES_PER_CLASS).sum() < classes for count in counts):
            return {}
        features = self._of_task(task, self._features(rows.text_id), rows.text_id)
        return {
            fold: LogisticRegression(class_weight="balanced", max_iter=1000).fit(
                features[flags], rows.label[flags]
            )
            for fold, flags in kept.items()
        }

    def _answers(self) -> Iterator[pd.DataFrame]:
        """Yield each text's `label`, `confidence` and `status` in each task."""
        for fold, texts in self.texts.groupby(self.folds):
            for start in range(0, len(texts), ROWS_AT_ONCE):
                ids = texts.index[start : start + ROWS_AT_ONCE].to_series().reset_index(drop=True)
                features = self._features(ids)
                for task, by_fold in self.classifiers.items():
                    classes, statuses = by_fold[fold].classes_, self._statuses(task, ids)
                    chances = by_fold[fold].predict_proba(self._of_task(task, features, ids))
                    column = list(classes).index(NEGATIVE if task == "sentiment" else YES)
                    found = {"label": classes[chances.argmax(1)], "confidence": chances[:, column]}
                    known = pd.DataFrame(found).where(statuses == Status.OK, axis=0)
                    yield known.assign(text_id=ids, task=task, status=statuses)

    def _statuses(self, task: str, ids: pd.Series) -> pd.Series:
        """Return `ok` for each text that has the task's features, and else why it has none."""
        statuses = pd.Series(Status.OK.value, ids.index)
        if task == "sentiment" and self.sentiments is not None:
            statuses = ids.map(self.sentiments.status).fillna(Status.NOT_ASKED.value)
        return statuses.mask(ids.isin(self.unread), Status.UNKNOWN_TOKENS.value)

    def _features(self, ids: pd.Series) -> Any:
        parts = matrix(self.vectors[ids]), self.words.transform(self.texts[ids])
        return sparse.hstack(parts, "csr")

    def _of_task(self, task: str, features: Any, ids: pd.Series) -> Any:
        if task != "sentiment" or self.sentiments is None:
            return features
        negative = ids.map(self.sentiments.confidence).fillna(0.5).to_numpy(float)  # masked later
        odds = logit(negative.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
        return sparse.hstack([features, odds[:, None]], "csr")


def nearest_by_another(posts: pd.DataFrame, window: int) -> np.ndarray:
    """Take as each reply's source the nearest ancestor that its own author did not write.

    It gives the hops, which are 1 if the window holds no such post, and NaN at a root.
    """
    ancestors = ancestor_rows(parent_rows(posts), window)
    authors = pd.factorize(posts.author_id.fillna(posts.post_id))[0]
    by_another = (ancestors != NO_POST) & (authors[ancestors] != authors[:, None])
    return np.where(ancestors[:, 0] != NO_POST, by_another.argmax(axis=1) + 1, np.nan)
