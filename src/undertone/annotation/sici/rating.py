"""Rates items on the seven dimensions of SICI, and combines those into the index."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.rating import rate_each
from undertone.annotation.sici.light_rater import (
    FILES,
    LEARNED,
    LightRater,
    asked_of,
    load_light_rater,
)
from undertone.annotation.sici.rubric import load_rubrics
from undertone.errors import InputError
from undertone.inputs.items.reader import UserTable, read_texts
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.interface import LanguageModel
from undertone.models.load import load_model
from undertone.resources import PACKAGE
from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.status import Status

DEFAULT_RATER = "deberta-v3-base-nli"  # with its light rater, as in the preset laptop
HELPED = {path.stem for path in PACKAGE.glob(FILES)}
RATINGS = Table(
    "The seven dimensions, each from 0 to 4, and the index. One null dimension makes it null. "
    "light_dimensions names those that the light rater scored, which is fitted on tweets.",
    key=("item_id", "rater"),
    columns={
        "item_id": TEXT,
        "rater": TEXT,
        **dict.fromkeys(DIMENSIONS, Nullable(NUMBER)),
        "sici": Nullable(NUMBER),
        "status": TEXT,
        "light_dimensions": TEXT,
    },
)
RESULT_COLUMNS = (*DIMENSIONS, "sici", "status")
log = logging.getLogger(__name__)


def sici(
    items: UserTable,
    rater: Any = DEFAULT_RATER,
    *,
    target: str | None = None,
    prefix: str = "",
    light: bool | None = None,
) -> pd.DataFrame:
    """Score how hard each item's stance is to infer, by the Stance Inference Complexity Index.

    A language model rates each item from 0 (easy) to 4 on seven dimensions, and is shown only the
    text and the target. SICI is 0.65 times their mean plus 0.35 times their maximum, divided by 4.
    docs/stance.md defines the dimensions.

    Nothing checks these scores, and two raters' levels differ, so compare only items that
    one rater scored. The stance study checks a rater against items that are known to differ.

    Args:
        items: A data frame with the columns `text` and `target`, or their other names in
            docs/own-data.md. No other column is read, so labels may be coded in any way. It is not
            modified. Or the path of such a table, of which the ids are read too.
        rater: A model's name in the catalogue, a Hub id, a folder, or a loaded model. Pass the
            result of `load_model` to set its options, or to load it once for many calls.
        target: The one target of all items, if they have no column for it.
        prefix: Put before the name of each new column. Use it to add a second rater's scores, or
            where `items` has a column such as `context` or `status` already.
        light: Whether the light rater turns the model's answers, and cues in the text, into the
            scores. It is fitted on English tweets. By default it helps deberta-v3-base-nli and
            flan-t5-base, and no other rater.

    Returns:
        A copy of `items`, in its order and with its index, and with nine more columns:
        `visibility`, `scope`, `pragmatics`, `knowledge`, `context`, `ambiguity` and `polarity_gap`,
        each from 0 to 4, `sici`, from 0 to 1, and `status`. Where the status is not "ok", `sici` is
        NaN and the status says why: "no_text" for an empty text or target, "too_long" for an item
        that does not fit the model's context, "unknown_tokens" for one that is mostly not in its
        vocabulary, or "refused" or "unreadable" for its reply. A warning counts those rows.

    Raises:
        InputError: If `items` lacks one of the two columns, has nothing to rate, has a text of over
            20,000 characters, or has a column that the result would overwrite. All this is checked
            before the model is loaded. Also if `light` is set for a model that has no light rater.

    Example:
        >>> texts = ["School uniforms should be banned.", "Oh great, another year in a blazer."]
        >>> items = pd.DataFrame({"text": texts, "target": "school uniforms"})
        >>> rated = ut.sici(items, rater="flan-t5-small")
        >>> list(rated.columns[-3:])
        ['polarity_gap', 'sici', 'status']
        >>> rated.sici.between(0, 1).tolist(), rated.status.tolist()
        ([True, True], ['ok', 'ok'])
    """
    rows = read_texts(items, target)
    items = items if isinstance(items, pd.DataFrame) else rows
    names = _new_names(items, prefix)
    model = load_model(rater)
    rateable = rows[(rows.text != "") & (rows.target != "")].assign(item_id=lambda rows: rows.index)
    helper = load_light_rater(model.spec) if _is_helped(model, light) else None
    ratings = rate_items(model, rateable, helper)
    ratings = ratings.set_index("item_id").reindex(range(len(items)))
    ratings["status"] = ratings.status.fillna(Status.NO_TEXT).map(str)
    if len(failed := ratings.status[ratings.status != Status.OK]):
        reasons = ", ".join(f"{n:,} {status}" for status, n in failed.value_counts().items())
        log.warning("%d of %d items have no SICI: %s.", len(failed), len(items), reasons)
    # By position, as the user's index may repeat a label.
    return items.assign(**{name: ratings[column].to_numpy() for column, name in names.items()})


def with_rater(rated: pd.DataFrame, model: LanguageModel, light: bool | None) -> pd.DataFrame:
    """Make rows of `RATINGS` from what `sici` has returned, by saying who gave the scores."""
    learned = " ".join(LEARNED) if _is_helped(model, light) else ""
    return rated.assign(rater=model.spec.name, light_dimensions=learned)[list(RATINGS.columns)]


def rate_items(
    model: LanguageModel, items: pd.DataFrame, light: LightRater | None = None
) -> pd.DataFrame:
    """Rate the items' texts and targets, and give each item its row of `RATINGS`, in order.

    An item's status is that of its first question that was not answered, or `ok`.
    """
    answers = ask_dimensions(model, items, asked_of(model.spec) if light else DIMENSIONS)
    scores = light.score(items, answers) if light else answers[list(DIMENSIONS)]
    index = sici_of_scores(scores.to_numpy())
    rated = scores.assign(item_id=items.item_id.to_numpy(), sici=index, status=answers.status)
    return with_rater(rated, model, light is not None)


def ask_dimensions(model: LanguageModel, items: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Have a model score items on the named dimensions, each in a call of its own.

    Each item gets a row, in order, with the status of the first of its scores that is null.
    """
    rubrics = load_rubrics(model.spec)
    shown = items[["target", "text"]].to_dict("records")
    by_dimension = rate_each(model, [rubrics[name] for name in names], shown)
    by_item = list(zip(*by_dimension, strict=True))
    scores = [[rating.score for rating in ratings] for ratings in by_item]
    return pd.DataFrame(scores, columns=list(names), dtype=float).assign(
        status=[next((r.status for r in rs if r.score is None), Status.OK) for rs in by_item]
    )


