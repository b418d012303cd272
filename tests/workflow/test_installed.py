"""The workflow away from its checkout: from a wheel or git, as a module, and in conda."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import ROOT
from support.workflow import assert_equal_tables, copy_checkout, snakemake

from undertone.storage import read_table

PROMPTS = "results/sample/empathy/prompts.parquet"


def run(folder, *command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def wheel(folder):
    run(ROOT, sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    copy_checkout(folder)
    for part in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / part, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "test"]):
        run(folder, *git, *arguments)
    return f"git+{folder.as_uri()}"


def install(source, folder):
    """The command, in a new environment that borrows only this one's dependencies."""
    for name in ("source", "project"):
        (folder / name).mkdir()
    venv.create(environment := folder / "environment")
    site = Path(sysconfig.get_path("purelib", vars={"base": str(environment)}))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [environment / "bin" / "python", "-m", "pip", "install", "--no-deps", "--no-index"]
    run(folder, *pip, "--no-build-isolation", "--ignore-installed", source(folder / "source"))
    return environment / "bin" / "undertone", folder / "project"


@pytest.mark.e2e
def test_the_readmes_python_runs_from_a_wheel(tmp_path):
    undertone, project = install(wheel, tmp_path)
    shutil.copytree(ROOT / "examples", project / "examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    checks = "print(ut.__file__, len(rated), rated.sici.count(), replies.text[1].strip())"
    said = run(project, undertone.with_name("python"), "-c", "\n".join([*blocks, checks]))
    assert re.search(rf"{re.escape(str(tmp_path))}\S+ 44 44 \S", said), said
    assert any((project / ".cache" / "undertone" / "calls").rglob("*.gz"))


@pytest.mark.e2e
@pytest.mark.parametrize("source", [wheel, pytest.param(git_url, marks=pytest.mark.slow)])
def test_the_command_writes_into_the_current_folder(source, tmp_path):
    undertone, project = install(source, tmp_path)
    (project / "config.yaml").write_text("seed: 1")
    assert run(project, undertone, "--init").splitlines() == [
        "Kept your config.yaml",
        "Wrote profiles/slurm/config.yaml",
    ]
    said = run(project, undertone, "--dry-run", "--profile", "profiles/slurm")
    said += run(project, undertone, PROMPTS)
    assert "slurm_partition=gpu" in said
    assert str(ROOT / "sample") not in said
    assert len(read_table(project / PROMPTS)) == 20


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_command_runs_the_sample_to_the_same_tables(source, sample_run, tmp_path):
    undertone, project = install(source, tmp_path)
    shutil.copytree(sample_run[0] / ".cache", project / ".cache")  # which shows that a cache moves
    assert f"Report: {project}/results/sample/report.html" in run(project, undertone)
    assert_equal_tables(project, sample_run[0], but={"usage"})


@pytest.mark.e2e
def test_as_a_module_with_renamed_rules_it_draws_the_same(tmp_path):
    for name in ("checkout", "project"):
        (tmp_path / name).mkdir()
    checkout, project = copy_checkout(tmp_path / "checkout"), tmp_path / "project"
    (project / "Snakefile").write_text(
        'module undertone:\n    snakefile: "../checkout/Snakefile"\n    config: {"seed": 3}\n'
        "use rule * from undertone as theirs_*\n"
        "onstart:\n    undertone.onstart()\n"
    )
    assert "theirs_empathy_prompts" in snakemake(project, PROMPTS)
    snakemake(checkout, PROMPTS, "--config", "seed=3")
    assert read_table(project / PROMPTS).equals(read_table(checkout / PROMPTS))
    assert "rule theirs_report:" in snakemake(project, "--dry-run")

    text = (project / "Snakefile").read_text()
    (project / "Snakefile").write_text(
        text.replace('"seed": 3', '"models": {"minilm": {"id": "/x"}}')
    )
    assert "No job was started" in snakemake(project, succeeds=False)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_a_model_job_runs_in_the_conda_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CONSTRAINT", str(ROOT / "constraints.txt"))
    target = "results/sample/empathy/surface.parquet"
    assert "Activating conda environment" in snakemake(
        copy_checkout(tmp_path), target, "--sdm=conda"
    )
    assert len(read_table(tmp_path / target)) > 0
