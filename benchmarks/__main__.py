from pathlib import Path

import pandas as pd

from benchmarks import breakpoints, hosted, linear, trees
from undertone.schema import NUMBER, TEXT, Table
from undertone.storage import Provenance, write_table

TABLE = Table(
    "Undertone's speed over its baseline's, measured in one run.",
    key=("work", "baseline"),
    columns={"work": TEXT, "baseline": TEXT, "ratio": NUMBER, "target": NUMBER},
)

measured = [*hosted.measure(), *linear.measure(), *breakpoints.measure(), *trees.measure()]
rows = pd.DataFrame(measured, columns=list(TABLE.columns))
Path("results").mkdir(exist_ok=True)
write_table(Path("results/benchmarks.parquet"), rows, TABLE, Provenance())
print(rows.to_string(index=False, float_format="{:.3f}".format))