def sici_of_scores(scores: np.ndarray, weights: tuple[float, ...] | None = None) -> np.ndarray:
    """Combine the seven scores on the last axis into the index, by the paper's equation (1).

    The scores run from 0 to 4, in the order of `DIMENSIONS`, and by default weigh the same in the
    mean. The index runs from 0 to 1, and is NaN where any score is.
    """
    mean = scores.mean(axis=-1) if weights is None else scores @ weights / sum(weights)
    return np.asarray(0.65 * mean / 4 + 0.35 * scores.max(axis=-1) / 4)


def display_name(name: str) -> str:
    """Write a column's or a method's name as it stands in a sentence or on an axis."""
    return re.sub(r"\bsici\b", "SICI", name.replace("_", " "))


def _is_helped(model: LanguageModel, light: bool | None) -> bool:
    if light is None:
        return model.spec.name in HELPED and model.spec.rates_by == "yes_no"
    return light


def _new_names(items: pd.DataFrame, prefix: str) -> dict[str, str]:
    """Name the result's columns, and refuse a name that the user's frame has already."""
    if not isinstance(prefix, str):
        raise InputError(f"`prefix` must be a string, such as 'rated_', and is {prefix!r}.")
    names = {column: prefix + column for column in RESULT_COLUMNS}
    if taken := [name for name in names.values() if name in items.columns]:
        raise InputError(
            f"`items` has {', '.join(taken)} among its columns, which the result would overwrite. "
            f"Rename or drop yours, or pass prefix='{prefix}new_' to name the new columns apart."
        )
    return names
