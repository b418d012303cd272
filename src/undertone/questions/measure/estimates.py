"""Estimates a formula's terms by the model's labels, corrected, and by people's labels alone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.questions.measure.model import INTERCEPT, Model
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.regression import Fit, Guess, corrected_regression, plain_regression

MODEL_LABELS, CORRECTED, HUMAN_ONLY = "model_labels", "corrected", "human_only"

ESTIMATES = Table(
    "Each term of the formula, with its 95% interval, from `n` labelled items. `corrected` is the "
    "one to report. `model_labels` takes the model's labels as true, and `human_only` uses "
    "people's alone. `labels_saved` is how many more of those it would need to be as narrow, and "
    "`reducible` is the share of a variance that is due to the labels which people did not give.",
    key=("term", "estimator"),
    columns={
        "term": TEXT,
        "estimator": TEXT,
        **ESTIMATE,
        "n": INTEGER,
        "labels_saved": Nullable(INTEGER),
        "reducible": Nullable(NUMBER),
    },
)


class Sample(NamedTuple):
    """The `positions` of the items that people labelled, their `labels`, and their `weights`.

    A weight is the number of items that one stands for.
    """

    positions: np.ndarray
    labels: Mapping[str, np.ndarray]
    weights: np.ndarray


def estimates(model: Model, sample: Sample | None) -> pd.DataFrame:
    """Make the table `ESTIMATES`. Without a sample it has only the model's rows."""
    said = slice(None) if model.has_said.all() else np.flatnonzero(model.has_said)
    given = model.dependence.among(model.has_said), model.logistic
    naive = [plain_regression(rows.at(said), *given) for rows in model.as_said]
    parts = [_rows(model, MODEL_LABELS, naive, model.has_said.sum())]
    if sample is not None:
        ours, alone = (
            _rows(model, name, list(fits(model, sample, name)), len(sample.positions))
            for name in (CORRECTED, HUMAN_ONLY)
        )
        ratio = np.square((alone.ci_high - alone.ci_low) / (ours.ci_high - ours.ci_low))
        saved = (ours.n * (ratio - 1)).round()
        parts += [ours.assign(labels_saved=saved.clip(upper=len(model.has_said) - ours.n)), alone]
    table = pd.concat(parts).sort_index(kind="stable").reindex(columns=list(ESTIMATES.columns))
    return table.astype({"labels_saved": "Int64"}).reset_index(drop=True)


def fits(model: Model, sample: Sample, estimator: str) -> Iterator[Fit]:
    """Fit the regression of each outcome, by `CORRECTED` or `HUMAN_ONLY`."""
    at, labels = sample.positions, sample.labels
    true = model.rows_with(labels, sample.weights, at)
    ends = {
        name: [true.min(), true.max()]
        if model.is_rating(name) and np.ptp(true)
        else model.levels(name)
        for name, true in labels.items()
    }
    guesses: Sequence[Guess | None] = [None] * len(true)
    if estimator == CORRECTED:
        guesses = model.guesses({n: model.predicted(n, values, at) for n, values in labels.items()})
    for rows, guess, extremes in zip(
        true, guesses, model.guesses(model.evenly(ends), at), strict=True
    ):
        yield corrected_regression(rows, at, guess, extremes, model.dependence, model.logistic)


def labels_needed(rows: pd.DataFrame, items: int, width: float) -> int:
    """Estimate how many more labels would bring some `CORRECTED` rows' intervals to a width."""
    if not (isinstance(width, int | float) and width > 0):
        raise InputError(f"`width` is {width!r}. Give the wanted interval's whole width, above 0.")
    if rows.empty or rows.ci_low.isna().any():
        raise InputError(
            "The labels so far give no interval to narrow. Have about 100 more labelled."
        )
    now, n = rows.ci_high - rows.ci_low, int(rows.n.iloc[0])
    if width >= now.max():
        return 0
    if width <= (least := (now * np.sqrt(1 - rows.reducible)).max()):
        raise InputError(
            f"If people labelled all {items:,} items, an interval would still be {least:.2g} wide. "
            "Ask for a wider one, or add items."
        )
    kept = (np.square(width / now) - (1 - rows.reducible)) / rows.reducible
    return int(np.ceil(1 / (1 / items + kept.min() * (1 / n - 1 / items)))) - n


def is_share(model: Model) -> bool:
    """Say whether each estimate is a share of the items."""
    is_mean = model.columns == [INTERCEPT] and not model.logistic
    return is_mean and not any(map(model.is_rating, model.labels))


def _rows(model: Model, estimator: str, found: list[Fit], n: int) -> pd.DataFrame:
    rows = pd.DataFrame([estimate for fit in found for estimate in fit.estimates])
    rows = rows.clip(0, 1) if is_share(model) else rows
    reducible = np.hstack([fit.reducible for fit in found]) if estimator != MODEL_LABELS else np.nan
    return rows.assign(term=model.terms, estimator=estimator, n=n, reducible=reducible)
