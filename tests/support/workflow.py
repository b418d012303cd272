"""Running the workflow as a user does, in a copy of the checkout."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd

from support import ROOT
from support.faults import Running
from undertone.storage import read_table

PARTS = [
    "Snakefile",
    "config.yaml",
    "envs",
    "examples",
    "presets",
    "profiles",
    "rules",
    "sample",
    "scripts",
    "src",
]


def copy_checkout(folder):
    for part in PARTS:
        (shutil.copytree if (ROOT / part).is_dir() else shutil.copy2)(ROOT / part, folder / part)
    return folder


def copy_run(checkout, folder):
    """Without Snakemake's own records, which hold the old paths of the sample's files."""
    return shutil.copytree(checkout, folder, ignore=shutil.ignore_patterns(".snakemake"))


def snakemake(folder, *arguments, succeeds=True):
    """Everything that it printed."""
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", "--cores=all", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def undertone(folder, *arguments, succeeds=True):
    """Everything that the command printed, on the code of `folder`."""
    return Running(folder, *arguments).ends(succeeds)


def commands_in(page):
    """The arguments of each `./run.sh` command in a page of the docs."""
    text = (ROOT / page).read_text(encoding="utf-8").replace("\\\n", "")
    lines = re.findall(r"^\./run\.sh\b(.*)", text, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def planned_jobs(folder, *arguments):
    """Each job's rule and resources."""
    output = snakemake(folder, "--dry-run", *arguments)
    blocks = re.findall(r"^rule (\w+):.*?^    resources: (.*?)$", output, re.M | re.S)
    return [
        {"rule": rule, **dict(re.findall(r"(\w+)=([^,]*)", resources))}
        for rule, resources in blocks
    ]


def planned_rules(folder, *arguments):
    return {job["rule"] for job in planned_jobs(folder, *arguments)}


def through_slurm(with_slurm, folder, *arguments):
    """The scheduler's records of the jobs, in the order of their submission."""
    # The cluster's GPU is only declared, and a job that is shown one that it cannot use stops.
    with (folder / "Snakefile").open("a") as snakefile:
        snakefile.write('os.environ.update(CUDA_VISIBLE_DEVICES="")\n')
    command = [with_slurm, sys.executable, ROOT / "tests" / "support" / "cluster.py", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "jobs.json").read_text())


def assert_equal_tables(folder, reference, but=(), least=100):
    tables = [path.relative_to(reference) for path in (reference / "results").rglob("*.parquet")]
    assert len(tables) > least
    for table in (table for table in tables if table.stem not in but):
        found, expected = read_table(folder / table), read_table(reference / table)
        pd.testing.assert_frame_equal(found, expected, obj=str(table))
