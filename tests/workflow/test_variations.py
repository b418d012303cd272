"""The sample run again, with other models, methods and labellers."""

import pytest
import yaml
from support.workflow import copy_run, snakemake

from undertone.storage import read_metadata, read_table


def test_ratings_are_made_again_in_bfloat16_and_int8_and_say_so(sample_run, tmp_path, monkeypatch):
    folder = copy_run(sample_run[0], tmp_path / "copy")
    raters = {"deberta-v3-base-nli": "bfloat16", "flan-t5-base": "int8"}
    paths = {name: folder / f"results/sample/stance/raters/{name}.parquet" for name in raters}
    before = {name: read_table(path).sici for name, path in paths.items()}
    monkeypatch.setenv("UNDERTONE_CPU_DTYPE", "bfloat16")
    targets = [str(path.relative_to(folder)) for path in paths.values()]
    snakemake(folder, *targets, "--config", "models={flan-t5-base: {dtype: int8}}")
    for name, dtype in raters.items():
        assert read_metadata(paths[name]).provenance.models[name]["dtype"] == dtype
        assert 0 < (read_table(paths[name]).sici - before[name]).abs().max() < 0.03


@pytest.mark.slow
def test_two_more_decoders_run_side_by_side(sample_run, tiny, tmp_path):
    folder = copy_run(sample_run[0], tmp_path / "copy")
    names = ["gemma2", "gpt2"]
    config = {
        "studies": ["empathy"],
        "models": {name: {"id": tiny(name).id} for name in names},
        # Random weights leave many completions empty, and the probe's folds would lack items.
        "empathy": {
            "models": names,
            "judges": ["flan-t5-small"],
            "probes": {"folds": 2},
            "completions": {"items_per_level": 24},
        },
        "calls": {"max_null_share": 1},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    snakemake(folder)
    claims = read_table(folder / "results" / "sample" / "claims.parquet")
    for claim in ("E1", "E2", "E5", "E6", "E10"):
        subjects = claims.subject[claims.claim_id == claim]
        assert set(subjects.str.extract(r"(\w+)")[0]) == set(names)


@pytest.mark.slow
def test_a_users_method_and_passages_join_the_report(sample_run, tmp_path):
    folder = copy_run(sample_run[0], tmp_path / "copy")
    (folder / "brief.yaml").write_text("answer: |\n  {passages}\n  Be brief. {baseline}\n")
    (folder / "notes.csv").write_text("text\nUniforms cost money.\nWind is free.\n")
    snakemake(folder, "--config", "own={methods: brief.yaml, passages: notes.csv}")
    stance = folder / "results" / "sample" / "stance"
    assert read_table(stance / "changes.parquet").method.nunique() == 16
    passages = read_table(stance / "exemplars.parquet").query("slot == 'passages'")
    assert set(passages.text) == {"Uniforms cost money.", "Wind is free."}


@pytest.mark.slow
def test_the_llm_labeller_with_fine_tuning_runs_to_its_verdicts(sample_run, tmp_path):
    folder = copy_run(sample_run[0], tmp_path / "copy")
    threads = {
        "labeller": {"kind": "llm", "teacher": "flan-t5-small", "annotator": "flan-t5-small"},
        "fine_tuning": {"enabled": True, "max_tokens": 12},
        "training": {"max_epochs": 1},
        "baselines": ["text"],
        "ablations": ["light_tags"],
        "prompted": {"models": []},
    }
    config = {"studies": ["threads"], "calls": {"max_null_share": 1}, "threads": threads}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    snakemake(folder)
    results = folder / "results" / "sample"
    labels = read_table(results / "threads" / "labels.parquet")
    assert set(labels.dropna(subset=["sentiment", "question"]).labeller) == {"light", "llm"}
    claims = read_table(results / "claims.parquet")
    assert {"T1", "T8"} <= set(claims.dropna(subset="value").claim_id)
    # So small a labeller fails its control for toxicity.
    assert list(claims.verdict[claims.claim_id == "T9"]) == ["unmeasurable"]
