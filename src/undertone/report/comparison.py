"""What differs between two runs. It needs only what the tables of every release record."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.report.contents import CONTENTS_FILE, Contents
from undertone.report.rendering import with_interval
from undertone.report.runs import Run
from undertone.report.verdict import Verdict
from undertone.storage import Provenance

ABSENT = "not in this run"
# Hashes, and what the other parts of the comparison say.
NOT_SETTINGS = {"code", "claims", "substitutions", "source", "notice", "stream", "declaration"}
RECORDED = ("id", "revision", "dtype", "device")
COLUMNS = ["study", "id", "question", "subject", "result", "value", "ci_low", "ci_high"]


@dataclass(frozen=True)
class Comparison:
    """The differences between two runs. Each table has a column for either run, `a` and `b`.

    Attributes:
        settings: The settings that differ, among the steps that both runs have.
        models: The models that differ.
        inputs: The sentences on the user's tables that only one run has.
        changed_code: The steps whose code differs.
        results: Every verdict and answer, with both estimates. `changed` says whether it differs,
            and `apart` whether the two intervals have no value in common.
        notices: The warnings of either run's report, such as that it is on the sample.
    """

    settings: pd.DataFrame
    models: pd.DataFrame
    inputs: pd.DataFrame
    changed_code: list[str]
    results: pd.DataFrame
    notices: list[str]


def compare(a: Run, b: Run) -> Comparison:
    """Return what differs between the runs `a` and `b`."""
    made = [_provenance(run) for run in (a, b)]
    shared = [job for job in made[0].settings if job in made[1].settings]
    settings = [
        (job.partition("_")[0] if "_" in job else "", *row)
        for job in shared
        for row in _differences(*(dict(_flat(one.settings[job])) for one in made))
    ]
    models = [
        {name: ", ".join(str(m[k]) for k in RECORDED if m.get(k)) for name, m in one.models.items()}
        for one in made
    ]
    first, second = (
        list(run.table("own_tables").sentence) if "own_tables" in run.tables else []
        for run in (a, b)
    )
    inputs = [(s, "") for s in first if s not in second] + [
        ("", s) for s in second if s not in first
    ]
    code = (job for job in shared if len({str(m.settings[job].get("code")) for m in made}) > 1)
    return Comparison(
        pd.DataFrame(settings, columns=["study", "setting", "a", "b"]).drop_duplicates(
            ["setting", "a", "b"]
        ),
        pd.DataFrame(_differences(*models), columns=["model", "a", "b"]),
        pd.DataFrame(inputs, columns=["a", "b"]),
        sorted({job.partition("/")[0] for job in code}),
        _side_by_side(_results(a), _results(b)),
        list(dict.fromkeys([*_notices(a), *_notices(b)])),
    )


def _notices(run: Run) -> list[str]:
    chapters = Contents.read(path).chapters if (path := run.folder / CONTENTS_FILE).exists() else []
    return [chapter.notice for chapter in chapters if chapter.notice]


def _provenance(run: Run) -> Provenance:
    if not (names := [name for name in ("claims", "answers", "usage") if name in run.tables]):
        raise InputError(
            f"The run in {run.folder} has no verdicts or answers yet. Finish it first."
        )
    made = Provenance()
    for name in names:
        made |= run.metadata(name).provenance
    return made


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if key in NOT_SETTINGS:
            continue
        if isinstance(value, Mapping) and {"name", "id"} <= set(value):
            yield f"{prefix}{key}", value["name"]  # a model, whose record is compared by itself
        elif isinstance(value, Mapping):
            yield from _flat(value, prefix if key == "settings" else f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value)


def _differences(a: Mapping[str, str], b: Mapping[str, str]) -> list[tuple[str, str, str]]:
    pairs = ((key, a.get(key, ABSENT), b.get(key, ABSENT)) for key in {**a, **b})
    return [row for row in pairs if row[1] != row[2]]


def _results(run: Run) -> pd.DataFrame:
    parts = [run.answers.rename(columns={"question_id": "id", "answer": "result"})[COLUMNS]]
    if "claims" in run.tables:
        claims = run.claims.rename(columns={"claim_id": "id", "claim": "question"})
        measured = claims[claims.subject.notna() | (claims.verdict != Verdict.NOT_RUN)]
        parts.append(measured.rename(columns={"verdict": "result"})[COLUMNS])
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(subject=rows.subject.fillna(""))


def _side_by_side(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for study, key in dict.fromkeys(map(tuple, pd.concat([a, b])[["study", "id"]].to_numpy())):
        ours, theirs = (
            {r.subject: r for r in t[(t.study == study) & (t.id == key)].itertuples()}
            for t in (a, b)
        )
        rows += [_row(*pair) for pair in _pairs(ours, theirs)]
    columns = [*COLUMNS[:4], "a", "estimate_a", "b", "estimate_b", "changed", "apart"]
    return pd.DataFrame(rows, columns=columns).astype({"changed": bool, "apart": bool})


def _pairs(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> list[tuple[Any, Any]]:
    """Pair rows by their subject. If one is left on each side, as of two models, pair those."""
    both = [(row, theirs[subject]) for subject, row in ours.items() if subject in theirs]
    left = [row for subject, row in ours.items() if subject not in theirs]
    right = [row for subject, row in theirs.items() if subject not in ours]
    if len(left) == len(right) == 1:
        return [*both, (left[0], right[0])]
    return [*both, *((row, None) for row in left), *((None, row) for row in right)]


def _row(a: Any, b: Any) -> tuple[Any, ...]:
    either, present = a or b, [row for row in (a, b) if row]
    sides = [
        (row.result, with_interval(row.value, row.ci_low, row.ci_high)) if row else (ABSENT, "")
        for row in (a, b)
    ]
    subject = " | ".join(dict.fromkeys(row.subject for row in present))
    apart = bool(a and b and (a.ci_low > b.ci_high or b.ci_low > a.ci_high))
    changed = bool(a and b and a.result != b.result)
    return either.study, either.id, either.question, subject, *sides[0], *sides[1], changed, apart
