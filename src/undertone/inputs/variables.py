"""Reads a table of any items, with the variables that a formula names and all its other columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from undertone.inputs.tables.columns import Column, normalised
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.frames import read_frame
from undertone.inputs.tables.given import LIKE_AN_ID, GivenFile, note_use
from undertone.inputs.tables.numbers import looks_numeric, read_numbers
from undertone.inputs.tables.sources import OwnFile, Source
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.inputs.tables.times import DATE, read_times
from undertone.inputs.tables.values import CONFIDENCE, FLAG_WORDS, LABELLER, STATUS, read_flags

MAX_ROWS = 5_000_000
ITEM_ID = Column(
    "item_id", "id", rare="post_id tweet_id comment_id msg_id message_id text_id doc_id"
)
MOST_LEVELS, MOST_OTHER_LEVELS, MOST_OTHERS = 100, 12, 64
YEAR = pd.Timedelta(days=365.25)
CLUSTER = "the cluster"


@dataclass(frozen=True)
class Items:
    """The user's items. Everything is in their order, and indexed from 0.

    Attributes:
        source: The file or data frame, which errors and notes name.
        ids: Each one's id, as text.
        id_type: The type that the ids had in a data frame.
        texts: Each one's text, if the table has any.
        values: The variables as floats, with 1 and 0 for yes and no, or as categoricals.
        confidence: A model's confidence, for those variables that have one.
        clusters: Each one's cluster as an integer from 0, if they cluster.
        others: The table's other complete columns, with one of 1 and 0 for each category.
    """

    source: Source
    ids: pd.Series
    id_type: Any
    texts: pd.Series | None
    values: pd.DataFrame
    confidence: pd.DataFrame
    clusters: np.ndarray | None
    others: pd.DataFrame

    @cached_property
    def shown(self) -> pd.DataFrame:
        """The columns `item_id` and `text`, of which the second may be empty."""
        return pd.DataFrame({"item_id": self.ids, "text": "" if self.texts is None else self.texts})

    def where(self, kept: np.ndarray) -> "Items":
        """Keep the flagged items."""
        parts = {
            name: getattr(self, name) for name in ("ids", "texts", "values", "confidence", "others")
        }
        fewer = {
            n: part[kept].reset_index(drop=True) for n, part in parts.items() if part is not None
        }
        clusters = None if self.clusters is None else pd.factorize(self.clusters[kept])[0]
        return replace(self, clusters=clusters, **fewer)


def read_items(
    given: OwnFile | pd.DataFrame,
    names: Sequence[str],
    categories: Collection[str] = (),
    cluster: str | None = None,
    needs_text: bool = False,
) -> Items:
    """Read the variables `names`, of which `categories` are such even if they are numbers or dates.

    A date becomes the years since the first. Without ids, the items are numbered from 1.
    """
    layout = {"item_id": ITEM_ID, "text": replace(TEXT, required=needs_text)}
    layout |= {name: Column(normalised(name), required=True) for name in names}
    layout |= {name + CONFIDENCE: Column(normalised(name + CONFIDENCE)) for name in names}
    layout |= {CLUSTER: Column(normalised(cluster), required=True)} if cluster else {}
    table, typed, others = _columns(given, layout)
    index = range(len(table.cells))

    def column(name: str) -> pd.Series:
        values = typed[name] if name in typed else _variable(table, name, name in categories)
        return _as_variable(table, name, values.set_axis(index), name in categories)

    sure = [name for name in names if name + CONFIDENCE in table.headers]
    return Items(
        table.file,
        _ids(table, typed).set_axis(index),
        typed["item_id"].dtype if "item_id" in typed else "str",
        table.text("text", may_be_empty=True).set_axis(index) if "text" in table else None,
        pd.DataFrame({name: column(name) for name in names}, index),
        pd.DataFrame(
            {name: _confidence(table, name, column(name + CONFIDENCE)) for name in sure}, index
        ),
        _clusters(table, typed) if cluster else None,
        _as_features(table, others.set_axis(index)),
    )


def _columns(
    given: OwnFile | pd.DataFrame, layout: Mapping[str, Column]
) -> tuple[OwnTable, dict[str, pd.Series], pd.DataFrame]:
    """Give the wanted columns that are text, those that have a type already, and the others."""
    if isinstance(given, OwnFile):
        table = read_own(given, layout, MAX_ROWS)
        others = GivenFile(given, MAX_ROWS).cells(table.other_headers)
        return table, {}, others.reindex(table.cells.index).replace("", None)
    frame = given
    if isinstance(given, pd.DataFrame):  # a named index counts as a column
        frame = given.reset_index([n for n in given.index.names if n and n not in given])
    head = read_frame(
        frame.head(20) if isinstance(frame, pd.DataFrame) else frame, "table", layout, 20
    )
    frame = frame.rename(columns=str)
    typed = {
        ours: frame[header]
        for ours, header in head.headers.items()
        if (frame[header].dtype.kind in ("iu" if ours == "item_id" else "biufM") and ours != "text")
        or (frame[header].dtype == "category" and ours not in ("item_id", "text"))
    }
    rest = {ours: layout[ours] for ours in head.headers if ours not in typed}
    table = replace(read_frame(frame, "table", rest, MAX_ROWS), headers=head.headers)
    return (
        table,
        typed,
        frame.loc[:, ~frame.columns.duplicated(keep=False)].filter(head.other_headers),
    )


def _variable(table: OwnTable, name: str, is_category: bool) -> pd.Series:
    given = pd.Series(table.quantities(name).dropna().unique(), dtype="str")
    if given.str.casefold().isin(" ".join(FLAG_WORDS.values()).split()).all():
        return read_flags(
            replace(table, cells=table.quantities(name).fillna("").to_frame(name)), name
        )
    if given.str.fullmatch(DATE).mean() > 0.5 and not is_category:
        return read_times(table, name)
    if looks_numeric(given).mean() > 0.5:
        return read_numbers(table, name, below_1000=name.endswith(CONFIDENCE))
    return table.groups(name).mask(table.waived(name)).astype("category")


def _as_variable(table: OwnTable, name: str, values: pd.Series, is_category: bool) -> pd.Series:
    if values.dtype.kind == "M" and not is_category:
        table.file.note(f"'{name}' is counted in years from {values.min():%Y-%m-%d}.")
        return (values - values.min()) / YEAR
    if values.dtype.kind in "biuf":
        values = values.astype(float)
        if np.isinf(values).any():
            table.refuse(f"'{name}' holds an infinite number. Correct it, or make it missing.")
        if not is_category:
            return values
    values = values.astype("category")
    if len(levels := values.cat.categories) > MOST_LEVELS:
        table.refuse(
            f"'{name}' has {len(levels):,} distinct values, such as {str(levels[0])[:40]!r}, and a "
            f"category may have {MOST_LEVELS}. Group them, or turn them into numbers."
        )
    are_whole = levels.dtype.kind in "iuf" and not (levels % 1).to_numpy().any()
    return values.cat.rename_categories(levels.astype(int if are_whole else str))


def _confidence(table: OwnTable, name: str, values: pd.Series) -> pd.Series:
    if values.dtype == "category" or values.min() < 0 or values.max() > 100:
        table.refuse(
            f"'{name}{CONFIDENCE}' must hold probabilities from 0 to 1. Correct or rename it."
        )
    if values.max() > 1:
        table.file.note(f"'{name}{CONFIDENCE}' is read as percentages.")
        return values / 100
    return values


def _ids(table: OwnTable, typed: Mapping[str, pd.Series]) -> pd.Series:
    if "item_id" in table:
        return table.key("item_id")
    if (numbers := typed.get("item_id")) is None:
        table.file.note("It has no column `item_id`, so its rows are numbered from 1.")
        numbers = pd.Series(range(1, len(table.cells) + 1))
    elif numbers.hasnans or not (
        (numbers.is_monotonic_increasing and np.diff(numbers).all()) or numbers.is_unique
    ):
        return read_frame(numbers.to_frame("item_id"), "table", {"item_id": ITEM_ID}, MAX_ROWS).key(
            "item_id"
        )
    return pd.Series(pa.array(numbers).cast(pa.large_string()), dtype="str")


def _clusters(table: OwnTable, typed: Mapping[str, pd.Series]) -> np.ndarray:
    codes = pd.factorize(typed[CLUSTER] if CLUSTER in typed else table.optional(CLUSTER))[0]
    what = f"Rows without '{table.headers[CLUSTER]}', of which each is a cluster of its own"
    table.note_rows(pd.Series(lacking := codes < 0), what)
    return np.asarray(np.where(lacking, codes.max() + np.cumsum(lacking), codes))


def _as_features(table: OwnTable, columns: pd.DataFrame) -> pd.DataFrame:
    """A column with empty cells is left out, as it may hold people's labels of the sample alone."""
    features: dict[tuple[str, int], pd.Series] = {}
    for header, values in columns.items():
        if LIKE_AN_ID.search(header) or header.endswith((STATUS, LABELLER)) or values.isna().any():
            continue
        if values.dtype.kind not in "biuf":
            codes, levels = pd.factorize(values.astype("str"), sort=True)
            numbers = pd.to_numeric(levels.str.replace(",", "."), errors="coerce")
            if numbers.hasnans:
                few = enumerate(levels) if len(levels) <= MOST_OTHER_LEVELS else []
                features |= {(header, n): codes == n for n, _ in few if n or len(levels) > 2}
                continue
            values = pd.Series(numbers[codes])
        if np.isfinite(values := values.astype(float)).all():
            features[header, 0] = values.clip(
                *values[:: 1 + len(values) // 50_000].quantile([0.001, 0.999])
            )
    kept = dict(list(features.items())[:MOST_OTHERS])
    note_use(table, list(dict.fromkeys(header for header, _ in kept)), "to predict people's labels")
    return pd.DataFrame(dict(enumerate(kept.values())), columns.index, dtype="float32").set_axis(
        [h for h, _ in kept], axis=1
    )
