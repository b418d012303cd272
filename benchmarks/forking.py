"""Whole runs whose jobs are forked, against runs in which each job imports its libraries."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.ratio import LEAST_GAIN, Ratio, in_turns
from benchmarks.release import run_undertone
from undertone.storage import read_table

EXAMPLES = Path("examples").absolute()
MOVES = ["--data", EXAMPLES / "moves.csv", "--move", "apology", "--outcome", "score"]
# Each run's arguments, the table that both sides must agree on, and the rounds.
RUNS = {
    "the effects of a move in examples/moves.csv": (["threads", *MOVES], "answers", 3),
    "the sample's stance study, with its calls cached": (["--studies", "stance"], "claims", 1),
}


def measure() -> Iterator[Ratio]:
    for work, (arguments, table, rounds) in RUNS.items():
        with TemporaryDirectory() as folder:
            run = partial(_run, Path(folder), arguments, table)
            run(fork=True)  # it fills the call cache
            ways = [partial(run, fork=True), partial(run, fork=False)]
            (ours, seconds), (theirs, their_seconds) = in_turns(ways, rounds)
        pd.testing.assert_frame_equal(ours, theirs)
        print(f"Forked, it took {seconds:.1f} s, and else {their_seconds:.1f} s.")
        yield Ratio(work, "fork_jobs=false", their_seconds / seconds, LEAST_GAIN)


def _run(folder: Path, arguments: list[str | Path], table: str, fork: bool) -> pd.DataFrame:
    for made in ("results", ".snakemake"):
        shutil.rmtree(folder / made, ignore_errors=True)
    settings = ["--preset", "sample", "--name", "timed", "--set", f"fork_jobs={fork}"]
    run_undertone(Path(), folder, *arguments, *settings)
    return read_table(folder / "results" / "timed" / f"{table}.parquet")
