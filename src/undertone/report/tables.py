"""The tables that every study hands to the report, and the ledger itself."""

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Columns, Nullable, Table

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
    "The ledger: each of the papers' claims, with its verdict.",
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
