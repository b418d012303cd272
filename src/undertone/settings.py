"""The run's settings: presets/base.yaml, then the preset, then what the user gave."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self, get_args

import yaml
from pydantic import NonNegativeInt, PositiveInt, ValidationError, field_validator, model_validator

from undertone.empathy.settings import EmpathySettings
from undertone.errors import InputError
from undertone.models.settings import ModelSpec
from undertone.section import Distinct, Name, Section
from undertone.stance.settings import StanceSettings
from undertone.threads.settings import ThreadsSettings

Study = Literal["empathy", "stance", "threads"]
STUDIES: tuple[Study, ...] = get_args(Study)
BASE_FILES = ("base", "models")


class BatchSizes(Section):
    scoring: PositiveInt
    generation: PositiveInt


class Settings(Section):
    preset: Name
    name: Name
    studies: Distinct[Study]
    data_dir: Path
    results_dir: Path
    cache_dir: Path
    seed: NonNegativeInt
    sample_data: bool
    verify_corpora: bool
    bootstrap_draws: PositiveInt
    parallel_models: PositiveInt
    batch_size: BatchSizes
    models: dict[Name, ModelSpec]
    empathy: EmpathySettings
    stance: StanceSettings
    threads: ThreadsSettings

    @field_validator("studies", mode="before")
    @classmethod
    def _names_as_typed(cls, studies: object) -> object:
        """The command line delivers `studies=stance,threads` as one string."""
        return studies.replace(",", " ").split() if isinstance(studies, str) else studies

    @field_validator("data_dir", "results_dir", "cache_dir")
    @classmethod
    def _expand_home(cls, path: Path) -> Path:
        return path.expanduser()

    @model_validator(mode="after")
    def _models_are_catalogued(self) -> Self:
        for study in STUDIES:
            for role, task, names in getattr(self, study).roles():
                known = [name for name, spec in self.models.items() if spec.task == task]
                for name in set(names).difference(known):
                    raise ValueError(
                        f"{study}.{role}: '{name}' is not among the catalogue's {task} models "
                        f"({', '.join(known)}). Pick one of them, or add it under `models:`"
                    )
        return self

    def model(self, name: str) -> dict[str, Any]:
        """A catalogue entry as plain data, for a rule's `params`."""
        return {"name": name, **self.models[name].model_dump()}


def load_settings(presets: Path, given: Mapping[str, Any]) -> Settings:
    """Layer `given` over its preset. Dictionaries merge, and everything else replaces."""
    base = _read_base(presets)
    preset = given.get("preset", base["preset"])
    known = sorted(path.stem for path in presets.glob("*.yaml") if path.stem not in BASE_FILES)
    if preset not in known:
        raise InputError(f"There is no preset '{preset}'. Choose one of: {', '.join(known)}.")
    defaults = _merge(base, {"name": preset, **_read(presets / f"{preset}.yaml")})
    try:
        return Settings.model_validate(_merge(defaults, given))
    except ValidationError as error:
        known_keys = [key for key, _ in _flatten(defaults)]
        problems = "".join(f"\n  {_explain(problem, known_keys)}" for problem in error.errors())
        raise InputError(f"Correct these settings, in config.yaml or --config:{problems}") from None


def substitutions(presets: Path, settings: Settings, study: Study) -> list[str]:
    """Each of a study's settings that differs from the paper's, in words."""
    section = getattr(settings, study)
    paper = dict(_flatten(section.model_validate(_read_base(presets)[study]).model_dump()))
    unchecked = (
        [] if settings.verify_corpora else ["corpora not checked against the published ones"]
    )
    return unchecked + [
        f"{key}: {_spell(value)} in place of {_spell(paper.get(key))}"
        for key, value in _flatten(section.model_dump())
        if value != paper.get(key) and not isinstance(value, Mapping)
    ]


def _read_base(presets: Path) -> dict[str, Any]:
    return {
        key: value for name in BASE_FILES for key, value in _read(presets / f"{name}.yaml").items()
    }


def _read(path: Path) -> dict[str, Any]:
    return dict(yaml.safe_load(path.read_text(encoding="utf-8")))


def _merge(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in upper.items():
        if isinstance(value, Mapping) and isinstance(lower.get(key), Mapping):
            value = _merge(lower[key], value)
        merged[key] = value
    return merged


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        yield f"{prefix}{key}", value
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")


def _explain(problem: Mapping[str, Any], known_keys: list[str]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        close = get_close_matches(key, known_keys, n=1)
        return f"{key}: there is no such setting." + (f" Did you mean {close[0]}?" if close else "")
    message = problem["msg"].removeprefix("Value error, ")
    if not isinstance(problem["input"], Mapping):
        message += f" (got {problem['input']!r})"
    return f"{key}: {message}." if key else f"{message}."


def _spell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "all" if value is None else str(value)
