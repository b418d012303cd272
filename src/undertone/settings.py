"""The run's settings: presets/base.yaml, then the preset, then what the user gave."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import (
    BeforeValidator,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from undertone.empathy.settings import EmpathySettings
from undertone.errors import InputError
from undertone.models.settings import CallSettings, Model, ModelSpec, Provider
from undertone.own.settings import OwnSettings
from undertone.section import Distinct, Name, OrNone, Section, or_none
from undertone.stance.settings import StanceSettings
from undertone.threads.settings import ThreadsSettings

Study = Literal["empathy", "stance", "threads"]
STUDIES: tuple[Study, ...] = get_args(Study)
BASE_FILES = ("base", "models")
PUBLISHED = "published"
SAMPLE_NOTICE = "SAMPLE DATA, model-written: this shows that the workflow runs, and is no finding"
SAMPLE_MODELS_NOTICE = (
    "SAMPLE PRESET: tiny models and short replies, which only show that a file works"
)
SAMPLE_LABELLER_NOTICE = "Labelled by a labeller that learnt from SAMPLE DATA: use preset=laptop"


def _dollars(typed: object) -> object:
    return or_none(typed.removeprefix("$")) if isinstance(typed, str) else typed


def _gigabytes(typed: object) -> object:
    return or_none(typed.casefold().removesuffix("gb")) if isinstance(typed, str) else typed


class BatchSizes(Section):
    scoring: PositiveInt
    generation: PositiveInt
    embedding: PositiveInt
    fine_tuning: PositiveInt


class Settings(Section):
    preset: Name
    name: Name
    studies: Distinct[Study]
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
    gpu_memory: Annotated[PositiveFloat | None, BeforeValidator(_gigabytes)]
    batch_size: BatchSizes
    budget: Annotated[NonNegativeFloat | None, BeforeValidator(_dollars)]
    replay: bool
    calls: CallSettings
    providers: dict[Name, Provider]
    models: dict[Name, ModelSpec]
    empathy: EmpathySettings
    stance: StanceSettings
    threads: ThreadsSettings

    @field_validator("studies", mode="before")
    @classmethod
    def _names_as_typed(cls, studies: object) -> object:
        """The command line delivers `studies=stance,threads` as one string."""
        return studies.replace(",", " ").split() if isinstance(studies, str) else studies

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

    @model_validator(mode="after")
    def _models_are_catalogued(self) -> Self:
        if self.own.concept and self.returned_sheets:
            raise ValueError("returned_sheets: the panel is about empathy, and not own.concept")
        for name, spec in self.models.items():
            if spec.provider is not None and spec.provider not in self.providers:
                raise ValueError(
                    f"models.{name}.provider: '{spec.provider}' is not among the providers "
                    f"({', '.join(self.providers)}). Pick one of them, or add it under `providers:`"
                )
        for study in STUDIES:
            for role in getattr(self, study).roles():
                known = [name for name, spec in self.models.items() if role.takes(spec)]
                for name in set(role.names).difference(known):
                    raise ValueError(
                        f"{study}.{role.setting}: '{name}' is not among the catalogue's "
                        f"{'local ' * role.local}{role.task} models ({', '.join(known)}). "
                        "Pick one of them, or add it under `models:`"
                    )
        return self

    def model(self, name: str) -> Model:
        spec = self.models[name]
        host = None if spec.provider is None else self.providers[spec.provider]
        return Model(**dict(spec), name=name, host=host)

    def notice(self, study: Study) -> str | None:
        """What a study's figures must say on their face."""
        if not self.sample_data:
            return None
        if not self.own.corpus_of(study):
            return SAMPLE_NOTICE
        return SAMPLE_LABELLER_NOTICE if study == "threads" else SAMPLE_MODELS_NOTICE

    @property
    def receipts_dir(self) -> Path:
        return self.results_dir / self.name / "receipts"


def load_settings(presets: Path, given: Mapping[str, Any]) -> Settings:
    """Layer `given` over its preset. Dictionaries merge, and everything else replaces."""
    base = _read_base(presets)
    preset = given.get("preset", base["preset"])
    known = sorted(path.stem for path in presets.glob("*.yaml") if path.stem not in BASE_FILES)
    if preset not in known:
        raise InputError(f"There is no preset '{preset}'. Choose one of: {', '.join(known)}.")
    defaults = _merge(base, {"name": preset, **_read(presets / f"{preset}.yaml")})
    try:
        settings = Settings.model_validate(_merge(defaults, given))
    except ValidationError as error:
        known_keys = [key for key, _ in _flatten(defaults)]
        problems = "".join(f"\n  {_explain(problem, known_keys)}" for problem in error.errors())
        raise InputError(f"Correct these settings, in config.yaml or --config:{problems}") from None
    if settings.own.studies and "studies" not in given:
        return settings.model_copy(update={"studies": settings.own.studies})
    return settings


def substitutions(presets: Path, settings: Settings, study: Study) -> list[str]:
    """Each of a study's settings that differs from the paper's, in words."""
    section, base = getattr(settings, study), _read_base(presets)
    paper = dict(_flatten(section.model_validate(base[study]).model_dump()))
    paper["bootstrap_draws"] = base["bootstrap_draws"]
    checked = settings.verify_corpora or settings.own.corpus_of(study)
    unchecked = [] if checked else ["corpora not checked against the published ones"]
    changed = [
        f"{key}: {_spell(value)} in place of {_spell(paper.get(key))}"
        for key, value in _flatten(
            {**section.model_dump(), "bootstrap_draws": settings.bootstrap_draws}
        )
        if value != paper.get(key) and not isinstance(value, Mapping)
    ]
    used = dict.fromkeys(name for role in section.roles() for name in role.names)
    redefined = [
        f"models.{name}: another {', '.join(fields)} than the catalogue's"
        for name in used
        if name in base["models"]
        and (fields := settings.models[name].differences(ModelSpec(**base["models"][name])))
    ]
    return settings.own.substitutions(study) + unchecked + changed + redefined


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
    # A key that was pasted into a provider's entry is not said back.
    if not isinstance(problem["input"], Mapping) and not key.startswith("providers"):
        message += f" (got {problem['input']!r})"
    return f"{key}: {message}." if key else f"{message}."


def _spell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "all" if value is None else str(value)
