"""How a table is declared: its columns, their types, and its key."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

TEXT = pa.string()
INTEGER = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
TIME = pa.timestamp("ms", tz="UTC")
VECTOR = pa.list_(pa.float32())  # stored as a fixed-size list, whose size the data gives


@dataclass(frozen=True)
class Nullable:
    """A column that may hold nulls. No other column may."""

    type: pa.DataType


Columns = Mapping[str, pa.DataType | Nullable]


@dataclass(frozen=True)
class Table:
    """A table's declaration.

    Attributes:
        description: What the table holds. It is stored with it, and is its caption in the report.
        key: The columns that identify a row.
        columns: Each column's type.
    """

    description: str
    key: tuple[str, ...]
    columns: Columns

    def to_arrow(self, frame: pd.DataFrame) -> pa.Table:
        """Return the declared columns of `frame`. A missing one, a wrong type or a stray null
        raises.
        """
        fields, arrays = [], []
        for name, declared in self.columns.items():
            nullable = isinstance(declared, Nullable)
            array = _array(frame[name], declared.type if nullable else declared)
            if array.null_count and not nullable:
                raise ValueError(f"column {name} has {array.null_count} nulls and may have none")
            fields.append(pa.field(name, array.type, nullable=nullable))
            arrays.append(array)
        return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def matrix(vectors: pd.Series) -> np.ndarray:
    """Return the VECTOR column `vectors` as one (rows, size) array."""
    return np.stack(vectors.to_list())


def _array(column: pd.Series, kind: pa.DataType) -> pa.Array:
    if column.isna().all():
        return pa.nulls(len(column), kind)
    if kind == VECTOR:
        return pa.array(column, pa.list_(pa.float32(), len(column.dropna().iloc[0])))
    return pa.array(column, from_pandas=True).cast(kind)


# Columns that several tables share.
ESTIMATE = {"value": Nullable(NUMBER), "ci_low": Nullable(NUMBER), "ci_high": Nullable(NUMBER)}
