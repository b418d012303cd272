"""Rates items on the seven dimensions of SICI."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from undertone.annotation.rating import Rubric, rate_each
from undertone.annotation.sici.index import DIMENSIONS, sici_of_scores
from undertone.annotation.sici.light_rater import ASKED, LEARNED, LightRater, load_light_rater
from undertone.errors import InputError
from undertone.inputs.items.reader import ITEM_COLUMNS, MAX_ROWS, targets_of
from undertone.inputs.tables.frames import read_frame
from undertone.models.interface import LanguageModel
from undertone.models.load import load_model
from undertone.resources import load_prompts
from undertone.status import Status

RESULT_COLUMNS = (*DIMENSIONS, "sici", "status")
log = logging.getLogger(__name__)


def sici(
    items: pd.DataFrame,
    rater: Any = "flan-t5-base",
    *,
    target: str | None = None,
    prefix: str = "",
    light: bool = False,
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
            modified.
        rater: A model's name in the catalogue, a Hub id, a folder, or a loaded model. Pass the
            result of `load_model` to set its options, or to load it once for many calls.
        target: The one target of all items, if they have no column for it.
        prefix: Put before the name of each new column. Use it to add a second rater's scores, or
            where `items` has a column such as `context` or `status` already.
        light: Whether the light rater turns four of the model's answers, and cues in the text, into
            the scores. It is for flan-t5-base, which cannot judge all seven, and is fitted on
            English tweets.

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
    rateable = _rateable_items(items, target)
    names = _new_names(items, prefix)
    model = load_model(rater)
    ratings = rate_items(model, rateable, load_light_rater(model.spec) if light else None)
    ratings = ratings.set_index("item_id").reindex(range(len(items)))
    ratings["status"] = ratings.status.fillna(Status.NO_TEXT).map(str)
    if len(failed := ratings.status[ratings.status != Status.OK]):
        reasons = ", ".join(f"{n:,} {status}" for status, n in failed.value_counts().items())
        log.warning("%d of %d items have no SICI: %s.", len(failed), len(items), reasons)
    # By position, as the user's index may repeat a label.
    return items.assign(**{name: ratings[column].to_numpy() for column, name in names.items()})


def rate_items(
    model: LanguageModel, items: pd.DataFrame, light: LightRater | None = None
) -> pd.DataFrame:
    """Rate each item on each dimension, and compute its SICI.

    Args:
        model: The rater. It is shown only the target and the text.
        items: A table with item_id, target and text.
        light: The model's light rater, if that is to turn four of its answers into the scores.

    Returns:
        A row of the table `RATINGS` for each item, in order. Its status is that of the first
        question that was not answered, or `ok`.
    """
    answers = ask_dimensions(model, items, ASKED if light else DIMENSIONS)
    scores = light.score(items, answers) if light else answers[list(DIMENSIONS)]
    return scores.assign(
        item_id=items.item_id.to_numpy(),
        rater=model.spec.name,
        sici=sici_of_scores(scores.to_numpy()),
        status=answers.status,
        light_dimensions=" ".join(LEARNED) if light else "",
    )


def ask_dimensions(model: LanguageModel, items: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Have a model rate items on some of the dimensions, each in a call of its own.

    Args:
        model: The rater.
        items: A table with target and text.
        names: The dimensions.

    Returns:
        A row for each item, in order, with those scores and the status of the first that is null.
    """
    rubrics = load_prompts("annotation/sici/rubric.yaml")
    shown = items[["target", "text"]].to_dict("records")
    by_dimension = rate_each(model, [Rubric(**rubrics[name]) for name in names], shown)
    by_item = list(zip(*by_dimension, strict=True))
    scores = [[rating.score for rating in ratings] for ratings in by_item]
    return pd.DataFrame(scores, columns=list(names), dtype=float).assign(
        status=[next((r.status for r in rs if r.score is None), Status.OK) for rs in by_item]
    )


def _rateable_items(items: pd.DataFrame, target: str | None) -> pd.DataFrame:
    """Check the user's frame, and keep the rows with a text and a target. An id is a position."""
    about = replace(ITEM_COLUMNS["target"], required=not target)
    table = read_frame(items, "items", {"text": ITEM_COLUMNS["text"], "target": about}, MAX_ROWS)
    texts = table.text("text", may_be_empty=True)
    cells = pd.DataFrame({"text": texts, "target": targets_of(table, target)})
    rateable = cells[(cells != "").all(axis="columns")]
    if rateable.empty:
        table.refuse("no row has both a text and a target. Fill them in.")
    return rateable.reset_index(names="item_id")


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
