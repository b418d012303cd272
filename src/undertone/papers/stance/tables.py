"""The declarations of the stance study's tables of items, ratings and predictions."""

from dataclasses import replace

from undertone.inputs.items.reader import ITEMS
from undertone.schema import FLAG, INTEGER, TEXT, Nullable, Table

SAMPLE = Table(
    "The items that are rated and predicted. Smaller samples take each corpus's first turns.",
    key=("item_id",),
    columns={**ITEMS.columns, "turn": INTEGER},
)
TRAINING = replace(ITEMS, description="The training items whose text is no test item's.")
EXEMPLARS = Table(
    "What the methods may show beside each item. cross_corpus marks those of another corpus.",
    key=("item_id", "slot", "position"),
    columns={
        "item_id": TEXT,
        "slot": TEXT,
        "position": INTEGER,
        "source_id": TEXT,
        "target": Nullable(TEXT),
        "text": TEXT,
        "label": Nullable(TEXT),
        "cross_corpus": FLAG,
    },
)
PREDICTIONS = Table(
    "Each model's stance for each item. An unreadable reply is null, never 'none'. cut_notes "
    "counts the method's notes that reached their cap, and were used as far as they went.",
    key=("item_id", "model", "method"),
    columns={
        **dict.fromkeys(["item_id", "model", "method", "family"], TEXT),
        "label": Nullable(TEXT),
        "status": TEXT,
        "cut_notes": INTEGER,
        "cross_corpus": FLAG,
    },
)
PASSAGES = Table(
    "The user's background passages, without any that is a test item's text.",
    key=("source_id",),
    columns={"source_id": TEXT, "text": TEXT},
)
