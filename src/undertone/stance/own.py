"""Readers for the user's own items, training items, ratings and predictions."""

import logging
import re
from dataclasses import replace

import pandas as pd

from undertone.own.files import read_own
from undertone.own.numbers import looks_numeric, read_numbers
from undertone.own.settings import OwnFile
from undertone.own.table import DELETED, TEXT, UNLABELLED, Column, OwnTable
from undertone.stance.index import DIMENSIONS
from undertone.stance.items import training_items, without_test_texts
from undertone.stance.names import OWN_CORPUS, OWN_SYSTEM
from undertone.stance.prediction import BASELINE
from undertone.status import Status

log = logging.getLogger(__name__)

MAX_ROWS = 200_000
SPELLINGS = {
    "favor": "favor favour pro for support supports in_favor in_favour agree",
    "against": "against con contra anti oppose opposes disagree",
    "none": "none neutral neither no_stance unrelated",
}
ID = Column("item_id", "id tweet_id post_id")
ITEM_COLUMNS = {
    "item_id": ID,
    "text": TEXT,
    "target": Column("target topic", required=True),
    "label": Column("label stance gold gold_label"),
}
PREDICTION_COLUMNS = {
    "item_id": replace(ID, required=True),
    "label": Column("prediction predicted pred predicted_label", "label stance", required=True),
    "system": Column("system model"),
    "confidence": Column("confidence", rare="probability prob conf"),
}
# Predictions without ids are matched to the items by row, which their texts can confirm.
ROW_COLUMNS = {
    "label": PREDICTION_COLUMNS["label"],
    "system": PREDICTION_COLUMNS["system"],
    "confidence": PREDICTION_COLUMNS["confidence"],
    "text": Column("text", rare=f"{TEXT.usual} {TEXT.vague}"),
}
LIKE_AN_ID = re.compile(r"(^|[\W_])(?i:u?u?ids?|idx|index|item|key)$|[a-z]I[dD]$|^(Unnamed: \d+)?$")


def read_items(file: OwnFile) -> pd.DataFrame:
    """Return the items in `file`. Without an id column, they are numbered from 1."""
    items = items_of(table := read_own(file, ITEM_COLUMNS, MAX_ROWS))
    if "item_id" not in table:
        file.note("It has no id column, so its items are numbered from 1.")
    table.note_rows(items.label.isna(), "Items without a gold label, which get only a SICI")
    table.note_rows(items.text.isin(DELETED), "Items that are rated though their post was deleted")
    return items


def read_training(file: OwnFile) -> pd.DataFrame:
    """Return the labelled items in `file`, which must have at least two different labels."""
    columns = ITEM_COLUMNS | {"label": replace(ITEM_COLUMNS["label"], required=True)}
    items = items_of(table := read_own(file, columns, MAX_ROWS))
    table.note_rows(items.label.isna(), "Items dropped, as they have no label")
    items = items.dropna(subset="label")
    if items.label.nunique() < 2:
        table.refuse("the methods' examples need at least two of the labels. Add labelled items.")
    return items.assign(item_id="training-" + items.item_id)


def training_for_own_items(
    items: pd.DataFrame, file: OwnFile | None, semeval: pd.DataFrame | None
) -> pd.DataFrame:
    """Choose the labelled items that the methods may show beside the user's items.

    Args:
        items: The user's items.
        file: The user's training items, which are used if there are any.
        semeval: The SemEval-2016 corpus, or None where no method runs for want of gold labels.

    Returns:
        The training items whose text is no test item's. With neither source there are none.
    """
    if file:
        return without_test_texts(items, read_training(file))
    return items.head(0) if semeval is None else training_items(semeval, None, items)


def read_ratings(file: OwnFile, items: pd.DataFrame) -> pd.DataFrame:
    """Read people's ratings of the user's items, against which the raters are checked.

    Args:
        file: A table of scores from 0 to 4, on any of the dimensions.
        items: The user's items, whose ids the table must use.

    Returns:
        A row for each rated item, with its mean on each dimension, or null where it has no score.
    """
    columns = {"item_id": replace(ID, required=True), **{d: Column(d) for d in DIMENSIONS}}
    table = read_own(file, columns, MAX_ROWS)
    if not any(name in table for name in DIMENSIONS):
        table.refuse(f"it needs a column for one of {', '.join(DIMENSIONS)}.")
    scores = pd.DataFrame({name: read_numbers(table, name, below_1000=True) for name in DIMENSIONS})
    for name, values in scores.items():
        table.reject((values < 0) | (values > 4), name, "is not from 0 to 4", "Rescale the scores.")
    return scores.groupby(_known_ids(table, items)).mean().reset_index()


def read_predictions(file: OwnFile, items: pd.DataFrame | None) -> pd.DataFrame:
    """Read the predictions of the user's classifiers.

    Args:
        file: A table with a label for each item and system. Without ids, each system needs a row
            for every item, in the items' order.
        items: The items whose ids it must use, or None while those are not yet known.

    Returns:
        Rows of the table `PREDICTIONS`. An empty label is an unreadable answer, and so a wrong one.
    """
    return predictions_of(read_own(file, [PREDICTION_COLUMNS, ROW_COLUMNS], 10 * MAX_ROWS), items)


