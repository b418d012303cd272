"""The tables of what a run will use, and has used."""

from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table

_WHO = {"study": TEXT, "model": TEXT}
_COST = {"input_tokens": INTEGER, "output_tokens": INTEGER, "dollars": Nullable(NUMBER)}

FORECAST = Table(
    "The language-model calls that the run has still to make, with their likely tokens and price.",
    key=("study", "model"),
    columns={
        **_WHO,
        "provider": Nullable(TEXT),
        "calls": INTEGER,
        "cached": Nullable(INTEGER),
        **_COST,
        "price_date": Nullable(TEXT),
    },
)
USAGE = Table(
    "The language-model calls of this run, over all of its attempts. Cached ones were answered "
    "from the call cache, and cost nothing. Dollars are at the catalogue's prices. An unconfirmed "
    "call lost its reply or came with no token count: it adds no tokens, and the most that it can "
    "have cost.",
    key=("study", "model"),
    columns={**_WHO, "calls": INTEGER, "cached": INTEGER, "unconfirmed": INTEGER, **_COST},
)
