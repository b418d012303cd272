"""Compares the chosen vector with its baselines, prompt by prompt."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from undertone.questions.concept.scores import SCORES
from undertone.questions.concept.settings import Condition
from undertone.questions.concept.trimming import BASELINES
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.clustered import crossed_mean
from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_refits

PROBABILITY = "probability"  # of an A/B question's matching answer, which is compared like a score
FIRST_OPTION = "first option"  # the probability of the answer that comes first in the alphabet
# Each main score's form without what could sway it, which a yes needs as well.
CONTROLLED = {"concept": "trimmed concept", PROBABILITY: "adjusted probability"}
SUREST = 1e-6  # a probability is kept this far from 0 and 1, to have log-odds
CONTRASTS = [
    (Condition.VECTOR, Condition.UNSTEERED),
    (Condition.RANDOM, Condition.UNSTEERED),
    (Condition.PROMPT, Condition.UNSTEERED),
    (Condition.BOTH, Condition.UNSTEERED),
    (Condition.UNTRAINED, Condition.UNSTEERED),
    (Condition.VECTOR, Condition.UNTRAINED),
    (Condition.VECTOR, Condition.RANDOM),
    (Condition.VECTOR, Condition.PROMPT),
    (Condition.BOTH, Condition.PROMPT),
]
Row = tuple[object, ...]  # of `COMPARISONS`

COMPARISONS = Table(
    "The mean change of each score from a baseline to a condition, on the test prompts or the "
    "held-out A/B questions. `baseline_mean` is where it starts, `share_lower` is the share of "
    "them on which the score fell, and `missing` counts those that lack a score.",
    key=("score", "condition", "baseline"),
    columns={
        "score": TEXT,
        "condition": TEXT,
        "baseline": TEXT,
        **ESTIMATE,
        "n": INTEGER,
        "missing": INTEGER,
        "share_lower": Nullable(NUMBER),
        "baseline_mean": Nullable(NUMBER),
    },
)


def credited(scored: pd.DataFrame) -> pd.DataFrame:
    """Let no degenerate reply gain in the concept, as "kind kind kind" would with most judges.

    Its `concept` is at most its prompt's unsteered one, and is that one if the judge could not read
    it. Left out, it would flatter the vector.
    """
    unsteered = scored[scored.condition == Condition.UNSTEERED].set_index("prompt_id").concept
    most = scored.prompt_id.map(unsteered)
    is_capped = scored.degenerate & ~(scored.concept <= most) & scored.text.notna()
    return scored.assign(concept=scored.concept.mask(is_capped, most))


def by_question(choices: pd.DataFrame) -> pd.DataFrame:
    """Give each A/B question's number as its `prompt_id`, so that it is compared as a prompt is."""
    return choices.rename(columns={"pair": "prompt_id"})


def change(rows: pd.DataFrame, score: str, condition: str, baseline: str) -> pd.Series:
    """Subtract each prompt's score under a baseline from its score under a condition.

    One of the two has a single row for each prompt. The differences are indexed by `prompt_id`, in
    the order of the rows of whichever has several.
    """
    own, other = (
        rows[rows.condition == c].set_index("prompt_id")[score] for c in (condition, baseline)
    )
    if baseline == Condition.RANDOM:
        return own.reindex(other.index) - other
    return own - other.reindex(own.index)


