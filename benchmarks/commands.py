"""Each subcommand that loads no model, beside the Python call in a new process."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import inputs
from benchmarks.ratio import Ratio, timed
from benchmarks.release import run_undertone

SIZES = 1000, 100_000
MOVE = "--data threads.csv --move apology --outcome score"
AUDIT = "--data audit.csv --set audit.encoder=null"
READ, LOAD = "pd.read_csv('audit.csv')", "ut.load_run('results/audit').answers"
# Each command, and the Python that comes nearest to it. The last three need the runs before.
CALLS = {
    f"audit {AUDIT}": "ut.audit('audit.csv', encoder=None)",
    "stance --data stance.csv --predictions said.csv --set audit.encoder=null": (
        "ut.audit('stance.csv', 'said.csv', encoder=None)"
    ),
    f"threads {MOVE}": "ut.effects(pd.read_csv('threads.csv'), ['apology'], 'score')",
    "measure --data measure.csv --formula polite~site --human-labels people.csv": (
        "ut.measure(pd.read_csv('measure.csv'), 'polite ~ site', "
        "human_labels=pd.read_csv('people.csv'))"
    ),
    f"labelling_sheet threads {MOVE} --name sheet": "pd.read_csv('threads.csv').sample(300)",
    f"check audit {AUDIT}": READ,
    f"estimate audit {AUDIT}": READ,
    f"publish audit {AUDIT}": LOAD,
    "compare audit stance": LOAD,
    "tables audit": LOAD,
}


def measure() -> Iterator[Ratio]:
    for size in SIZES:
        with TemporaryDirectory() as folder:
            _write_inputs(Path(folder), size)
            for typed, call in CALLS.items():
                words = shlex.split(typed)
                python = [sys.executable, "-c", f"import pandas as pd, undertone as ut; {call}"]
                _, ours = timed(partial(run_undertone, Path(), folder, *words))
                _, theirs = timed(
                    partial(subprocess.run, python, cwd=folder, check=True, capture_output=True)
                )
                work = f"`{words[0]}` on {size:,} rows ({ours:.1f} s)"
                yield Ratio(work, f"Python ({theirs:.1f} s)", theirs / ours)


def _write_inputs(folder: Path, size: int) -> None:
    rows = inputs.posts(size)
    tables = {"audit": inputs.audited(rows), "threads": inputs.threaded(rows)}
    tables["measure"], tables["people"] = inputs.measured(rows)
    stances = inputs.audited(rows).replace({"positive": "favor", "negative": "against"})
    sici = np.random.default_rng(0).random(size)
    tables["stance"] = stances.drop(columns="prediction").assign(target=rows.site, sici=sici)
    tables["said"] = stances[["id", "prediction"]]
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
