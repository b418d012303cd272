"""The workflow without its models."""

import re
import shutil
import tomllib

import pytest
import yaml
from support import ROOT, SAMPLE
from support.server import serving
from support.workflow import copy_checkout, planned_rules, snakemake

from undertone.papers.sources import BY_PATH
from undertone.storage import read_table

OWN_DATA = ["--config", "preset=laptop", "verify_corpora=false"]


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path)


def test_lint_is_clean(checkout):
    assert "Congratulations" in snakemake(checkout, "--lint")


def test_one_figure_runs_only_what_it_needs(checkout):
    steps = ["items", "surface", "activations", "probes", "by_model", "figure_layers"]
    rules = planned_rules(checkout, "results/sample/figures/empathy_layers.png")
    assert rules == {"corpus", "weights", *(f"empathy_{step}" for step in steps)}


def test_a_questions_figure_is_a_target_too(checkout):
    own = "own={threads: examples/moves.csv, moves: apology, outcome: score}"
    rules = planned_rules(checkout, "results/moves/figures/threads_moves.png", "--config", own)
    assert rules == {"moves_posts", "moves_answers", "threads_figure_moves"}


def test_plain_snakemake_plans_the_three_papers_on_the_sample_up_to_the_report(checkout):
    said = snakemake(checkout, "--dry-run")
    for made in (
        "report.html",
        *(f"{s}/evidence.parquet" for s in ("empathy", "stance", "threads")),
    ):
        assert re.search(rf"output: .*results/sample/{made}", said)


@pytest.mark.parametrize("asked", [["stance"], ["--config", "studies=[stance]"]])
@pytest.mark.e2e
def test_one_study_runs_no_other(checkout, asked):
    studies = {rule.partition("_")[0] for rule in planned_rules(checkout, *asked)}
    assert studies & {"empathy", "stance", "threads"} == {"stance"}


def test_a_misspelt_setting_stops_the_run_before_any_job(checkout):
    output = snakemake(checkout, "--config", "stance={raters: x}", succeeds=False)
    assert "stance.raters: there is no such setting. Did you mean stance.rater?" in output
    assert "Traceback" not in output
    assert not (checkout / "results").exists()


@pytest.mark.e2e
def test_a_truncated_corpus_gives_its_path_and_leaves_no_output(checkout):
    file = shutil.copytree(SAMPLE, checkout / "data") / "pheme" / "pheme-rnr-dataset.tar.bz2"
    file.write_bytes(file.read_bytes()[:5000])
    output = snakemake(checkout, "results/laptop/corpora/pheme.parquet", *OWN_DATA, succeeds=False)
    assert "Undertone: data/pheme/pheme-rnr-dataset.tar.bz2: the archive is cut short" in output
    assert "Traceback" not in output
    assert not list((checkout / "results").glob("*/corpora/*"))


@pytest.mark.e2e
def test_a_missing_corpus_is_downloaded_and_then_never_touched(checkout):
    source, target = (
        BY_PATH["semeval2016/stancedataset.zip"],
        "results/laptop/corpora/semeval2016.parquet",
    )
    sources = checkout / "src" / "undertone" / "papers" / "sources.py"
    with serving((SAMPLE / source.path).read_bytes()) as url:
        assert source.url in sources.read_text()
        sources.write_text(sources.read_text().replace(source.url, url))
        snakemake(checkout, target, *OWN_DATA)
    assert len(read_table(checkout / target)) == 185
    assert planned_rules(checkout, target, *OWN_DATA) == set()
    assert planned_rules(checkout, target, "--forceall", *OWN_DATA) == {"corpus"}


@pytest.mark.e2e
def test_a_data_folder_that_takes_no_download_gives_the_address(checkout):
    (checkout / "data").mkdir()
    (checkout / "data" / "vast").touch()
    target = "results/laptop/corpora/vast.parquet"
    output = snakemake(checkout, target, "--dry-run", *OWN_DATA, succeeds=False)
    assert BY_PATH["vast/vast_test.csv"].url in output


def written_rules():
    text = "".join(path.read_text() for path in (ROOT / "rules").rglob("*.smk"))
    return [rule for rule in re.split(r"\n *rule\b ?", text) if re.search(r"\n +script:", rule)]


def test_each_rule_fingerprints_its_own_script():
    used = set()
    for rule in written_rules():
        (script,) = re.findall(r'\.\./scripts/([\w/]+)\.py"', rule)
        used.add(ROOT / "scripts" / f"{script}.py")
        if script not in {"download", "weights", "figure"}:
            assert re.search(rf'code=.*code(_hash)?\(\s*"{script}"', rule, re.S), rule
    assert used == set((ROOT / "scripts").rglob("*.py"))


def test_each_rule_states_its_needs_and_logs_under_its_own_name():
    """A table's provenance names each job after its log."""
    for rule in written_rules():
        assert re.search(r"\*\*\(?(cpu|model|tree_model)_needs\(", rule), rule
        name = rule.partition(":")[0] or re.search(r'name:\s+f"(.+)"', rule)[1]
        assert re.search(r'LOGS / f?"(.+?)(\.log)?"', rule)[1] == name


def test_the_conda_environment_has_the_packages_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = yaml.safe_load((ROOT / "envs" / "undertone.yaml").read_text())
    assert environment["dependencies"][-1]["pip"] == project["dependencies"]


@pytest.mark.e2e
@pytest.mark.parametrize("preset", [pytest.param("open", marks=pytest.mark.slow), "paper"])
def test_the_full_presets_plan_and_take_every_stance_item(checkout, real_data, preset):
    given = ["--config", f"preset={preset}", f"data_dir={real_data.absolute()}"]
    assert {"stance_methods", "report"} <= planned_rules(checkout, *given)
    snakemake(checkout, sample := f"results/{preset}/stance/sample.parquet", *given)
    assert len(read_table(checkout / sample)) == 4255
