import os
import shutil

import pytest
from snakemake.iocontainers import Namedlist

from undertone.models.catalogue import Model
from undertone.report.runs import load_run
from undertone.workflow.reruns.parameters import model_parameter
from undertone.workflow.reruns.records import JobRecords, content_hash


def described(results, inputs, **params):
    inputs = Namedlist(fromdict={name: str(path) for name, path in inputs.items()})
    return JobRecords(results).describe(Namedlist(fromdict=params), inputs)


def make(output, inputs, **params):
    output.parent.mkdir(exist_ok=True)
    output.write_text("rows")
    JobRecords(output.parent).write([output], described(output.parent, inputs, **params))


def is_stale(output, inputs, **params):
    return JobRecords(output.parent).is_stale(output, described(output.parent, inputs, **params))


@pytest.fixture
def source(tmp_path):
    (tmp_path / "mine.csv").write_text("a")
    return tmp_path / "mine.csv"


def test_a_moved_output_is_judged_by_what_made_it(tmp_path, source):
    make(tmp_path / "A" / "first", {"file": source}, seed=0)
    make(tmp_path / "A" / "second", {"table": tmp_path / "A" / "first"})
    first, second = (tmp_path / "B" / name for name in ("first", "second"))
    shutil.move(tmp_path / "A", tmp_path / "B")
    assert not is_stale(first, {"file": source}, seed=0)
    assert not is_stale(second, {"table": first})
    assert is_stale(first, {"file": source}, seed=1)
    assert is_stale(first, {"file": source, "another": source}, seed=0)
    first.touch()
    assert not is_stale(second, {"table": first})
    first.write_text("from a backup")
    os.utime(first, (0, 0))
    assert is_stale(second, {"table": first})


def test_a_deleted_output_is_stale_only_if_it_would_now_be_another(tmp_path):
    make(output := tmp_path / "A" / "table", {}, seed=0)
    output.unlink()
    assert [is_stale(output, {}, seed=seed) for seed in (0, 1)] == [False, True]
    assert not is_stale(output.with_name("never made"), {})


def test_an_input_counts_by_its_content_unless_it_is_gone(tmp_path, source):
    make(output := tmp_path / "A" / "table", {"file": source})
    source.touch()
    assert not is_stale(output, {"file": source})
    source.write_text("b")
    os.utime(source, (0, 0))
    assert is_stale(output, {"file": source})
    source.unlink()
    assert not is_stale(output, {"file": source})


@pytest.mark.parametrize("content", [None, b"", b"\xff", b"7"])
def test_an_output_without_a_readable_record_is_stale(tmp_path, content):
    make(output := tmp_path / "A" / "table", {})
    (record,) = output.parent.rglob("*.json")
    record.unlink() if content is None else record.write_bytes(content)
    assert is_stale(output, {})


def test_a_models_folder_counts_by_its_files(tmp_path):
    for name, content in {"one": "a", "copy": "a", "other": "ab"}.items():
        (tmp_path / name / "pooling").mkdir(parents=True)
        (tmp_path / name / "pooling" / "weights").write_text(content)
        os.utime(tmp_path / name / "pooling" / "weights", (0, 0))
    (tmp_path / "copy" / ".DS_Store").touch()
    one, copy, other = (content_hash(tmp_path / name) for name in ("one", "copy", "other"))
    assert one == copy != other
    assert model_parameter(Model(name="m", id=str(tmp_path / "one")))["files"] == one


def test_an_edit_is_told_from_a_jobs_own_work_and_outlasts_a_touch(tmp_path):
    make(output := tmp_path / "A" / "table", {})
    records = JobRecords(output.parent)
    output.touch()
    assert not records.is_edited(output)
    output.write_text("mine")
    records.write([output], [], touched=True)
    assert records.is_edited(output)
    records.forget([output])
    assert not records.is_edited(output)
    output.with_name("placed").write_text("mine")
    assert records.is_edited(output.with_name("placed"))


@pytest.mark.parametrize("added", ["methods.tex", "main.tex", ".git/HEAD"])
def test_a_folder_is_edited_once_a_file_in_it_is_changed_or_added(tmp_path, added):
    (folder := tmp_path / "paper").mkdir()
    (folder / "methods.tex").write_text("ours")
    (records := JobRecords(tmp_path)).write([folder], [])
    (folder / ".snakemake_timestamp").touch()
    assert not records.is_edited(folder)
    (folder / added).parent.mkdir(exist_ok=True)
    (folder / added).write_text("my words")
    assert records.is_edited(folder)


def test_each_edited_version_is_kept_and_is_no_table_of_the_run(tmp_path):
    (run := tmp_path / "A").mkdir()
    for version in ("first", "second"):
        (run / "claims.parquet").write_text(version)
        assert len(JobRecords(run).keep_edited([run / "claims.parquet", run / "absent"])) == 1
    assert [path.read_text() for path in sorted(run.glob("kept/*"))] == ["first", "second"]
    (run / "usage.parquet").touch()
    assert load_run(run).tables == ["usage"]
