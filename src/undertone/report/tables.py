"""The tables that every paper and question hands to the report, and the ledger itself."""

from collections.abc import Iterable

import pandas as pd

from undertone.report.verdict import Evidence
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Columns, Nullable, Table
from undertone.status import Status

EVIDENCE = Table(
    "Each measured claim's statistic, and the state of the controls that it rests on. "
    "`spoilt` gives the reason where the comparison is invalid.",
    key=("claim_id", "subject"),
    columns={
        "claim_id": TEXT,
        "subject": TEXT,
        **ESTIMATE,
        "threshold": Nullable(NUMBER),
        "margin": Nullable(NUMBER),
        "coarse": TEXT,
        "fine": TEXT,
        "floor": Nullable(NUMBER),
        "note": TEXT,
        "spoilt": TEXT,
    },
)
COUNTS = Table(
    "What was kept, dropped or unreadable.",
    key=("what",),
    columns={"what": TEXT, "n": INTEGER, "out_of": INTEGER},
)
FINDINGS = Table(
    "What each figure or table of the report, named in `exhibit`, and its control showed. The "
    "report opens with the headlines.",
    key=("exhibit", "position"),
    columns={"exhibit": TEXT, "position": INTEGER, "headline": FLAG, "sentence": TEXT},
)
OWN_TABLES = Table(
    "How each of the user's tables was read: its rows, its columns, and what was dropped.",
    key=("study", "position"),
    columns={"study": TEXT, "position": INTEGER, "sentence": TEXT},
)
# The columns that the report's layouts need. Each study describes its own table.
REPLIES_SHOWN: Columns = {
    **dict.fromkeys(["prompt", "direction", "condition"], TEXT),
    "alpha": Nullable(NUMBER),
    "text": Nullable(TEXT),
}
CONVERSATION: Columns = {"depth": INTEGER, "text": TEXT, "tags": Nullable(TEXT), "note": TEXT}

CLAIMS = Table(
    "The ledger: each of the papers' claims, with its verdict. The intervals of a claim's rows are "
    "95% intervals together.",
    key=("claim_id", "subject"),
    columns={
        "claim_id": TEXT,
        "subject": Nullable(TEXT),
        "study": TEXT,
        "claim": TEXT,
        "statistic": TEXT,
        "paper_finding": TEXT,
        **ESTIMATE,
        "threshold": Nullable(NUMBER),
        "margin": Nullable(NUMBER),
        "verdict": TEXT,
        "setup": TEXT,
        "reason": TEXT,
    },
)
ANSWERS = Table(
    "The answers to your own questions: yes, no or cannot tell, each with its estimate, its 95% "
    "interval and its reason.",
    key=("study", "question_id", "subject"),
    columns={
        "study": TEXT,
        "question_id": TEXT,
        "subject": TEXT,
        "question": TEXT,
        "answer": TEXT,
        **ESTIMATE,
        "threshold": NUMBER,
        "margin": Nullable(NUMBER),
        "n": INTEGER,
        "n_needed": Nullable(INTEGER),
        "reason": TEXT,
    },
)


Selections = dict[str, pd.Series]  # for each thing that is counted, a flag on each row


def tally(selections: Selections) -> pd.DataFrame:
    """Return the table `COUNTS`: for each of the `selections`, how many of its flags are set."""
    rows = [(what, int(flags.sum()), len(flags)) for what, flags in selections.items()]
    return pd.DataFrame(rows, columns=["what", "n", "out_of"])


def by_status(noun: str, statuses: pd.Series) -> Selections:
    """Select the rows with status `ok`, and those with each other status that occurs."""
    occurring = [status for status in Status if status == Status.OK or (statuses == status).any()]
    return {f"{noun} with status {status}": statuses == status for status in occurring}


# Stored tables keep the column's name from format version 1.
FIELD, COLUMN = "invalid_reason", "spoilt"


def evidence_table(evidence: Iterable[Evidence]) -> pd.DataFrame:
    """Lay evidence out as the table `EVIDENCE`."""
    rows = pd.DataFrame(evidence, columns=list(Evidence.__dataclass_fields__))
    return rows.rename(columns={FIELD: COLUMN})


def read_evidence(table: pd.DataFrame) -> list[Evidence]:
    """Read the evidence back from the rows of its table."""
    return [Evidence(**row) for row in table.rename(columns={COLUMN: FIELD}).to_dict("records")]
