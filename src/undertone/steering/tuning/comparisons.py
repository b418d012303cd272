"""Compares the chosen vector with its baselines, prompt by prompt."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.stats.bootstrap import Bootstrap
from undertone.stats.crossed import crossed_mean
from undertone.stats.repeats import widen_for_refits
from undertone.steering.tuning.tables import COMPARISONS, SCORES, Condition

PROBABILITY = "probability"  # of an A/B question's matching answer, which is compared like a score
CONTRASTS = [
    (Condition.VECTOR, Condition.UNSTEERED),
    (Condition.RANDOM, Condition.UNSTEERED),
    (Condition.PROMPT, Condition.UNSTEERED),
    (Condition.BOTH, Condition.UNSTEERED),
    (Condition.VECTOR, Condition.RANDOM),
    (Condition.VECTOR, Condition.PROMPT),
    (Condition.BOTH, Condition.PROMPT),
]


def credited(scored: pd.DataFrame) -> pd.DataFrame:
    """Let no degenerate reply gain in the concept, as "kind kind kind" would with most judges.

    Args:
        scored: The rows of `SCORED`.

    Returns:
        The same rows. A degenerate reply's `concept` is at most its prompt's unsteered one, and an
        empty reply's is that one.
    """
    unsteered = scored[scored.condition == Condition.UNSTEERED].set_index("prompt_id").concept
    most = scored.prompt_id.map(unsteered)
    is_capped = scored.degenerate & ((scored.concept > most) | (scored.text == ""))
    return scored.assign(concept=scored.concept.mask(is_capped, most))


def by_question(choices: pd.DataFrame) -> pd.DataFrame:
    """Return the rows `choices` of `CHOICES` with each question's number as its `prompt_id`."""
    return choices.rename(columns={"pair": "prompt_id"})


def change(rows: pd.DataFrame, score: str, condition: Condition, baseline: Condition) -> pd.Series:
    """Subtract each prompt's score under a baseline from its score under a condition.

    Args:
        rows: The rows of `SCORED`, or those that `by_question` gives.
        score: The column to compare.
        condition: The condition.
        baseline: The baseline. One of the two has a single row for each prompt.

    Returns:
        The differences, by `prompt_id`. They are in the order of the rows of whichever has several.
    """
    own, other = (
        rows[rows.condition == c].set_index("prompt_id")[score] for c in (condition, baseline)
    )
    if baseline == Condition.RANDOM:
        return own.reindex(other.index) - other
    return own - other.reindex(own.index)


def compare(scored: pd.DataFrame, choices: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Estimate every comparison of the test.

    An interval covers the draw of the prompts. Where random directions take part it covers their
    draw too, and where the vector does, the draw of its training texts.

    Args:
        scored: The test's rows of `SCORED`.
        choices: Its rows of `CHOICES`, of which there may be none.
        bootstrap: Resamples the prompts.

    Returns:
        The rows of `COMPARISONS`.
    """
    sources = dict.fromkeys(SCORES, credited(scored))
    if len(choices):
        sources[PROBABILITY] = by_question(choices)
    found = [row for score, rows in sources.items() for row in _contrasts(rows, score, bootstrap)]
    return pd.DataFrame(found, columns=list(COMPARISONS.columns))


def _contrasts(
    rows: pd.DataFrame, score: str, bootstrap: Bootstrap
) -> Iterator[tuple[object, ...]]:
    refits = rows[rows.condition == Condition.REFIT]
    by_refit = refits.pivot(index="prompt_id", columns="draw", values=score)
    for condition, baseline in CONTRASTS:
        gaps = change(rows, score, condition, baseline)
        known = gaps[is_known := gaps.notna().to_numpy()]
        if Condition.RANDOM in (condition, baseline):
            draws = rows.draw[rows.condition == Condition.RANDOM].to_numpy(str)
            estimate = crossed_mean(known, known.index, draws[is_known])
        else:
            estimate = bootstrap.mean(known)
        if condition in (Condition.VECTOR, Condition.BOTH):
            estimate = widen_for_refits(estimate, by_refit)
        n, lower = known.index.nunique(), (known < 0).mean() if len(known) else np.nan
        missing = rows.prompt_id.nunique() - n
        yield score, condition.value, baseline.value, *estimate, n, missing, lower
