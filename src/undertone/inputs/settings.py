"""The setting `own`. presets/base.yaml explains each key."""

from datetime import UTC, datetime
from pathlib import Path
from re import error as PatternError
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from undertone.inputs.tables.sources import (
    COMPRESSED_SUFFIXES,
    JSON_SUFFIXES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    YAML_WORDS,
    uncompressed,
)
from undertone.inputs.tables.sources import OwnFile as OwnFile
from undertone.section import OrNone, Section, or_none

MOST_MOVES = 50
READING = ("columns", "labels", "filter", "encoding", "date_format", "decimal")
TableName = Literal[
    "stance",
    "stance_training",
    "stance_ratings",
    "predictions",
    "threads",
    "concept",
    "concept_prompts",
    "concept_pairs",
    "concept_side_prompts",
    "passages",
    "human_labels",
    "measure",
    "audit",
]
# The table that a setting is about, where its name does not start with that table's.
NEEDS = dict.fromkeys(["moves", "outcome", "covariates"], "threads")


def _file(*suffixes: str) -> AfterValidator:
    def check(path: Path) -> Path:
        if not (path := path.expanduser()).is_file():
            raise ValueError("is not a file")
        if path.suffix.casefold() not in suffixes:
            raise ValueError(f"must end in {', '.join(suffixes)}")
        return path

    return AfterValidator(check)


def _is_a_table(path: Path) -> Path:
    inner = uncompressed(path)
    if inner != path and inner.suffix.casefold() not in (*TEXT_SUFFIXES, *JSON_SUFFIXES):
        raise ValueError("is a compressed workbook or Parquet file, so unpack it first")
    return path


def _word(value: object) -> str:
    """Turn a value back into text, as YAML reads 0 as a number and null as None."""
    return "null" if value is None else str(value)


def _spellings(value: object) -> list[str]:
    """List what the user may have typed, as YAML reads yes, on and true alike."""
    return YAML_WORDS[str(value)] if isinstance(value, bool) else [_word(value)]


def _as_headers(mapping: object) -> object:
    if not isinstance(mapping, dict):
        return mapping
    return {_word(key): _word(value) for key, value in mapping.items()}


def _as_labels(mapping: object) -> object:
    if not isinstance(mapping, dict):
        return mapping
    quoted_last = sorted(mapping.items(), key=lambda pair: not isinstance(pair[0], bool))
    return {word: _word(value) for key, value in quoted_last for word in _spellings(key)}


def _as_values(given: object) -> object:
    values = given if isinstance(given, list) else [given]
    if any(isinstance(value, list | dict) for value in values):
        raise ValueError("must be a value, or a list of values")
    return [word for value in values for word in ([""] if value is None else _spellings(value))]


def _is_an_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError("is no encoding that Python knows, such as cp1252 or utf-16") from None
    return name


def _is_a_date_format(given: str) -> str:
    day = datetime(2026, 3, 14, tzinfo=UTC)
    try:
        whole = datetime.strptime(day.strftime(given), given).date() == day.date()
    except (ValueError, PatternError):
        whole = False
    if not whole and given not in {"day_first", "month_first", "excel"}:
        raise ValueError(
            "must be day_first, month_first, excel, or a strptime pattern with a day, a month and "
            "a year, such as '%d/%m/%Y %H:%M'"
        )
    return given


def _as_names(given: object) -> object:
    """The command line delivers `moves=apology,insult` as one string."""
    if or_none(given) is None:
        return []
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


def _as_definitions(given: object) -> object:
    names = _as_names(given)
    return dict.fromkeys(map(str, names)) if isinstance(names, list) else names


LabelName = Annotated[str, Field(min_length=1, max_length=60)]
Definitions = Annotated[
    dict[LabelName, OrNone[Annotated[str, Field(min_length=1, max_length=1000)]]],
    BeforeValidator(_as_definitions),
    Field(max_length=MOST_MOVES),
]
Level = Annotated[int | str, Field(union_mode="left_to_right")]  # of a rating, or a class
TableFile = OrNone[
    Annotated[Path, _file(*TABLE_SUFFIXES, *COMPRESSED_SUFFIXES), AfterValidator(_is_a_table)]
]
Values = Annotated[list[str], BeforeValidator(_as_values), Field(min_length=1)]