def compare(
    scored: pd.DataFrame, trimmed: pd.DataFrame, choices: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Estimate every comparison of the test.

    An interval covers the draw of the prompts. Where random directions take part it covers their
    draw too, and where the vector does, the draw of its training texts.
    """
    scored = credited(scored)
    found = [row for score in SCORES for row in _contrasts(scored, score.name, bootstrap)]
    found += _trimmed_contrasts(scored, trimmed, bootstrap)
    if len(choices):
        rows = by_question(choices)
        rows[FIRST_OPTION] = rows.probability.where(rows.is_first, 1 - rows.probability)
        for score in (PROBABILITY, FIRST_OPTION):
            found += _contrasts(rows, score, bootstrap)
        found += _adjusted_contrasts(rows, bootstrap)
    return pd.DataFrame(found, columns=list(COMPARISONS.columns))


def _contrasts(rows: pd.DataFrame, score: str, bootstrap: Bootstrap) -> Iterator[Row]:
    by_refit = _by_refit(rows, score)
    is_tested = (rows.condition == Condition.UNTRAINED).any()
    for condition, baseline in (c for c in CONTRASTS if is_tested or Condition.UNTRAINED not in c):
        gaps = change(rows, score, condition, baseline)
        is_random = Condition.RANDOM in (condition, baseline)
        draws = rows.draw[rows.condition == Condition.RANDOM] if is_random else None
        estimate = _with_refits(_mean(gaps, draws, bootstrap), by_refit, condition)
        start = rows[score][rows.condition == baseline]
        yield score, condition.value, baseline.value, *estimate, *_counts(rows, gaps, start)


def _trimmed_contrasts(
    scored: pd.DataFrame, trimmed: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[Row]:
    by_refit = _by_refit(scored, "concept")
    for condition, baselines in BASELINES.items():
        for baseline in baselines:
            pairs = trimmed[(trimmed.condition == condition) & (trimmed.baseline == baseline)]
            pairs = pairs.set_index("prompt_id")
            gaps = (pairs.concept - pairs.baseline_concept).mask(pairs.text == "", 0)
            gaps = gaps.mask(pairs.degenerate & ~(gaps <= 0), 0)
            draws = pairs.draw if baseline == Condition.RANDOM else None
            estimate = _with_refits(_mean(gaps, draws, bootstrap), by_refit, condition)
            counts = _counts(scored, gaps, pairs.baseline_concept)
            yield CONTROLLED["concept"], condition.value, baseline.value, *estimate, *counts


def _adjusted_contrasts(rows: pd.DataFrame, bootstrap: Bootstrap) -> Iterator[Row]:
    wide = rows[~rows.condition.isin([Condition.RANDOM, Condition.REFIT])]
    wide = wide.pivot(index=["prompt_id", "is_first"], columns="condition", values=PROBABILITY)
    for condition, baseline in [CONTRASTS[0], CONTRASTS[-1]]:
        both = wide[[condition, baseline]].dropna().reset_index("is_first")
        odds = (logit(both[each].clip(SUREST, 1 - SUREST)) for each in (condition, baseline))
        estimate = bootstrap.statistic(adjusted_gain, *odds, both.is_first.astype(bool))
        estimate = _with_refits(estimate, _by_refit(rows, PROBABILITY), condition)
        counts = _counts(rows, both[condition] - both[baseline], both[baseline])
        yield CONTROLLED[PROBABILITY], condition.value, baseline.value, *estimate, *counts


def adjusted_gain(after: np.ndarray, before: np.ndarray, is_first: np.ndarray) -> float:
    """Measure the push towards the matching answer, apart from any towards a letter or a guess.

    A model that mostly gives the other answer seems to gain from a vector that makes it guess, or
    always give one letter. So the change is regressed on the letter and on the log-odds before.

    Args:
        after: The log-odds of each question's matching answer, with the vector.
        before: The same without it.
        is_first: Whether that answer is the first option.

    Returns:
        The mean change in probability that the regression's intercept would make by itself.
    """
    design = np.column_stack([np.ones(len(before)), np.where(is_first, 1, -1), before])
    forgotten = np.clip(np.linalg.lstsq(design, after - before)[0][2], -1, 0)
    push = np.linalg.lstsq(design[:, :2], after - before - forgotten * before)[0][0]
    return float(np.mean(expit(before + push) - expit(before)))


def _mean(gaps: pd.Series, draws: pd.Series | None, bootstrap: Bootstrap) -> Estimate:
    """Estimate the mean over the prompts, and over the random directions `draws` if given."""
    known = gaps[is_known := gaps.notna().to_numpy()]
    if draws is None:
        return bootstrap.mean(known)
    return crossed_mean(known, known.index, draws.to_numpy(str)[is_known])


def _by_refit(rows: pd.DataFrame, score: str) -> pd.DataFrame:
    refits = rows[rows.condition == Condition.REFIT]
    return refits.pivot(index="prompt_id", columns="draw", values=score)


def _with_refits(estimate: Estimate, by_refit: pd.DataFrame, condition: Condition) -> Estimate:
    has_vector = condition in (Condition.VECTOR, Condition.BOTH)
    return widen_for_refits(estimate, by_refit) if has_vector else estimate


def _counts(rows: pd.DataFrame, gaps: pd.Series, start: pd.Series) -> Row:
    """Give the columns of `COMPARISONS` that follow the estimate."""
    known = gaps.dropna()
    n, lower = known.index.nunique(), (known < 0).mean() if len(known) else np.nan
    return n, rows.prompt_id.nunique() - n, lower, start.mean()