def predictions_of(table: OwnTable, items: pd.DataFrame | None) -> pd.DataFrame:
    """Return what `read_predictions` does for `items`, from the `table` of a file or a frame."""
    file = table.file
    rivals = [header for header in table.other_headers if "pred" in header.casefold()]
    if rivals and "label" not in file.columns and "pred" not in table.headers["label"].casefold():
        table.refuse(
            f"'{table.headers['label']}' may be the gold label, and '{rivals[0]}' your system's. "
            f"Name the predictions: "
            f"{file.column_remedy('label').replace('<its header>', rivals[0])}."
        )
    labels = table.labels("label", SPELLINGS)
    if labels.isna().all():
        table.refuse(f"the column '{table.headers['label']}' holds no label. Fill it in.")
    systems = table.text("system") if "system" in table else pd.Series("system", labels.index)
    ids = _known_ids(table, items) if "item_id" in table else _by_row(table, systems, items)
    rows = pd.DataFrame({"item_id": ids, "model": OWN_SYSTEM + systems})
    remedy = "Keep one, or tell the systems apart in a column `system`."
    table.reject(rows.duplicated(), "item_id", "has a second prediction", remedy)
    table.note_rows(labels.isna(), "Predictions without a label, which count as wrong")
    if items is not None:
        table.note_rows(~items.item_id.isin(rows.item_id), "Items left out, with no prediction")
    return rows.assign(
        label=labels,
        confidence=_confidences(table),
        status=labels.isna().map({False: Status.OK, True: Status.UNREADABLE}),
        method=BASELINE,
        family="own",
        cut_notes=0,
        cross_corpus=False,
    )


def items_of(table: OwnTable) -> pd.DataFrame:
    """Return the rows of `ITEMS` in `table`, which was read with `ITEM_COLUMNS`."""
    numbers = [str(n + 1) for n in range(len(table.cells))]
    items = pd.DataFrame({name: table.text(name) for name in ("target", "text")}).assign(
        item_id=table.key("item_id") if "item_id" in table else numbers,
        label=table.labels("label", SPELLINGS),
        corpus=OWN_CORPUS,
        synthetic=False,
    )
    post_ids = items.groupby("text").item_id.transform("first")
    return items.assign(post_id=post_ids).reset_index(drop=True)


def _confidences(table: OwnTable) -> pd.Series:
    """Read each label's probability. A column that holds none is no fault, and is left out."""
    if looks_numeric(table.optional("confidence").dropna()).all():
        values = read_numbers(table, "confidence", below_1000=True)
        if values.dropna().between(0, 1).all():
            return values
    header = table.headers["confidence"]
    log.warning("%s: '%s' is ignored, as it is not from 0 to 1.", table.file.locate(), header)
    table.file.note(f"The column '{header}' is not all numbers from 0 to 1, so it is ignored.")
    return pd.Series(float("nan"), table.cells.index)


def _by_row(table: OwnTable, systems: pd.Series, items: pd.DataFrame | None) -> pd.Series:
    """Give each system's nth row the id of the nth item, unless something speaks against it."""
    file = table.file
    name_it = f"name its id column: {file.column_remedy('item_id')}"
    possible = list(filter(LIKE_AN_ID.search, table.other_headers))
    if possible and file.columns.get("item_id") != UNLABELLED:
        column = f"'{possible[0]}'" if possible[0] else "a column without a header"
        table.refuse(
            f"{column} may hold the items' ids. If so, {name_it}. To match the rows by "
            f"their order: {file.ignore_remedy('item_id')}."
        )
    rows = systems.groupby(systems).cumcount()
    file.note("It has no id column, so its predictions are matched by row to the items.")
    if items is None:
        return rows.astype("str")
    for system, count in systems.value_counts().items():
        if count != len(items):
            whose = f" of '{system}'" * ("system" in table)
            table.refuse(
                f"it has no column for item_id, and its {count:,} rows{whose} cannot be matched by "
                f"row to {len(items):,} items. Give each item a row, or {name_it}."
            )
    matched = items.iloc[rows].set_axis(rows.index)
    if "text" in table:
        ignoring = file.ignore_remedy("text")
        remedy = (
            f"Keep the items' order, or add their ids. If only the wording differs: {ignoring}."
        )
        differs = table.optional("text") != matched.text
        table.reject(differs, "text", "is not the text of the item in that row", remedy)
    return matched.item_id


def _known_ids(table: OwnTable, items: pd.DataFrame | None) -> pd.Series:
    """Read the ids, and check them against `items`, which are None until a corpus is read."""
    table.text("item_id")
    ids = table.ids("item_id")
    if items is not None:
        remedy = f"Use the ids of stance/items.parquet, such as {items.item_id.iloc[0]}."
        table.reject(~ids.isin(items.item_id), "item_id", "is no item's id", remedy)
    return ids
