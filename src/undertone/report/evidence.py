"""A study's evidence as a table, and back."""

from collections.abc import Iterable

import pandas as pd

from undertone.report.verdict import Evidence

# Stored tables keep the column's name from format version 1.
FIELD, COLUMN = "invalid_reason", "spoilt"


def evidence_table(evidence: Iterable[Evidence]) -> pd.DataFrame:
    """Lay evidence out as the table `EVIDENCE`."""
    rows = pd.DataFrame(evidence, columns=list(Evidence.__dataclass_fields__))
    return rows.rename(columns={FIELD: COLUMN})


def read_evidence(table: pd.DataFrame) -> list[Evidence]:
    """Read the evidence back from the rows of its table."""
    return [Evidence(**row) for row in table.rename(columns={COLUMN: FIELD}).to_dict("records")]
