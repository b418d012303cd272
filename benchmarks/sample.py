"""The whole sample beside the first release's, from an empty cache with the weights present."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.ratio import SETTINGS, Ratio, timed
from benchmarks.release import BASELINE, release_checkout, run_undertone

PARTS = ["Snakefile", "pyproject.toml", "envs", "presets", "rules", "sample", "scripts", "src"]
RESULTS = Path("results", "sample")
TARGET = 2
MODELS = ["smollm2-135m", "flan-t5-small", "flan-t5-base", "minilm", "minilm-l12"]
# None of the user's settings. The release pins no weights, so it is given ours.
CONFIG = {
    "preset": "sample",
    "models": {name: {"revision": SETTINGS.model(name).revision} for name in MODELS},
}
REPLACED = {Path(RESULTS, "threads/labeller/teacher.parquet")}  # the layer teaches the labeller


def prepared(source: Path, checkout: Path) -> Path:
    """Copy a checkout without results or caches, compile it, and have its weights fetched."""
    checkout.mkdir()
    for part in PARTS:
        (shutil.copytree if (source / part).is_dir() else shutil.copy)(
            source / part, checkout / part
        )
    (checkout / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "src"], check=True)
    run_undertone(checkout, checkout, "--until", "weights")
    for folder in ("results", ".snakemake"):
        shutil.rmtree(checkout / folder)
    return checkout


def made(checkout: Path) -> set[Path]:
    """The tables, figures and pages of a run."""
    files = (path.relative_to(checkout) for path in (checkout / RESULTS).rglob("*"))
    return {path for path in files if path.suffix in {".parquet", ".png", ".pdf", ".html"}}


def measure() -> Iterator[Ratio]:
    with TemporaryDirectory() as folder:
        theirs = prepared(release_checkout(), Path(folder, "release"))
        ours = prepared(Path(), Path(folder, "current"))
        # Ours goes first, so that it is not the release that reads the weights from a cold disk.
        now, before = (timed(partial(run_undertone, side, side))[1] for side in (ours, theirs))
        if missing := made(theirs) - made(ours) - REPLACED:
            raise RuntimeError(f"The sample no longer makes {', '.join(map(str, sorted(missing)))}")
    print(
        f"The sample took {now:.0f} s on {os.cpu_count()} cores, and {before:.0f} s at {BASELINE}."
    )
    yield Ratio("the whole sample, from an empty cache", BASELINE, before / now, TARGET)
