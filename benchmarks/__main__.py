"""`./run.sh bench [NAME ...]` runs the named benchmarks, or all but those in `LONG`."""

import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.storage import Provenance, write_table

USUAL = ["steering", "rating", "trees", "hosted", "breakpoints"]
USUAL += ["kernels", "sharing", "forking"]
LONG = ["scale", "dumps", "precision", "ledger", "sample", "gpu", "gpu_memory"]
LONG += ["entailment", "functions", "commands", "concept_command", "student"]
TABLE = Table(
    "Undertone's speed over its baseline's, measured in one run.",
    key=("work", "baseline"),
    columns={"work": TEXT, "baseline": TEXT, "ratio": NUMBER, "target": Nullable(NUMBER)},
)

names = sys.argv[1:] or USUAL
if unknown := set(names) - {*USUAL, *LONG}:
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are {', '.join(USUAL + LONG)}.")
path, rows = Path("results", f"{'_'.join(['benchmarks', *sys.argv[1:]])}.parquet"), []
for name in names:
    for row in import_module(f"benchmarks.{name}").measure():
        rows.append(row)
        write_table(path, pd.DataFrame(rows), TABLE, Provenance())
        print(f"{row.ratio:8.3f} (target: {row.target})  {row.work}, beside {row.baseline}")
print(f"Wrote {path}")
