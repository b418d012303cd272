"""An entry of the catalogue of models."""

from typing import Literal, NamedTuple

from undertone.section import Section

Task = Literal["language", "embedding"]


class ModelSpec(Section):
    id: str  # a Hugging Face name, or a folder
    task: Task = "language"
    revision: str | None = None
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    rates_by: Literal["scale", "yes_no"] = "scale"
    layers: str | None = None  # the dotted path of a decoder's layers, where they are not found


class Model(ModelSpec):
    """An entry together with its name in the catalogue."""

    name: str


class Role(NamedTuple):
    """A setting that names models, and the kind that it needs."""

    setting: str
    task: Task
    names: list[str]
