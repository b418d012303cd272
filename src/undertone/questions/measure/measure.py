"""From a model's labels to a sheet for people, and from both to a corrected estimate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.sheets import MAX_ROWS
from undertone.errors import InputError
from undertone.models.load import load_encoder
from undertone.questions.measure.people import read_labels
from undertone.questions.measure.result import Measurement
from undertone.questions.measure.sheet import draw_sheet
from undertone.questions.measure.stages import Family, conclude, prepare


def measure(
    table: pd.DataFrame,
    formula: str,
    *,
    human_labels: pd.DataFrame | None = None,
    cluster: str | None = None,
    family: Family = "linear",
    labels: Sequence[str] | None = None,
    terms: Sequence[str] = (),
    encoder: Any = "minilm",
) -> Measurement:
    """Estimate a share or a regression from a model's labels, corrected by a few people's.

    A model's errors bias an estimate, and can reverse its sign. People's labels of a random sample
    remove that bias, however poor the model is, and the model narrows the interval as far as it is
    good. docs/measure.md goes through an example.

    Args:
        table: A row for each item, with `item_id`, the formula's columns, and if you have them
            `text` and `<label>_confidence`, as from `annotate`. A label is yes or no, one of
            several classes, or a rating. Other complete columns help to predict people's labels.
        formula: As in statsmodels. "polite ~ 1" is a share, "polite ~ hedge" a difference between
            groups, and "score ~ polite + log(length)" has the label as a predictor.
        human_labels: A filled `labelling_sheet`, or several under each other. A frame of only
            `item_id` and the label is taken to be a simple random sample. Several coders may have a
            row or a column each. Without it, every answer is "cannot tell".
        cluster: A column, such as the author, within whose values items may be alike.
        family: "linear", or "logistic" for coefficients in log-odds.
        labels: The columns that a model labelled. By default they are those with a confidence, or
            else the outcome.
        terms: The terms to answer for. The default is all but the intercept.
        encoder: The sentence encoder whose embeddings of `text` help to predict people's labels.
            None saves its time, which is about a minute for 10,000 short texts on a laptop.

    Returns:
        The estimates three ways, the answers, and the labeller's errors.

    Raises:
        InputError: A table or the formula cannot be read, they do not fit each other, or people's
            labels are too few or on no random sample.

    Example:
        >>> table = pd.read_csv("examples/requests.csv")
        >>> table["polite"] = table.text.str.contains("(?i)please|could")  # a crude labeller
        >>> people = pd.read_csv("examples/requests_truth.csv").sample(150, random_state=0)
        >>> found = ut.measure(table, "polite ~ newcomer", human_labels=people, encoder=None)
        >>> found.estimates.estimator.tolist()[:3]
        ['model_labels', 'corrected', 'human_only']
    """
    model = prepare(table, formula, family, labels, terms, cluster)
    return conclude(
        model, human_labels, lambda texts: _embedded(texts, encoder) if encoder else None
    )


def labelling_sheet(
    table: pd.DataFrame,
    formula: str,
    n: int = 300,
    seed: int = 0,
    *,
    human_labels: pd.DataFrame | None = None,
    family: Family = "linear",
    labels: Sequence[str] | None = None,
    terms: Sequence[str] = (),
) -> pd.DataFrame:
    """Draw the items that people should label, so as to narrow a formula's estimates most.

    An item is likelier to be drawn if it is in a small group, or if the model is unsure of it.

    Args:
        table: The items with the model's labels, as for `measure`.
        formula: The estimate that is wanted, as for `measure`.
        n: How many items to draw.
        seed: Decides the draw.
        human_labels: The sheets that people have filled in so far. The new one has other items.
            Put it under those, with `pd.concat`, to give all to `measure`.
        family: As for `measure`.
        labels: As for `measure`.
        terms: The terms to draw for. The default is all but the intercept.

    Returns:
        `item_id`, `text`, an empty column for each label, and `draw_weight`, which must stay with
        its row. It shows none of the model's labels. Its first rows are a random sample too.

    Raises:
        InputError: A table or the formula cannot be read, or the earlier sheets were drawn for
            another estimate.

    Example:
        >>> table = pd.read_csv("examples/requests.csv")
        >>> table["polite"] = table.text.str.contains("(?i)please|could")  # a crude labeller
        >>> list(ut.labelling_sheet(table, "polite ~ newcomer", n=100))
        ['item_id', 'text', 'polite', 'draw_weight']
    """
    if n not in range(MAX_ROWS + 1) or seed not in range(2**63):
        raise InputError(
            f"Give `n` as a whole number up to {MAX_ROWS:,}, and `seed` as one from 0."
        )
    model = prepare(table, formula, family, labels, terms)
    earlier = None if human_labels is None else read_labels(human_labels, model)[0]
    sheet = draw_sheet(model, int(n), int(seed), earlier)
    # So that the sheet joins with the table, and its cells take labels of any type.
    sheet = sheet.assign(**{name: pd.Series(None, sheet.index, object) for name in model.labels})
    return sheet.astype({"item_id": model.items.id_type})


def _embedded(items: pd.DataFrame, encoder: Any) -> np.ndarray:
    return load_encoder(encoder).embed(items.text)
