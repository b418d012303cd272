"""The run's settings: presets/base.yaml, then the preset, then what the user gave."""

import re
import zlib
from collections.abc import Iterator, Mapping
from datetime import date
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import PrivateAttr, ValidationError, create_model, field_validator, model_validator

from undertone.errors import InputError
from undertone.inputs.general_settings import PUBLISHED, GeneralSettings
from undertone.inputs.settings import OwnSettings
from undertone.inputs.tables.sources import uncompressed
from undertone.models.catalogue import Model, Task, without_stale_pin
from undertone.models.hosted.preflight import run_date
from undertone.models.lookup import catalogue_entry
from undertone.questions.concept.metric_names import ClassifierLabel
from undertone.questions.concept.settings import WorkflowSearchSettings
from undertone.report.study import Part
from undertone.section import Distinct, or_none
from undertone.workflow import successors
from undertone.workflow.reruns.data_files import free_folder, holds_findings, holds_other_data
from undertone.workflow.studies import PAPERS, QUESTIONS, STUDIES, Asked, questions_asked

BASE_FILES = ("base", "models")
PAPERS_PRESET, OWN_DATA_PRESET = "sample", "laptop"  # where none is named
# These two keys are no settings. Under them the command says which file or concept was typed as the
# run's data, and which values were typed as models, and so may be Hub ids or folders.
NAMED_AFTER, TYPED_MODELS = "named_after", "typed_models"
SCORE_KEYS = ("own.concept_score", "own.concept_side_scores.", "steering_search.sentiment")
SAMPLE_NOTICE = "SAMPLE DATA, model-written: this shows that the workflow runs, and is no finding"
TINY_MODELS_NOTICE = (
    "TRIAL: tiny models only show that a file works. For results, leave out the preset sample"
)


class Settings(GeneralSettings):
    """All settings of a run. `load_settings` adds a field for each study, under its name."""

    studies: Distinct[str]
    steering_search: WorkflowSearchSettings
    _replaced: list[successors.Replacement] = PrivateAttr(default_factory=list)
    _taken: Path | None = PrivateAttr(default=None)

    @field_validator("studies", mode="before")
    @classmethod
    def _names_as_typed(cls, studies: object) -> object:
        """The command line delivers `studies=stance,threads` as one string."""
        if studies == "all":
            return PAPERS
        return studies.replace(",", " ").split() if isinstance(studies, str) else studies

    @field_validator("studies")
    @classmethod
    def _are_declared(cls, studies: list[str]) -> list[str]:
        if not set(studies) <= set(STUDIES):
            raise ValueError(f"must be `all`, or some of {', '.join(STUDIES)}")
        return studies

    @model_validator(mode="after")
    def _questions_have_their_tables(self) -> Self:
        for study in set(self.studies) - set(PAPERS):
            if not _own_table(self.own, study):
                raise ValueError(f"studies: {study} needs own.{STUDIES[study].own_table}. Give it")
        return self

    @model_validator(mode="after")
    def _models_are_catalogued(self) -> Self:
        encoders = {
            "steering_search.relevance_encoder": self.steering_search.relevance_encoder,
            "own.student": self.own.student,
        }
        for key, name in encoders.items():
            if name and (name not in self.models or self.models[name].task != "embedding"):
                raise ValueError(
                    f"{key}: it is not among the catalogue's embedding models. Pick one, such as "
                    "minilm, or add it under `models:`"
                )
        for study in STUDIES:
            for role in getattr(self, study).roles():
                known = [name for name, spec in self.models.items() if role.takes(spec)]
                for name in set(role.names).difference(known):
                    close = get_close_matches(name, known, n=1, cutoff=0.8)
                    raise ValueError(
                        f"{study}.{role.setting}: '{name}' is not among the catalogue's "
                        f"{'local ' * role.local}{role.task} models ({', '.join(known)}). "
                        + "".join(f"Did you mean {one}? " for one in close)
                        + "Pick one of them, or add it under `models:`"
                    )
        return self

    def student(self) -> Model | None:
        """Look up the model that may learn to label by the user's definitions."""
        return self.model(self.own.student) if self.own.student else None

    def replaced(self, *studies: str) -> list[successors.Replacement]:
        """Return the settings of `studies` in which successors took retired models' places."""
        return [one for one in self._replaced if one.study in studies]

    def taken_folder(self) -> Path | None:
        """Return the folder that the run would have had, if another run has it."""
        return self._taken

    def asked(self, study: str) -> Asked | None:
        """Return the question that this run asks under a study's name, if it asks one."""
        return next((asked for asked in questions_asked(self) if asked.study == study), None)

    def parts(self, study: str) -> list[tuple[Part[Any], Any]]:
        """List what runs under a study's name, each with its settings. A question comes first."""
        paper = STUDIES[study], getattr(self, study)
        if not (asked := self.asked(study)):
            return [paper] * (study in PAPERS)
        question = [(QUESTIONS[study], asked.settings)] if study in QUESTIONS else []
        return [*question, *[paper] * asked.needs_paper]

    def subject(self, study: str) -> str:
        """Name what the user asks about, such as their concept, if the report bears that name."""
        return _subject(self.own, study)

    def own_data(self, study: str) -> str | None:
        """Name what the user gave a study in place of its corpus, if anything."""
        file = _own_table(self.own, study)
        return file.name if file else self.subject(study) or None

    def describe_own(self, study: str) -> list[str]:
        """Read and check the user's tables for a study, and say how each is read."""
        said = (p.describe_own(self, own) for p, own in self.parts(study) if p.describe_own)
        return [sentence for sentences in said for sentence in sentences]

    def uses_models(self, study: str) -> bool:
        """Say whether any model reads the data that runs under a study's name."""
        if study not in PAPERS:
            return False  # its models are the same in every preset
        asked = self.asked(study)
        return not asked or asked.needs_paper or QUESTIONS[study].uses_models(asked.settings)

    def notice(self, study: str) -> str | None:
        """Return the warning on a study's results, which only the preset `sample` needs."""
        if not self.sample_data or not self.uses_models(study):
            return None
        return TINY_MODELS_NOTICE if self.own_data(study) else SAMPLE_NOTICE

    def trial(self, study: str) -> str:
        """Say that the user's data was only tried, and what to do next. It is empty otherwise."""
        if not self.notice(study) or not (self.own_data(study) or self.asked(study)):
            return ""
        step = "leave out the preset sample" if self.own_data(study) else "name the preset laptop"
        return f"This was a trial of the file with tiny models: for an answer, {step}."


