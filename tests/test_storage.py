import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.faults import damage

from undertone import storage
from undertone.errors import InputError
from undertone.schema import FLAG, INTEGER, TEXT, VECTOR, Nullable, Table
from undertone.storage import Provenance, read_metadata, read_table, write_table

TABLE = Table(
    "Things.",
    key=("id",),
    columns={
        "id": TEXT,
        "n": Nullable(INTEGER),
        "flag": Nullable(FLAG),
        "vector": Nullable(VECTOR),
    },
)
ROWS = pd.DataFrame(
    {"id": ["a", "b"], "n": [3, None], "flag": [None, True], "vector": [np.arange(3.0), None]}
)


def test_a_table_comes_back_with_its_types_nulls_and_provenance(tmp_path):
    path, made = (
        tmp_path / "t.parquet",
        Provenance(7, {"m": {"revision": "abc"}}, {"rule": {"k": 2}}),
    )
    write_table(path, ROWS.assign(undeclared=1), TABLE, made)
    rows, metadata = read_table(path), read_metadata(path)
    assert list(rows) == list(TABLE.columns)
    assert (rows.n.tolist(), rows.flag.tolist()) == ([3, pd.NA], [pd.NA, True])
    assert (rows.vector[0].tolist(), rows.vector[1]) == ([0, 1, 2], None)
    assert pa.types.is_fixed_size_list(pq.read_schema(path).field("vector").type)
    assert (metadata.format_version, metadata.key, metadata.provenance) == (1, ["id"], made)
    assert metadata.packages["pandas"] == pd.__version__


@pytest.mark.parametrize(
    "change", [{"id": ["a", "a"]}, {"id": ["a", None]}, {"n": [1.5, 2]}, {"n": ["x", "y"]}]
)
def test_rows_that_break_the_declaration_leave_no_file(tmp_path, change):
    with pytest.raises(ValueError, match=r"repeats|nulls|truncated|parse"):
        write_table(tmp_path / "t.parquet", ROWS.assign(**change), TABLE, Provenance())
    assert not list(tmp_path.iterdir())


def test_parts_with_one_key_cannot_be_joined(tmp_path):
    write_table(part := tmp_path / "part.parquet", ROWS, TABLE, Provenance())
    with pytest.raises(ValueError, match="repeats"):
        storage.concatenate_tables(tmp_path / "t.parquet", [part, part], Provenance())


def test_a_later_format_or_a_damaged_file_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT_VERSION", 99)
        write_table(path := tmp_path / "t.parquet", ROWS, TABLE, Provenance())
    with pytest.raises(InputError, match="Upgrade"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=r"t\.parquet is damaged"):
        read_table(path)


def test_damage_inside_a_file_is_found(tmp_path, rng):
    rows = pd.DataFrame({"id": ["a"], "n": 1, "flag": True, "vector": [rng.random(9999)]})
    write_table(path := tmp_path / "t.parquet", rows, TABLE, Provenance())
    damage(path)
    with pytest.raises(InputError, match=r"t\.parquet is damaged"):
        read_table(path)
