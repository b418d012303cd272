"""The settings that belong to no one study. presets/base.yaml explains each."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from undertone.inputs.settings import OwnSettings
from undertone.models.catalogue import CallSettings, Model, ModelSpec, Provider
from undertone.section import Name, OrNone, Section, or_none

PUBLISHED = "published"
# What Snakemake takes for a wildcard or a path variable. Only `results_dir` goes through `expand`,
# which fails on any brace.
PATTERNS = {
    "data_dir": r"\{\s*[.\w]+\s*(,.*)?\}|<[a-z][a-z0-9_]*>",
    "results_dir": r"[{}]|<[a-z][a-z0-9_]*>",
}


def _dollars(typed: object) -> object:
    return or_none(typed.removeprefix("$")) if isinstance(typed, str) else typed


def _gigabytes(typed: object) -> object:
    return or_none(typed.casefold().removesuffix("gb")) if isinstance(typed, str) else typed


class BatchSizes(Section):
    """How many texts a model takes at a time, for each kind of work."""

    scoring: PositiveInt
    generation: PositiveInt
    embedding: PositiveInt
    fine_tuning: PositiveInt


class GeneralSettings(Section):
    """The run's folders, seed, resources and budget, the catalogue, and the user's own files."""

    preset: Name
    name: Name
    data_dir: Path
    results_dir: Path
    cache_dir: Path
    returned_sheets: OrNone[Path]
    own: OwnSettings
    seed: NonNegativeInt
    sample_data: bool
    verify_corpora: bool
    bootstrap_draws: PositiveInt
    parallel_models: PositiveInt
    fork_jobs: bool
    gpu_memory: Annotated[PositiveFloat | None, BeforeValidator(_gigabytes)]
    plain_transformers: bool
    batch_size: BatchSizes
    budget: Annotated[NonNegativeFloat | None, BeforeValidator(_dollars)]
    replay: bool
    retired_models: Literal["auto", "keep", "replace"]
    calls: CallSettings
    providers: dict[Name, Provider]
    models: dict[Name, ModelSpec]

    @field_validator("name")
    @classmethod
    def _is_not_taken(cls, name: str) -> str:
        if name.casefold() == PUBLISHED:
            raise ValueError("is the folder that the target `publish` writes")
        return name

    @field_validator("data_dir", "results_dir", "cache_dir", "returned_sheets")
    @classmethod
    def _is_a_folder(cls, path: Path | None) -> Path | None:
        if path and (path := path.expanduser()).is_file():
            raise ValueError("is a file, and must be a folder")
        return path

    @field_validator(*PATTERNS)
    @classmethod
    def _is_no_pattern(cls, path: Path, info: ValidationInfo) -> Path:
        if found := re.search(PATTERNS[str(info.field_name)], str(path)):
            raise ValueError(
                f"Snakemake cannot write under a path that holds '{found[0]}'. Rename the folder, "
                "or give a symbolic link to it"
            )
        return path

    @model_validator(mode="after")
    def _agree_with_each_other(self) -> Self:
        if self.own.name_of_concept() and self.returned_sheets:
            raise ValueError("returned_sheets: the panel is about empathy, and not own.concept")
        for name, spec in self.models.items():
            if spec.provider is not None and spec.provider not in self.providers:
                raise ValueError(
                    f"models.{name}.provider: '{spec.provider}' is not among the providers "
                    f"({', '.join(self.providers)}). Pick one of them, or add it under `providers:`"
                )
        return self

    def model(self, name: str) -> Model:
        """Look a model up in the catalogue, and add its name and its provider's entry."""
        spec = self.models[name]
        host = None if spec.provider is None else self.providers[spec.provider]
        return Model(**dict(spec), name=name, host=host, plain_transformers=self.plain_transformers)

    @property
    def usage_dir(self) -> Path:
        """The folder of the run's usage records."""
        return self.results_dir / self.name / "receipts"
