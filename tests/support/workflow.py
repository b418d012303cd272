"""Running the workflow as a user does, in a copy of the checkout."""

import re
import shutil
import subprocess
import sys

from support import ROOT

PARTS = ["Snakefile", "config.yaml", "envs", "presets", "rules", "sample", "scripts", "src"]


def copy_checkout(folder):
    for part in PARTS:
        (shutil.copytree if (ROOT / part).is_dir() else shutil.copy2)(ROOT / part, folder / part)
    return folder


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


def planned_rules(folder, *arguments):
    output = snakemake(folder, "--dry-run", *arguments)
    return set(re.findall(r"^(?:local)?rule (\w+):", output, flags=re.MULTILINE))
