"""The base of every group of settings."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

T = TypeVar("T")


class Section(BaseModel):
    """A group of typed settings. The papers' values are in presets/base.yaml."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def or_none(typed: object) -> object:
    """Return None for the word "null", as the command line delivers it, and else `typed`."""
    return None if isinstance(typed, str) and typed.casefold() in {"null", "none"} else typed


def _without_repeats(values: list[T]) -> list[T]:
    if len(set(values)) < len(values):
        raise ValueError("lists a value twice")
    return values


OrNone = Annotated[T | None, BeforeValidator(or_none)]
DistinctOrEmpty = Annotated[list[T], AfterValidator(_without_repeats)]
Distinct = Annotated[list[T], Field(min_length=1), AfterValidator(_without_repeats)]
# Names become folders and wildcards.
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]*"
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$", coerce_numbers_to_str=True)]
SizeOrAll = Annotated[
    OrNone[PositiveInt], BeforeValidator(lambda size: None if size == "all" else size)
]