_SECTIONS: dict[str, Any] = {name: (study.settings, ...) for name, study in STUDIES.items()}
_WithStudies = create_model("Settings", __base__=Settings, **_SECTIONS)


def load_settings(presets: Path, given: Mapping[str, Any], today: date | None = None) -> Settings:
    """Lay the user's settings over their preset. Dictionaries merge, and all else replaces.

    Where no preset is named, the papers run on `sample`, and a user's own data runs on `laptop` in
    a folder that is named after that data. `today` decides which of the preset's models are
    retired. An `InputError` lists every setting that is wrong.
    """
    given = _with_typed_models(dict(given), base := read_base(presets))
    named, named_after = or_none(given.pop("preset", None)), given.pop(NAMED_AFTER, None)
    data = _own_subject(base, given)
    preset = named or (OWN_DATA_PRESET if data else PAPERS_PRESET)
    known = sorted(path.stem for path in presets.glob("*.yaml") if path.stem not in BASE_FILES)
    if preset not in known:
        raise InputError(f"There is no preset '{preset}'. Choose one of: {', '.join(known)}.")
    defaults = _merge(base, {"preset": preset, "name": preset, **_read(presets / f"{preset}.yaml")})
    later, for_own_data = defaults.pop(successors.KEY, {}), defaults.pop("with_own_data", {})
    defaults = _merge(defaults, for_own_data) if data else defaults
    settings, taken = _checked(defaults, given), None
    if subject := named_after or ("name" not in given and data):
        name = _folder_name(str(subject), [PUBLISHED, *BASE_FILES, *known])
        wanted, folder = _own_folder(settings, name, is_the_presets=bool(named and not named_after))
        given["name"] = folder.name
        settings, taken = _checked(defaults, given), None if folder == wanted else wanted
    if replaced := list(successors.replacements(settings, later, given, today or run_date())):
        settings = _checked(reduce(_merge, (r.as_settings() for r in replaced), defaults), given)
    settings._replaced, settings._taken = replaced, taken
    if "studies" not in given and (chosen := _chosen_by_own_files(settings)):
        return settings.model_copy(update={"studies": chosen})
    return settings


def read_base(presets: Path) -> dict[str, Any]:
    """Read the papers' settings and the catalogue, as they are written."""
    written = {k: v for name in BASE_FILES for k, v in _read(presets / f"{name}.yaml").items()}
    return {name: {} for name in STUDIES} | written


def flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting's dotted key and value, and each group's before its members'."""
    for key, value in tree.items():
        yield f"{prefix}{key}", value
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")


def _checked(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    try:
        return _WithStudies.model_validate(_merge(defaults, given))
    except ValidationError as error:
        known_keys = [key for key, _ in flatten(defaults)]
        problems = "".join(f"\n  {_explain(problem, known_keys)}" for problem in error.errors())
        raise InputError(
            f"Correct these settings, in config.yaml or on the command line:{problems}"
        ) from None


def _with_typed_models(given: dict[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    """Add each model that was typed to the catalogue, and have the settings use its name there."""
    typed = given.pop(TYPED_MODELS, [])
    if not isinstance(_merge(base, given)["models"], Mapping):
        return given  # `_checked` reports it

    def added(model: str, task: Task) -> str:
        name, fields = catalogue_entry(model, _merge(base, given)["models"], task=task)
        given.update(_merge(given, {"models": {name: fields}}))
        return name

    audited = dict(flatten(given)).get("audit.classifiers", [])
    names = {
        model: added(model, "classification" if model in audited else "language")
        for model in dict.fromkeys(typed)
    }
    scores = {
        score: str(named._replace(model=added(named.model, "classification")))
        for key, score in list(flatten(given))
        if key.startswith(SCORE_KEYS) and (named := ClassifierLabel.of(str(score)))
    }
    return {key: _renamed(one, names if key in STUDIES else scores) for key, one in given.items()}


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _renamed(inner, names) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, names) for inner in value]
    return names.get(value, value) if isinstance(value, str) else value


def _own_table(own: OwnSettings, study: str) -> Path | None:
    return getattr(own, key) if (key := STUDIES[study].own_table) else None


def _subject(own: OwnSettings, study: str) -> str:
    return QUESTIONS[study].subject(own) if study in QUESTIONS else ""


def _own_subject(base: Mapping[str, Any], given: Mapping[str, Any]) -> str | None:
    """Name the first concept or table that the user gave in place of a corpus, if any."""
    try:
        own = OwnSettings.model_validate(_merge(base, given)["own"])
    except ValidationError:
        return None  # `_checked` reports it, beside all else that is wrong
    for study in STUDIES:
        table = _own_table(own, study)
        if subject := _subject(own, study) or (table and uncompressed(table).stem):
            return subject
    return None


def _own_folder(settings: Settings, name: str, is_the_presets: bool) -> tuple[Path, Path]:
    """Find the folder that a run on the user's data would have, and one where it replaces nothing.

    The run is called `name`, after its data, unless it has its preset's name and that is free.
    """
    wanted = folder = settings.results_dir / (settings.name if is_the_presets else name)
    if not is_the_presets or holds_other_data(wanted, settings.own):
        folder = free_folder(settings.results_dir / name, settings.own)
    if holds_findings(folder) and any(map(settings.trial, STUDIES)):
        folder = free_folder(folder.with_name(f"{folder.name}_trial"), settings.own)
    return wanted, folder


def _folder_name(subject: str, reserved: list[str]) -> str:
    """Name a run after its subject, and keep it out of the folders of the papers' runs."""
    plain = subject.encode("ascii", "ignore").decode().casefold()
    stem = re.sub(r"\W+", "_", plain).strip("_") or "mine"
    if not subject.isascii():  # a folder's name is ASCII, and two subjects must not share one
        stem += f"_{zlib.crc32(subject.encode()):08x}"
    return f"my_{stem}" if stem in reserved else stem


def _chosen_by_own_files(settings: Settings) -> list[str]:
    return [name for name in STUDIES if settings.own_data(name) or settings.asked(name)]


def _read(path: Path) -> dict[str, Any]:
    return dict(yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader))


def _merge(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in upper.items():
        if isinstance(value, Mapping) and isinstance(lower.get(key), Mapping):
            value = _merge(without_stale_pin(lower[key], value), value)
        merged[key] = value
    return merged


def _explain(problem: Mapping[str, Any], known_keys: list[str]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        close = get_close_matches(key, known_keys, n=1, cutoff=0.75)
        guess = "".join(f" Did you mean {one}?" for one in close)
        return f"{key}: there is no such setting.{guess} If an earlier release had it, delete it."
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "too_short":
        message = f"must list at least {problem['ctx']['min_length']}"
    # A key that was pasted into a provider's entry is not said back.
    if not isinstance(problem["input"], Mapping) and not key.startswith("providers"):
        message += f" (got {problem['input']!r})"
    return f"{key}: {message}." if key else f"{message}."