class OwnSettings(Section):
    """The user's files, and how each table is read."""

    stance: TableFile
    stance_target: OrNone[Annotated[str, Field(min_length=1, max_length=1000)]]
    stance_training: TableFile
    stance_ratings: TableFile
    predictions: TableFile
    audit: TableFile
    passages: TableFile
    methods: Annotated[
        list[Annotated[Path, _file(".yaml", ".yml", ".py")]],
        BeforeValidator(lambda paths: [paths] if isinstance(paths, str) else paths),
    ]
    threads: TableFile
    threads_model: OrNone[Annotated[Path, _file(".safetensors")]]
    moves: Definitions
    outcome: Annotated[Definitions, Field(max_length=1)]
    covariates: Annotated[list[LabelName], BeforeValidator(_as_names)]
    human_labels: TableFile
    student: OrNone[str]
    measure: TableFile
    measure_formula: OrNone[str]
    measure_labels: Annotated[
        dict[LabelName, OrNone[str | dict[Level, str]]], BeforeValidator(_as_definitions)
    ]
    measure_cluster: OrNone[str]
    concept: TableFile
    concept_name: OrNone[Annotated[str, Field(min_length=1, max_length=60)]]
    concept_description: OrNone[Annotated[str, Field(min_length=1, max_length=1000)]]
    concept_suppress: bool
    concept_score: OrNone[str]
    concept_side_scores: dict[LabelName, str]
    concept_side_prompts: TableFile
    concept_prompts: TableFile
    concept_pairs: TableFile
    concept_vector: OrNone[Annotated[Path, _file(".gguf", ".safetensors")]]
    columns: dict[TableName, Annotated[dict[str, str], BeforeValidator(_as_headers)]]
    labels: dict[TableName, Annotated[dict[str, str], BeforeValidator(_as_labels)]]
    filter: dict[TableName, dict[str, Values]]
    encoding: dict[TableName, Annotated[str, AfterValidator(_is_an_encoding)]]
    date_format: dict[TableName, Annotated[str, AfterValidator(_is_a_date_format)]]
    decimal: dict[TableName, Literal["point", "comma"]]

    @model_validator(mode="after")
    def _extras_have_their_table(self) -> Self:
        for key, value in self:
            table, _, extra = key.partition("_")
            if key in READING:
                for name in value:
                    if not getattr(self, name):
                        raise ValueError(f"{key} is given for {name}, but own.{name} is not")
            elif key == "human_labels":
                if value and bool(self.threads) == bool(self.measure):
                    raise ValueError(f"{key} needs own.threads or own.measure, and not both")
            elif key == "audit":
                if value and self.stance:
                    raise ValueError("audit and stance both have items. Give one of them")
            elif key == "measure":
                if value and not self.measure_formula:
                    raise ValueError("measure needs own.measure_formula, which --formula gives")
            elif key in NEEDS:
                if value and not getattr(self, NEEDS[key]):
                    raise ValueError(f"{key} needs own.{NEEDS[key]}")
            elif table == "concept":
                if value and not self.name_of_concept():
                    raise ValueError(
                        f"{key} needs own.concept or own.concept_pairs, or else both "
                        "own.concept_name and own.concept_description"
                    )
            elif extra and value and not getattr(self, table):
                raise ValueError(f"{key} needs own.{table}")
        return self

    def file(self, name: TableName) -> OwnFile | None:
        """Return the table `name` with its settings, or None if the user has not given it."""
        path = getattr(self, name)
        stated: dict[str, Any] = {"columns": {}, "labels": {}, **self._stated(name)}
        return path and OwnFile(name, path, **stated)

    def paths(self) -> list[tuple[str, Path]]:
        """Return each file that the user has given, with its key."""
        files = [(key, value) for key, value in self if isinstance(value, Path)]
        return files + [("methods", path) for path in self.methods]

    def definitions(self) -> dict[str, Any]:
        """Return those of `measure_labels` that a model is to label, with their definitions."""
        return {name: said for name, said in self.measure_labels.items() if said}

    def name_of_concept(self) -> str:
        """Return `concept_name`, or else its file's name. It is empty if no concept is given."""
        if file := self.concept or self.concept_pairs:
            return self.concept_name or uncompressed(file).stem
        return (self.concept_description and self.concept_name) or ""

    def reading(self, *names: TableName) -> dict[str, Any]:
        """Return the settings by which the tables `names` are read, for a rule's `params`."""
        return {name: self._stated(name) for name in names}

    def questions(self) -> dict[str, Any]:
        """Return what is asked of the tables, such as the moves, for a rule's `params`."""
        files = {name for name, value in self if isinstance(value, Path)}
        return self.model_dump(mode="json", exclude={*files, *READING})

    def _stated(self, name: TableName) -> dict[str, Any]:
        return {key: getattr(self, key)[name] for key in READING if name in getattr(self, key)}
