"""`./run.sh bench [NAME ...]` runs the named benchmarks, or all but `scale`."""

import sys
from importlib import import_module
from pathlib import Path

import pandas as pd

from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.storage import Provenance, write_table

USUAL = ["steering", "rating", "trees", "hosted", "kernels", "breakpoints"]
TABLE = Table(
    "Undertone's speed over its baseline's, measured in one run.",
    key=("work", "baseline"),
    columns={"work": TEXT, "baseline": TEXT, "ratio": NUMBER, "target": Nullable(NUMBER)},
)

names = sys.argv[1:] or USUAL
if unknown := set(names) - {*USUAL, "scale"}:
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are {', '.join(USUAL)} and scale.")
rows = pd.DataFrame(row for name in names for row in import_module(f"benchmarks.{name}").measure())
path = Path("results", f"{'_'.join(['benchmarks', *sys.argv[1:]])}.parquet")
write_table(path, rows, TABLE, Provenance())
print(
    rows.to_string(index=False, na_rep="", float_format="{:.3f}".format), f"Wrote {path}", sep="\n"
)
