"""What a job hands to its script. The rerun hash leaves this code out, so these values pin it."""

from types import SimpleNamespace

import pandas as pd
import pytest
from snakemake.iocontainers import Namedlist

from undertone.schema import INTEGER, TEXT, Table
from undertone.storage import Provenance, read_metadata, read_table, write_table
from undertone.workflow.job import Job

TABLE = Table("Things.", key=("id",), columns={"id": INTEGER, "kind": TEXT})
DRAWS = [234, 406, 190]  # the first release's, from seed 3


@pytest.fixture
def job_with(tmp_path):
    def make(log="step/m", config=None, **given):
        fields = ("input", "output", "params", "wildcards", "resources")
        named = {field: Namedlist(fromdict=given.get(field, {})) for field in fields}
        log = [f"{tmp_path}/logs/{log}.log"]
        return Job(SimpleNamespace(**named, log=log, config=config or {}))

    return make


@pytest.fixture
def parts(tmp_path):
    paths = [tmp_path / f"{name}.parquet" for name in "ab"]
    for number, path in enumerate(paths):
        rows = pd.DataFrame({"id": [9 - number, number], "kind": ["x", "y"]})
        write_table(path, rows, TABLE, Provenance(settings={path.stem: {}}))
    return list(map(str, paths))


@pytest.mark.parametrize("log", ["stance_items", "renamed/m"])
def test_a_stream_follows_from_the_seed_and_its_name_alone(job_with, log):
    job = job_with(log, params={"seed": 3, "draws": 7})
    assert job.rng("stance_items").integers(1000, size=3).tolist() == DRAWS
    bootstrap = job.bootstrap("stance_items")
    assert (bootstrap.rng.integers(1000, size=3).tolist(), bootstrap.draws) == (DRAWS, 7)


def test_inputs_are_read_whole_and_in_order(job_with, parts):
    job = job_with(input={"one": parts[0], "both": parts, "none": []}, params={"kind": "y"})
    assert job.read("one").id.to_dict() == {0: 9, 1: 0}
    assert job.read_if_given("both").id.to_dict() == {0: 9, 1: 0, 2: 8, 3: 1}
    assert job.read_where("both", "kind").id.to_dict() == {1: 0, 3: 1}
    assert job.read_if_given("none") is job.read_if_given("unnamed") is None


def test_an_output_has_its_rows_and_all_that_made_them(job_with, parts, tmp_path, monkeypatch):
    def loader(spec, batch_size, calls):
        return SimpleNamespace(spec=spec, record=lambda: {"id": spec.id, "batch": batch_size})

    monkeypatch.setattr("undertone.workflow.job.load_entry", loader)
    job = job_with(
        input=dict(zip("ab", parts, strict=True)),
        output={"table": str(path := tmp_path / "out.parquet")},
        params={"seed": 3},
        resources={"batch_size": 5},
        config={"models": {"m": {"id": "me/mine"}}},
    )
    job.model({"name": "m"})
    job.write("table", TABLE, rows := job.read("a"))
    assert read_table(path).equals(rows)
    jobs = {"a": {}, "b": {}, "step/m": {"seed": 3}}
    made = Provenance(3, {"m": {"id": "me/mine", "batch": 5}}, jobs)
    assert read_metadata(path).provenance == made
