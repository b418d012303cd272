"""The whole command `undertone estimate` for the preset `paper`, against the first release's."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.ratio import SETTINGS, Ratio, timed
from benchmarks.release import BASELINE, release_checkout, run_undertone
from undertone.papers.sources import BY_PATH, SOURCES

COUNTS = ["calls", "input_tokens", "output_tokens"]
# The release knows no successors, so ours must keep the papers' models once those are retired.
SAME_MODELS = "retired_models=keep"


def measure() -> Iterator[Ratio]:
    data = Path(os.environ.get("UNDERTONE_DATA", SETTINGS.data_dir)).absolute()
    if missing := [path for path, source in BY_PATH.items() if not source.locate(data).exists()]:
        sys.exit(
            f"The benchmark `estimate` needs the real corpora, and {data} lacks {len(missing)} of "
            f"their files, such as {missing[0]}. Set UNDERTONE_DATA to their folder, or download "
            "them with: ./run.sh estimate --config preset=paper"
        )
    ours, seconds = _estimate(Path(), data, SAME_MODELS)
    released, released_seconds = _estimate(release_checkout(), data)
    print(f"{ours.calls.sum():,} calls took {seconds:.0f} s, and {released_seconds:.0f} s before.")
    # The other two studies make more calls than the release's, for their further controls.
    same = ours.index.get_level_values("study") == "stance"
    pd.testing.assert_frame_equal(ours[same], released.loc[ours.index[same]], check_exact=True)
    work = "`estimate` for `paper`, with the corpora read"
    yield Ratio(work, BASELINE, released_seconds / seconds, 3)


def _estimate(checkout: Path, data: Path, *settings: str) -> tuple[pd.DataFrame, float]:
    """The counts and the command's seconds, which include drawing each study's items."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*targets: str) -> None:
            config = ["--config", "preset=paper", f"data_dir={data}", *settings]
            run_undertone(checkout, folder, *targets, *config)

        run(*(f"results/paper/corpora/{corpus}.parquet" for corpus in SOURCES))
        _, seconds = timed(lambda: run("estimate"))
        table = pd.read_parquet(Path(folder, "results/paper/estimate.parquet"))
    return table.set_index(["study", "model"])[COUNTS].sort_index().astype(int), seconds
