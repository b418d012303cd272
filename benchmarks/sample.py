"""The whole sample beside the latest release's, from an empty cache with the weights present."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.ratio import Ratio, timed
from benchmarks.release import LATEST, release_checkout, run_undertone

PARTS = ["Snakefile", "pyproject.toml", "envs", "presets", "rules", "sample", "scripts", "src"]


def prepared(source: Path, checkout: Path) -> Path:
    """Copy a checkout without results or caches, compile it, and have its weights fetched."""
    checkout.mkdir()
    for part in PARTS:
        (shutil.copytree if (source / part).is_dir() else shutil.copy)(
            source / part, checkout / part
        )
    (checkout / "config.yaml").write_text("preset: sample")
    subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "src"], check=True)
    run_undertone(checkout, checkout, "--until", "weights")
    for folder in ("results", ".snakemake"):
        shutil.rmtree(checkout / folder)
    return checkout


def measure() -> Iterator[Ratio]:
    with TemporaryDirectory() as folder:
        theirs = prepared(release_checkout(), Path(folder, "release"))
        ours = prepared(Path(), Path(folder, "current"))
        # Ours goes first, so that it is not the release that reads the weights from a cold disk.
        now, before = (timed(partial(run_undertone, side, side))[1] for side in (ours, theirs))
    print(f"The sample took {now:.0f} s, and {before:.0f} s at {LATEST}.")
    yield Ratio("the whole sample, from an empty cache", f"commit {LATEST}", before / now, 1)
