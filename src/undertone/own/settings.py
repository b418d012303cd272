"""The setting `own`. presets/base.yaml explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from undertone.own.sources import OwnFile as OwnFile
from undertone.section import OrNone, Section

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".jsonl", ".parquet")
TableName = Literal[
    "stance",
    "stance_training",
    "stance_ratings",
    "predictions",
    "threads",
    "concept",
    "concept_prompts",
    "concept_pairs",
    "passages",
]


def _file(*suffixes: str) -> AfterValidator:
    def check(path: Path) -> Path:
        if not (path := path.expanduser()).is_file():
            raise ValueError("is not a file")
        if path.suffix.casefold() not in suffixes:
            raise ValueError(f"must end in {', '.join(suffixes)}")
        return path

    return AfterValidator(check)


def _as_words(mapping: object) -> object:
    """Turn keys and values back into text, as YAML reads 0 as a number and null as None."""
    if not isinstance(mapping, dict):
        return mapping
    return {str(key): "null" if value is None else str(value) for key, value in mapping.items()}


TableFile = OrNone[Annotated[Path, _file(*TABLE_SUFFIXES)]]
Words = Annotated[dict[str, str], BeforeValidator(_as_words)]


class OwnSettings(Section):
    """The user's files, with the meanings of their headers and labels."""

    stance: TableFile
    stance_training: TableFile
    stance_ratings: TableFile
    predictions: TableFile
    passages: TableFile
    methods: Annotated[
        list[Annotated[Path, _file(".yaml", ".yml", ".py")]],
        BeforeValidator(lambda paths: [paths] if isinstance(paths, str) else paths),
    ]
    threads: TableFile
    threads_model: OrNone[Annotated[Path, _file(".safetensors")]]
    concept: TableFile
    concept_name: OrNone[Annotated[str, Field(min_length=1, max_length=60)]]
    concept_description: OrNone[Annotated[str, Field(min_length=1, max_length=1000)]]
    concept_prompts: TableFile
    concept_pairs: TableFile
    columns: dict[TableName, Words]
    labels: dict[TableName, Words]

    @model_validator(mode="after")
    def _extras_have_their_table(self) -> Self:
        for key, value in self:
            table, _, extra = key.partition("_")
            if extra and value and not getattr(self, table):
                raise ValueError(f"{key} needs own.{table}")
        for table in (*self.columns, *self.labels):
            if not getattr(self, table):
                raise ValueError(f"columns or labels are given for {table}, but own.{table} is not")
        return self

    def file(self, name: TableName) -> OwnFile | None:
        """Return the table `name` with its settings, or None if the user has not given it."""
        path = getattr(self, name)
        return path and OwnFile(name, path, self.columns.get(name, {}), self.labels.get(name, {}))

    def reading(self, *names: TableName) -> dict[str, Any]:
        """Return the settings by which the tables `names` are read, for a rule's `params`."""
        return {name: [self.columns.get(name), self.labels.get(name)] for name in names}
