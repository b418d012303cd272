"""How good the model is as a labeller: its errors in each group, and beside several coders."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.questions.measure.model import Model
from undertone.questions.measure.people import People
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.agreement import advantages, krippendorff_alpha
from undertone.stats.estimate import UNKNOWN

MOST_GROUPS = 20  # of one variable
FEWEST_CODERS, FEWEST_SHARED = 3, 30  # items that a coder has labelled beside another

ERRORS = Table(
    "How often the model's label differs from people's, with a 95% interval, among all items and "
    "in each group of the formula. A rating differs if it is over a half away. `bias` is the "
    "model's mean less people's. Errors that differ between groups bias a comparison of them.",
    key=("label", "group"),
    columns={
        "label": TEXT,
        "group": TEXT,
        "n": INTEGER,
        "error_rate": ESTIMATE["value"],
        "ci_low": ESTIMATE["ci_low"],
        "ci_high": ESTIMATE["ci_high"],
        "bias": Nullable(NUMBER),
    },
)
CODERS = Table(
    "Each coder, on the `n` items that another labelled too. `alpha` is Krippendorff's agreement "
    "of all the coders. `value` is how much more often the model is nearer to the other coders "
    "than this one is, from -1 to 1. Its interval is widened for the number of coders.",
    key=("label", "coder"),
    columns={"label": TEXT, "coder": TEXT, "n": INTEGER, "alpha": Nullable(NUMBER), **ESTIMATE},
)


def labeller_errors(model: Model, people: People | None) -> pd.DataFrame:
    """Make the table `ERRORS`, in which an item counts for as many as it was drawn from."""
    if people is None:
        return pd.DataFrame(columns=list(ERRORS.columns))
    rows, (at, labels, weights) = [], people.sample
    for name, true in labels.items():
        gaps = model.said[name][at] - true
        for group, is_in in _groups(model, at):
            if (kept := is_in & ~np.isnan(gaps)).any():
                clusters = model.dependence.among(at[kept])
                wrong = clusters.mean(np.abs(gaps[kept]) > 0.5, weights=weights[kept])
                bias = np.average(gaps[kept], weights=weights[kept])
                rows.append(
                    (name, group, kept.sum(), *wrong, math.nan if model.classes(name) else bias)
                )
    return pd.DataFrame(rows, columns=list(ERRORS.columns))


def coders(model: Model, people: People | None) -> pd.DataFrame:
    """Make the table `CODERS`, which has no rows unless some item has several coders."""
    if people is None:
        return pd.DataFrame(columns=list(CODERS.columns))
    rows, weights = [], pd.Series(people.sample.weights, people.sample.positions)
    for name, labels in people.read.by_coder.items():
        labels = labels.reindex(weights.index).dropna(thresh=2).dropna(axis=1, how="all")
        alpha = krippendorff_alpha(
            labels, is_rating := model.is_rating(name), weights[labels.index]
        )
        wins = advantages(labels, pd.Series(model.said[name][labels.index]), is_rating)
        tests = int((wins.count() >= FEWEST_SHARED).sum())
        for coder, own in wins.items():
            found, at = UNKNOWN, (own := own.dropna()).index
            if len(own) >= FEWEST_SHARED:
                found = model.dependence.among(at).mean(own, (-1, 1), tests, weights[at].to_numpy())
            rows.append((name, coder, len(own), alpha, *found))
    return pd.DataFrame(rows, columns=list(CODERS.columns))


def _groups(model: Model, at: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    yield "all", np.ones(len(at), bool)
    for name in (name for name in model.formula.names if name not in model.labels):
        values = model.items.values[name].iloc[at]
        if values.dtype != "category" and values.nunique() > 5:
            is_high = (values > (middle := values.median())).to_numpy()
            yield from {f"{name} ≤ {middle:g}": ~is_high, f"{name} > {middle:g}": is_high}.items()
            continue
        for level in sorted(values.value_counts().index[:MOST_GROUPS]):
            shown = level if isinstance(level, str) else f"{level:g}"
            yield f"{name} = {shown}", (values == level).to_numpy()
