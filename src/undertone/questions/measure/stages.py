"""The stages from a table to its corrected estimates, which `measure` and the command both call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.values import CONFIDENCE
from undertone.inputs.variables import Items, read_items
from undertone.questions.measure.answers import questions
from undertone.questions.measure.estimates import estimates
from undertone.questions.measure.formula import Formula
from undertone.questions.measure.labeller import coders, labeller_errors
from undertone.questions.measure.model import Model
from undertone.questions.measure.people import People, read_people
from undertone.questions.measure.result import Measurement
from undertone.report.answers import answers_table
from undertone.wording import listed

Family = Literal["linear", "logistic"]
CITED = "(Egami et al., 2023)"
COMPONENTS = 32  # of an embedding. A few hundred labels cannot fit more


def prepare(
    given: OwnFile | pd.DataFrame,
    formula: str,
    family: Family = "linear",
    labels: Sequence[str] | None = None,
    terms: Sequence[str] = (),
    cluster: str | None = None,
    annotated: Mapping[str, pd.Series] | None = None,
) -> Model:
    """Read the table for a formula, and add any `annotated` columns, as from `annotate`."""
    parsed, annotated = Formula.of(formula), annotated or {}
    labels, terms = ([one] if isinstance(one, str) else one or [] for one in (labels, terms))
    if family not in ("linear", "logistic"):
        raise InputError(f"`family` is {family!r}. Give 'linear' or 'logistic'.")
    if stray := set(labels) - set(parsed.names):
        raise InputError(
            f"The formula '{formula}' does not use the label '{min(stray)}'. Name one of "
            f"{listed(parsed.names)}."
        )
    in_table = [name for name in parsed.names if name not in annotated]
    items = read_items(given, in_table, parsed.categories, cluster, needs_text=bool(annotated))
    added = {n: annotated[n] for n in parsed.names if n in annotated}
    sure = {n: annotated[n + CONFIDENCE] for n in added if annotated[n + CONFIDENCE].notna().any()}
    items = replace(
        items, values=items.values.assign(**added), confidence=items.confidence.assign(**sure)
    )
    if not (labels := [n for n in parsed.names if n in {*labels, *items.confidence}]):
        labels = parsed.outcome
        if parsed.predictors:
            items.source.note(
                f"No column has a confidence, so '{labels[0]}' is taken to be the model's label. "
                "To name the label, use --label, or `labels` in Python."
            )
    return Model(_complete(items, labels), parsed, labels, family == "logistic", terms)


def conclude(
    model: Model,
    human_labels: OwnFile | pd.DataFrame | None,
    embed: Callable[[pd.DataFrame], np.ndarray | None],
) -> Measurement:
    """Estimate and answer. `embed` is given `item_id` and `text`, if that can help."""
    people = None if human_labels is None else read_people(human_labels, model)
    if people:
        model = model.with_classes(people.classes)
        if model.items.texts is not None and (vectors := embed(model.items.shown)) is not None:
            model = replace(model, embedding=components(vectors))
    found, agreement = estimates(model, people and people.sample), coders(model, people)
    answers = answers_table("measure", questions(model, people, found, agreement))
    errors = labeller_errors(model, people)
    return Measurement(
        found, answers, errors, agreement, _methods(model, people), len(model.has_said)
    )


def _complete(items: Items, labels: Sequence[str]) -> Items:
    """An item that only lacks the model's label stays, as people's labels speak for it too."""
    for name, lacking in items.values.isna().sum().items():
        if lacking == len(items.values):
            raise InputError(f"{items.source.locate()} has no value of '{name}'. Fill that column.")
        if lacking:
            fate = (
                "Only the model's own estimate leaves them out"
                if name in labels
                else "They are left out"
            )
            items.source.note(
                f"Rows without '{name}': {lacking:,} of {len(items.values):,}. {fate}."
            )
    kept = items.values.drop(columns=labels).notna().all(axis=1).to_numpy()
    if not kept.any():
        raise InputError(
            f"{items.source.locate()} has no row with all the formula's columns. Leave one out."
        )
    items = items if kept.all() else items.where(kept)
    unused = items.values.drop(columns=labels).select_dtypes("category")
    used = {name: values.cat.remove_unused_categories() for name, values in unused.items()}
    return replace(items, values=items.values.assign(**used))


def components(vectors: np.ndarray) -> np.ndarray:
    """Reduce embeddings to their first principal components."""
    centred = vectors - vectors.mean(axis=0)
    return np.asarray(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -COMPONENTS:])


def _methods(model: Model, people: People | None) -> str:
    kind = "logistic" if model.logistic else "linear"
    robust = "robust" if model.items.clusters is None else "cluster-robust"
    fitted = (
        f"We fitted the {kind} model '{model.formula.text}' to {len(model.has_said):,} items, in "
        f"which a model had labelled {listed(model.labels)}."
    )
    if people is None:
        return f"{fitted} No person checked those labels, so the estimates may be biased."
    is_simple = np.ptp(people.sample.weights) < 1e-9
    used = [
        "the model's output",
        "the other variables",
        *["text embeddings"] * (model.embedding is not None),
    ]
    return (
        f"{fitted} People labelled {len(people.sample.positions):,} of the items, which were drawn "
        f"at random with {'equal' if is_simple else 'known, unequal'} probabilities. We predicted "
        f"their labels from {listed(used)} by a leave-one-out ridge regression, and corrected the "
        "estimating equations by the inverse-probability-weighted errors of those predictions, as "
        f"in design-based supervised learning {CITED}. Intervals are {robust} 95% intervals."
    )
