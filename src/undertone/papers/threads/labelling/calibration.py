"""Each tag's calibration and threshold, fitted on the validation event."""

import pandas as pd

from undertone.annotation.calibration import apply_calibration, fit_calibration
from undertone.annotation.definitions import YES
from undertone.papers.threads.labelling.tables import CALIBRATION
from undertone.papers.threads.scheme import NEGATIVE, TAGS


def calibrate(examples: pd.DataFrame, confidences: pd.DataFrame, coverage: float) -> pd.DataFrame:
    """Calibrate each labeller's confidence in each tag.

    Args:
        examples: The labelled examples. Those whose `use` is `calibrate` count.
        confidences: The labellers' confidences.
        coverage: A threshold may flag this many times as many examples as have the tag.

    Returns:
        The rows of `CALIBRATION`.
    """
    scored = _scored_examples(examples, confidences, "calibrate")
    table = []
    for name in confidences.labeller.unique():
        for tag in TAGS:
            rows = scored[(scored.labeller == name) & (scored.task == tag)]
            fit = fit_calibration(rows.confidence, rows.positive, coverage=coverage)
            origin = ", ".join(rows.origin.unique())
            table.append({"labeller": name, "tag": tag, "origin": origin} | fit._asdict())
    return pd.DataFrame(table, columns=list(CALIBRATION.columns))


def with_probabilities(confidences: pd.DataFrame, calibration: pd.DataFrame) -> pd.DataFrame:
    """Apply each tag's calibration.

    Args:
        confidences: The labellers' confidences.
        calibration: What `calibrate` gave.

    Returns:
        The rows of the tags that could be calibrated, each with its `probability` and `threshold`.
    """
    by_task = calibration.rename(columns={"tag": "task"})
    return apply_calibration(confidences, by_task, on=["labeller", "task"])


def score_checks(
    examples: pd.DataFrame, confidences: pd.DataFrame, calibration: pd.DataFrame
) -> pd.DataFrame:
    """Score the examples that are held out to check the labellers.

    Args:
        examples: The labelled examples. Those whose `use` is `check` count.
        confidences: The labellers' confidences.
        calibration: What `calibrate` gave.

    Returns:
        The rows of `CHECKS`, for sentiment and the calibrated tags. A tag is `inverted` if its
        calibration has a slope that is not positive, so that it runs against the confidence.
    """
    rows = _scored_examples(examples, confidences, "check")
    tags, sentiment = with_probabilities(rows, calibration), rows[rows.task == "sentiment"]
    scored = [sentiment.assign(inverted=False), tags.assign(inverted=tags.slope <= 0)]
    checks = pd.concat(scored, ignore_index=True)
    return checks.assign(score=checks.probability.where(checks.slope > 0, checks.confidence))


def _scored_examples(examples: pd.DataFrame, confidences: pd.DataFrame, use: str) -> pd.DataFrame:
    rows = examples[examples.use == use].merge(confidences, on=["task", "text_id"])
    return rows.assign(positive=rows.label.isin([YES, NEGATIVE])).dropna(subset="confidence")
