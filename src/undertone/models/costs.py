"""The tables of what a run will use and has used, and its cost estimate in words."""

from collections.abc import Iterable, Mapping
from dataclasses import fields

import pandas as pd

from undertone.models.usage import UsageRecord
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.wording import duration, listed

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


def usage(records: Iterable[tuple[str, UsageRecord]]) -> pd.DataFrame:
    """Sum usage records into `USAGE`. One call without a price makes its model's dollars null."""
    columns = ["study", *(field.name for field in fields(UsageRecord))]
    rows = pd.DataFrame([{"study": study, **vars(r)} for study, r in records], columns=columns)
    groups = rows.drop(columns="id").astype({"dollars": float}).groupby(list(USAGE.key))
    return groups.sum(skipna=False).reset_index()


def describe_estimate(forecast: pd.DataFrame, spent: float, budget: float | None) -> str:
    """Write the `FORECAST` table as text, with a line on whether its total fits the budget."""
    counts = ["calls", "cached", "input_tokens", "output_tokens"]
    shown = forecast.assign(
        **{column: list(map(_count, forecast[column])) for column in counts},
        dollars=list(map(_money, forecast.dollars)),
    ).fillna({"provider": "local", "price_date": "-"})
    table = shown.rename(columns=lambda name: name.replace("_", " ")).to_string(index=False)

    total, unpriced = forecast.dollars.sum(), forecast.model[forecast.dollars.isna()].unique()
    without = f", without {', '.join(unpriced)}" if len(unpriced) else ""
    if budget is None:
        outlook = "There is no budget."
    elif spent + total > budget:
        outlook = f"The run would stop at its budget of {_money(budget)}: raise `budget`."
    else:
        outlook = f"The budget is {_money(budget)}."
    table = table if len(forecast) else "No language model is called."
    return f"{table}\n\nTo pay: about {_money(total)}{without}. Spent: {_money(spent)}. {outlook}"


def describe_time(seconds: Mapping[str, float]) -> str:
    """Write a line on how long each study will take."""
    each = listed(f"{duration(time)} for {study}" for study, time in seconds.items())
    return (
        f"Time: about {duration(sum(seconds.values()))}{f' ({each})' * (len(seconds) > 1)}, from "
        "an empty cache on this machine's CPU. A GPU is faster."
    )


def describe_downloads(gigabytes: Mapping[str, float | None]) -> str:
    """Write a line on the models that are still to be downloaded."""
    known = {name: size for name, size in gigabytes.items() if size}
    parts = [f"about {sum(known.values()):.1f} GB for {listed(known)}"] * bool(known)
    parts += [f"{name}, whose size is unknown" for name in gigabytes if name not in known]
    return f"To download: {'; '.join(parts) or 'nothing'}."


def _count(number: int | None) -> str:
    return "-" if pd.isna(number) else f"{number:,}"


def _money(dollars: float) -> str:
    if pd.isna(dollars):
        return "no price"
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
