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
    """They are named <model>/<n>-shot/<context>."""
    return models.str.contains("/")


def subsets(graded: pd.DataFrame) -> dict[str, pd.Series]:
    """With one ancestor attribution cannot be wrong, so each subset has a deep twin."""
    test, asked = graded.part == "test", graded.post_id[is_prompted(graded.model)]
    whole = {
        "all": test & ~is_prompted(graded.model),
        "prompted": test & (graded.setting == EVENT_OUT) & graded.post_id.isin(asked),
        **{part: graded.part == part for part in graded.part.unique() if part != "test"},
    }
    deep = {
        f"{name}_deep".removeprefix("all_"): rows & (graded.depth >= 2)
        for name, rows in whole.items()
    }
    return whole | deep


def score_models(graded: pd.DataFrame) -> pd.DataFrame:
    table = []
    for subset, flags in subsets(graded).items():
        for run, rows in graded[flags].groupby(RUN, sort=False, dropna=False):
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
    """`draws` is the mean over seeds, observed and then in each resample of threads."""

    draws: np.ndarray
    seeds: pd.Series

    def __sub__(self, other: "Score") -> "Score":
        """A side with one seed, or none, is the same for all of the other's."""
        first, second = (s.iloc[0] if len(s) == 1 else s for s in (self.seeds, other.seeds))
        return Score(self.draws - other.draws, pd.Series(first - second).dropna())

    @property
    def estimate(self) -> Estimate:
        return widen_for_seeds(interval(self.draws), self.seeds)


class Scoreboard:
    """The graded rows of one setting and subset, in one set of resamples of threads."""

    def __init__(self, graded: pd.DataFrame, bootstrap: Bootstrap) -> None:
        self.graded, self.resamples = graded, Resamples(graded.thread_id, bootstrap)

    def models(self, metric: str) -> list[str]:
        rows = self.graded
        able = ~rows.model.isin(SOURCE_RULES) if metric in F1S else rows[metric].notna()
        return list(rows.model[able].unique())

    def score(self, model: str, metric: str) -> Score:
        own, seeds = self.graded.model == model, self.graded.seed.fillna(-1)
        runs = {seed: self._draws(metric, own & (seeds == seed)) for seed in seeds[own].unique()}
        observed = pd.Series({seed: draws[0] for seed, draws in runs.items()})
        return Score(np.mean(list(runs.values()), axis=0), observed)

    def _draws(self, metric: str, among: pd.Series) -> np.ndarray:
        rows = self.graded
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
