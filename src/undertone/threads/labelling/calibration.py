"""Each tag's calibration and threshold, from the validation event."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from undertone.stats.calibration import Platt, best_threshold, fit_platt
from undertone.status import Status
from undertone.threads.labelling.examples import YES
from undertone.threads.labelling.tables import CALIBRATION
from undertone.threads.scheme import NEGATIVE, TAGS

MIN_PER_CLASS = 5


def scored_examples(examples: pd.DataFrame, confidences: pd.DataFrame, use: str) -> pd.DataFrame:
    rows = examples[examples.use == use].merge(confidences, on=["task", "text_id"])
    return rows.assign(positive=rows.label.isin([YES, NEGATIVE])).dropna(subset="confidence")


def calibrate(examples: pd.DataFrame, confidences: pd.DataFrame, coverage: float) -> pd.DataFrame:
    """A threshold may flag `coverage` times as many examples as have the tag."""
    scored = scored_examples(examples, confidences, "calibrate")
    table = [
        {"labeller": name, "tag": tag}
        | _calibrate(scored[(scored.labeller == name) & (scored.task == tag)], coverage)
        for name in confidences.labeller.unique()
        for tag in TAGS
    ]
    return pd.DataFrame(table, columns=list(CALIBRATION.columns))


def with_probabilities(confidences: pd.DataFrame, calibration: pd.DataFrame) -> pd.DataFrame:
    """The rows of the calibrated tags, each with its `probability` and `threshold`."""
    fitted = calibration[calibration.status == Status.OK].rename(columns={"tag": "task"})
    rows = confidences.merge(fitted[["labeller", "task", "slope", "intercept", "threshold"]])
    platt = Platt(rows.slope.to_numpy(), rows.intercept.to_numpy())
    return rows.assign(probability=platt(rows.confidence.to_numpy(float)))


def score_checks(
    examples: pd.DataFrame, confidences: pd.DataFrame, calibration: pd.DataFrame
) -> pd.DataFrame:
    """Sentiment, and the tags that have labels. A calibration may reverse a useless confidence."""
    rows = scored_examples(examples, confidences, "check")
    tags, felt = with_probabilities(rows, calibration), rows[rows.task == "sentiment"]
    scored = [felt.assign(score=felt.confidence), tags.assign(score=tags.probability)]
    return pd.concat(scored, ignore_index=True)


def _calibrate(rows: pd.DataFrame, coverage: float) -> dict[str, Any]:
    confidence, positive = rows.confidence.to_numpy(float), rows.positive.to_numpy(bool)
    sizes = {
        "origin": ", ".join(rows.origin.unique()),
        "n": len(rows),
        "n_positive": positive.sum(),
    }
    if min(positive.sum(), (~positive).sum()) < MIN_PER_CLASS:
        return sizes | {"status": Status.TOO_FEW}
    if rows.confidence.nunique() < 2:
        return sizes | {"status": Status.CONSTANT}
    platt = fit_platt(confidence, positive)
    threshold, f1 = best_threshold(platt(confidence), positive, coverage * positive.mean())
    return sizes | asdict(platt) | {"threshold": threshold, "f1": f1, "status": Status.OK}
