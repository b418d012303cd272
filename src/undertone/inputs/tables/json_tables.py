"""Reads JSON Lines, or a JSON array of objects. A nested field is a column such as meta.score."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any

from undertone.errors import InputError
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.rows import Candidate, Row, filter_positions, gather
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.streams import MAX_BYTES, Lines, whole_text

# Objects whose nested fields are all listed. Later, only those that lead to a wanted one are, as
# keys can be data, such as the ids of a post's pictures.
SURVEYED = 100
FILTER_WITHIN = 10_000  # objects, after which a misspelt filter is refused without reading on


def json_candidates(file: OwnFile, wanted: Collection[str], max_rows: int) -> Iterator[Candidate]:
    """Read a JSON table's wanted fields in one pass, as its last object completes its header."""
    fields = _Fields({*wanted, *map(normalised, file.filter)})
    cells = gather(fields.rows(_objects(file), file), file, max_rows)
    yield Candidate(None, fields.header(), lambda positions: cells)


class _Fields:
    """Picks the wanted values from objects, and keeps the names of all that it meets."""

    def __init__(self, wanted: Collection[str]) -> None:
        self.wanted = wanted
        self.parents = {name[:n] for name in wanted for n, sign in enumerate(name) if sign == "."}
        self.normalised = cache(normalised)
        self.names: dict[str, str | None] = {}  # each field's normalised name, if it is wanted
        self.nested: set[str] = set()
        self.plain: set[str] = set()
        self.keys: set[str] = set()  # of the objects themselves, and not of their fields
        self.useful_keys: list[str] = []

    def header(self) -> list[str]:
        """List the fields, without those that only ever hold other fields."""
        return [name for name in self.names if name in self.plain or name not in self.nested]

    def rows(self, objects: Iterable[tuple[int, Any]], file: OwnFile) -> Iterator[Row]:
        for count, (number, found) in enumerate(objects):
            if not isinstance(found, dict):
                raise InputError(
                    f"{file.locate(number)}: this is no JSON object. Write each row as one, as in "
                    '{"text": "..."}.'
                )
            found, row = _with_answers(found), dict[str, object]()
            self._pick(
                found if count < SURVEYED else self._useful(found), "", row, count < SURVEYED
            )
            if count == FILTER_WITHIN:
                filter_positions(file, self.header())
            if any(value not in (None, "") for value in found.values()):
                yield number, row

    def _useful(self, found: dict[str, Any]) -> dict[str, Any]:
        """Skip the dozens of unwanted fields of a dump's object, unless it has a new one."""
        if self.keys.issuperset(found):
            return {key: found[key] for key in self.useful_keys if key in found}
        useful = {*self.wanted, *self.parents}
        self.useful_keys += [
            key for key in found if key not in self.keys and normalised(key) in useful
        ]
        self.keys.update(found)
        return found

    def _pick(self, found: dict[str, Any], prefix: str, row: dict[str, Any], survey: bool) -> None:
        names = self.names
        for key, value in found.items():
            if (name := prefix + key) not in names:
                names[name] = ours if (ours := self.normalised(name)) in self.wanted else None
            if is_nested := type(value) is dict:
                if survey or self.normalised(name) in self.parents:
                    self._pick(value, f"{name}.", row, survey)
                self.nested.add(name)
            if (kept := names[name]) and value is not None:
                row[kept] = value
                if not is_nested:
                    self.plain.add(name)


def _objects(file: OwnFile) -> Iterator[tuple[int, Any]]:
    """Yield each row with its line's number, or in an array with its position from 1."""
    lines = Lines(file, longest=MAX_BYTES)  # an array is often written on one line
    if next(filter(str.strip, lines), "").lstrip().startswith("["):
        return enumerate(_parsed(whole_text(file), file, None), start=1)
    numbered = enumerate(Lines(file), start=1)
    return ((n, _parsed(line, file, n)) for n, line in numbered if not line.isspace())


def _parsed(text: str, file: OwnFile, row: int | None) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", error) if row else error
        raise InputError(
            f"{file.locate(row)}: this is no JSON ({why}). A JSON table is an array of objects, or "
            "has one object on each line. Any other table needs its suffix, as in .csv or .csv.gz."
        ) from None


def _with_answers(task: dict[str, Any]) -> dict[str, Any]:
    """Give a task of Label Studio's export a field for each choice that its annotators made.

    The first annotator's has its question's name, such as `apology`, and the next one's is
    `apology 2`. What was imported stays under `data`, so it is never taken for an answer.
    """
    if not isinstance(task.get("annotations"), list) or "data" not in task:
        return task
    answers, seen = {}, Counter[str]()
    for annotation in task["annotations"]:
        match annotation:
            case {"result": list(results)} if not annotation.get("was_cancelled"):
                for name, choice in filter(None, map(_choice, results)):
                    seen[name] += 1
                    answers[name if seen[name] == 1 else f"{name} {seen[name]}"] = choice
    return task | answers


def _choice(result: object) -> tuple[str, object] | None:
    match result:
        case {"from_name": str(name), "value": {"choices": [one]} | {"rating": one}}:
            return name, one
        case {"from_name": str(name), "value": {"choices": [_, *_] as several}}:
            return name, several
    return None
