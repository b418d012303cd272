"""Each study suffers every fault in turn, and ends with the tables of the undisturbed sample."""

import shutil
from dataclasses import dataclass

import pandas as pd
import pytest
import yaml
from support import SAMPLE
from support.faults import Running, damage, filled, small_disk
from support.server import serving
from support.workflow import assert_equal_tables, copy_checkout

from undertone.models.usage import read_usage_records
from undertone.storage import read_table


@dataclass(frozen=True)
class Moments:
    """Outputs under the study's folder, each with the log of the job that is to be hit."""

    download: str
    shared: str  # two runs make it at once
    calling: tuple[str, str]
    training: tuple[str, str] | None
    counting: tuple[str, str]


STUDIES = {
    "empathy": Moments(
        "esconv/FailedESConv.json",
        "models/smollm2-135m/completions",
        ("generations", "empathy_steering/smollm2-135m"),
        ("classifier/resonance/history", "empathy_train/resonance"),
        ("effects", "empathy_effects"),
    ),
    "stance": Moments(
        "vast/vast_test.csv",
        "raters/deberta-v3-base-nli",
        ("predictors/flan-t5-small", "stance_predict/flan-t5-small"),
        None,
        ("controls", "stance_controls"),
    ),
    "threads": Moments(
        "pheme/pheme-rnr-dataset.tar.bz2",
        "embeddings",
        ("prompted/flan-t5-small", "threads_prompted/flan-t5-small"),
        ("runs/c3t/event_out/0/history", "threads_train/c3t/event_out/0"),
        ("planted", "threads_planted"),
    ),
}


class FaultyRun:
    def __init__(self, folder, study):
        self.folder, self.study, self.results = folder, study, folder / "results" / "sample"
        self.cache = folder / ".cache" / "undertone"
        config = {"studies": [study], "sample_data": False}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        shutil.copytree(SAMPLE, folder / "data")

    def start(self, table, name="sample"):
        return Running(self.folder, self.target(table, name), "--config", f"name={name}")

    def target(self, table, name):
        return f"results/{name}/{self.study}/{table}.parquet"

    def inside(self, table, log):
        (path := self.results / "logs" / f"{log}.log").unlink(missing_ok=True)
        return self.start(table).until(path.exists)

    def kill(self, run):
        run.kill()
        assert Running(self.folder).ends(well=False).endswith("undertone --unlock\n")
        Running(self.folder, "--unlock").ends()

    def cut_a_download_short(self, path):
        whole, sources = (
            (SAMPLE / path).read_bytes(),
            self.folder / "src/undertone/papers/sources.py",
        )
        (self.folder / "data" / path).unlink()
        original = sources.read_text()
        for body in (whole[: len(whole) // 2], whole):
            with serving(body, promised=len(whole)) as url:
                sources.write_text(
                    f"{original}vars(BY_PATH[{path!r}]).update(url={url!r}, sha256=None)"
                )
                said = Running(self.folder, f"data/{path}").ends(well=body == whole)
            assert (f"data/{path} is missing, and could not be downloaded" in said) == (
                body != whole
            )
            assert (self.folder / "data" / path).exists() == (body == whole)

    def run_twice_at_once(self, table):
        for run in [self.start(table), self.start(table, "twin")]:
            assert "damaged" not in run.ends()
        ours, twins = (read_table(self.folder / self.target(table, n)) for n in ("sample", "twin"))
        pd.testing.assert_frame_equal(ours, twins)

    def kill_among_calls_and_damage_one(self, table, log):
        run = self.inside(table, log)
        before = set(self.cache.glob("calls/*/chunks/*.gz"))
        self.kill(run.until(lambda: len(set(self.cache.glob("calls/*/chunks/*.gz")) - before) > 1))
        damage(chunk := min(set(self.cache.glob("calls/*/chunks/*.gz")) - before))
        kept = self.calls_from_the_cache()
        assert (
            f"{chunk.name} is damaged, so its calls count as not made" in self.start(table).ends()
        )
        assert self.calls_from_the_cache() > kept

    def kill_in_training(self, table, log):
        self.kill(self.inside(table, log).until(lambda: any(self.cache.glob("resume/*.pt"))))
        self.start(table).ends()
        assert "Resuming from" in (self.results / "logs" / f"{log}.log").read_text()

    def fill_the_disk(self):
        logs = len(list(self.results.rglob("*.log")))
        run = Running(self.folder, self.study)
        run.until(lambda: len(list(self.results.rglob("*.log"))) > logs + 1)
        with filled(self.folder):
            said = run.ends(well=False)
        assert "No space left on device" in said
        assert "Traceback" not in said

    def calls_from_the_cache(self):
        return sum(record.cached for _, record in read_usage_records(self.results / "receipts"))


def test_a_run_that_is_killed_among_its_calls_recovers(sample_run, tmp_path):
    run = FaultyRun(copy_checkout(tmp_path), "stance")
    run.kill_among_calls_and_damage_one("raters/flan-t5-base", "stance_rate/flan-t5-base")
    assert_equal_tables(sample_run[0], tmp_path, least=5)


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_after_every_fault_the_tables_are_those_of_an_undisturbed_run(study, sample_run, tmp_path):
    with small_disk(tmp_path) as folder:
        run, moments = FaultyRun(copy_checkout(folder), study), STUDIES[study]
        run.cut_a_download_short(moments.download)
        run.kill(Running(folder, study).until(lambda: any(folder.glob("results/*/logs/corpus/*"))))
        run.run_twice_at_once(moments.shared)
        run.kill_among_calls_and_damage_one(*moments.calling)
        if moments.training:
            run.kill_in_training(*moments.training)
        run.kill(run.inside(*moments.counting))
        run.fill_the_disk()
        Running(folder, study).ends()
        shutil.rmtree(folder / "results" / "twin")
        assert (run.results / study / "evidence.parquet").exists()
        assert_equal_tables(sample_run[0], folder, least=25)
