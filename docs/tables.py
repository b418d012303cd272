"""Writes tables.md from a finished run: python docs/tables.py results/sample > docs/tables.md"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from undertone.storage import read_metadata

OPENING = """# Tables

Every table of the `sample` run, from its own metadata. The key is in bold, and `?` marks a column
that may be null. A table that is made for each model or seed is listed once. A figure's table is
described by its caption in the report. [Outputs](outputs.md) says which names are promised to stay.
"""


def lines(results: Path) -> Iterator[str]:
    yield OPENING
    yield "| file | holds | columns |\n| --- | --- | --- |"
    seen = set()
    for path in sorted(results.rglob("*.parquet"), key=lambda p: (len(p.parts), p)):
        about, name = read_metadata(path), path.relative_to(results)
        columns = ", ".join(
            (f"**{field.name}**" if field.name in about.key else field.name) + "?" * field.nullable
            for field in pq.read_schema(path)
        )
        if len(name.parts) < 3 or about.description not in seen:
            yield f"| `{name}` | {about.description * (name.parts[0] != 'figures')} | {columns} |"
        seen.add(about.description)


if __name__ == "__main__":
    print(*lines(Path(sys.argv[1])), sep="\n")
