"""The command `concept` on its defaults, beside the latest release's on `laptop`.

Each side starts without a call cache. The weights must be present, or their download counts too.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.ratio import Ratio, timed
from benchmarks.release import LATEST, release_checkout, run_undertone

ARGUMENTS = ["concept", "--data", str(Path("examples/politeness.csv").absolute())]
ARGUMENTS += ["--preset", "laptop", "--name", "timed"]


def measure() -> Iterator[Ratio]:
    (now, width), (before, width_before) = map(_run, (Path(), release_checkout()))
    work = f"`concept` ({now:.0f} s, an interval {width:.2f} wide)"
    yield Ratio(work, f"commit {LATEST} ({before:.0f} s, {width_before:.2f})", before / now, 2)


def _run(checkout: Path) -> tuple[float, float]:
    """Return a run's seconds, and the width of its interval for `steering_works`."""
    with TemporaryDirectory() as folder:
        _, seconds = timed(partial(run_undertone, checkout, folder, *ARGUMENTS))
        answers = pd.read_parquet(Path(folder, "results/timed/answers.parquet"))
    works = answers.set_index("question_id").loc["steering_works"]
    return seconds, works.ci_high - works.ci_low
