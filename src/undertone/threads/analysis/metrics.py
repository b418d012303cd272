"""Test scores, and paired differences between models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.stats.bootstrap import Bootstrap
from undertone.stats.classification import macro_f1
from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_seeds
from undertone.stats.shares import Resamples, interval
from undertone.threads.scheme import EVENT_OUT, SENTIMENTS, SHIFTS

# The answer's column, the label's, and the classes.
F1S = {
    "sentiment_f1": ("sentiment", "sentiment_label", SENTIMENTS),
    "shift_f1": ("shift", "shift_label", SHIFTS),
    "reference_sentiment_f1": ("sentiment", "sentiment_reference", SENTIMENTS),
}
MEANS = ("top1", "mrr", "reference_top1")
SOURCE_RULES = ("always_parent", "always_root", "random")
RUN = ["model", "setting", "seed"]


def is_prompted(models: pd.Series) -> pd.Series:
    """Return which `models` are prompted ones, whose names are <model>/<n>-shot/<context>."""
    return models.str.contains("/")


def subsets(scored: pd.DataFrame) -> dict[str, pd.Series]:
    """Flag the rows of each test subset.

    Args:
        scored: The rows of `SCORED_PREDICTIONS`.

    Returns:
        Flags by name: `all`, `prompted` and RumourEval's platforms. With one ancestor a source
        cannot be wrong, so each also has a `deep` version, of the replies with two or more.
    """
    test, asked = scored.part == "test", scored.post_id[is_prompted(scored.model)]
    whole = {
        "all": test & ~is_prompted(scored.model),
        "prompted": test & (scored.setting == EVENT_OUT) & scored.post_id.isin(asked),
        **{part: scored.part == part for part in scored.part.unique() if part != "test"},
    }
    deep = {
        f"{name}_deep".removeprefix("all_"): rows & (scored.depth >= 2)
        for name, rows in whole.items()
    }
    return whole | deep


def score_models(scored: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `METRICS`: each run's scores on each subset of `scored`."""
    table = []
    for subset, flags in subsets(scored).items():
        for run, rows in scored[flags].groupby(RUN, sort=False, dropna=False):
            for metric, (answer, label, classes) in F1S.items():
                if run[0] not in SOURCE_RULES and len(known := rows.dropna(subset=label)):
                    value = macro_f1(known[label], known[answer], classes)
                    table.append((*run, subset, metric, value, len(known)))
            table += [
                (*run, subset, m, rows[m].mean(), rows[m].count()) for m in MEANS if rows[m].count()
            ]
    return pd.DataFrame(table, columns=[*RUN, "subset", "metric", "value", "n"])


@dataclass(frozen=True)
class Score:
    """A model's score with its resamples. Subtracting two gives their paired difference.

    Attributes:
        draws: The mean over seeds: first as observed, and then in each resample of threads.
        seeds: The observed score of each seed.
    """

    draws: np.ndarray
    seeds: pd.Series

    def __sub__(self, other: "Score") -> "Score":
        """Pair the seeds. A side with one seed, or none, is paired with all of the other's."""
        first, second = (s.iloc[0] if len(s) == 1 else s for s in (self.seeds, other.seeds))
        return Score(self.draws - other.draws, pd.Series(first - second).dropna())

    @property
    def estimate(self) -> Estimate:
        """The score, with a 95% interval that allows for threads and seeds."""
        return widen_for_seeds(interval(self.draws), self.seeds)


class PairedScorer:
    """Scores models on the same resamples of threads, so that their differences are paired.

    Args:
        scored: The rows of `SCORED_PREDICTIONS` for one setting and subset.
        bootstrap: Resamples threads.
    """

    def __init__(self, scored: pd.DataFrame, bootstrap: Bootstrap) -> None:
        self.scored, self.resamples = scored, Resamples(scored.thread_id, bootstrap)

    def models(self, metric: str) -> list[str]:
        """Return the names of the models that `metric` applies to."""
        rows = self.scored
        able = ~rows.model.isin(SOURCE_RULES) if metric in F1S else rows[metric].notna()
        return list(rows.model[able].unique())

    def score(self, model: str, metric: str) -> Score:
        """Return the score of `model` on `metric`, which is a key of `F1S` or one of `MEANS`."""
        own, seeds = self.scored.model == model, self.scored.seed.fillna(-1)
        runs = {seed: self._draws(metric, own & (seeds == seed)) for seed in seeds[own].unique()}
        observed = pd.Series({seed: draws[0] for seed, draws in runs.items()})
        return Score(np.mean(list(runs.values()), axis=0), observed)

    def _draws(self, metric: str, among: pd.Series) -> np.ndarray:
        rows = self.scored
        if metric not in F1S:
            return self.resamples.mean(rows[metric], among & rows[metric].notna())
        answer, label, classes = F1S[metric]
        known, scores = among & rows[label].notna(), []
        for name in classes:
            is_label, is_answer = rows[label] == name, rows[answer] == name
            if (known & (is_label | is_answer)).any():
                both = self.resamples.mean(is_label & is_answer, known)
                either = self.resamples.mean(is_label.astype(int) + is_answer, known)
                scores.append(2 * both / np.where(either, either, np.nan))
        return np.asarray(np.mean(scores, axis=0)) if scores else self.resamples.mean(known, known)
