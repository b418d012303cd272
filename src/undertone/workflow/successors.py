"""Decide where a preset's retired models give way to the successors that it names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import Any

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.catalogue import Model, Role
from undertone.models.hosted.preflight import has_stored_replies

KEY = "successors"  # in a preset: settings in the studies' form, which name the successors


@dataclass(frozen=True)
class Replacement:
    """One setting whose models are replaced.

    Attributes:
        study: The study's name.
        role: The setting, with the preset's own models.
        value: What it holds instead.
        retired: Those of the preset's models that are retired.
    """

    study: str
    role: Role
    value: str | list[str]
    retired: Sequence[Model]

    @property
    def names(self) -> list[str]:
        """The models that the setting holds instead."""
        return [self.value] if isinstance(self.value, str) else self.value

    @property
    def reasons(self) -> list[str]:
        """A phrase for each retired model, with its date."""
        return [f"{model.name} is not served from {model.retires}" for model in self.retired]

    def as_settings(self) -> dict[str, Any]:
        """Return the replacement as nested settings."""
        layer: Any = self.value
        for key in reversed(self.role.setting.split(".")):
            layer = {key: layer}
        return {self.study: layer}


def replacements(
    settings: GeneralSettings, successors: Mapping[str, Any], given: Mapping[str, Any], today: date
) -> Iterator[Replacement]:
    """Find the settings that take the successors.

    The answer must stay the same while a run goes on, since each job asks again. It does: a retired
    model's stored answers neither grow nor shrink.

    Args:
        settings: The run's settings, with the preset's own models.
        successors: The preset's `successors`.
        given: The user's settings. One that they gave is never replaced.
        today: The day on which the run started.

    Yields:
        Each setting that names a retired model, unless its study is to be read from stored answers.
    """
    if settings.retired_models == "keep":
        return
    day = date.max if settings.retired_models == "replace" else today
    for study, section in successors.items():
        found = []
        for role in getattr(settings, study).roles():
            retired = [m for m in map(settings.model, role.names) if m.is_retired(day)]
            value = _at(section, role.setting)
            if retired and value and _at(given.get(study), role.setting) is None:
                found.append(Replacement(study, role, value, retired))
        if found and (settings.retired_models == "replace" or not _is_stored(settings, found)):
            yield from found


def describe(replaced: Sequence[Replacement]) -> str:
    """Return a notice for the screen, which lists the settings in `replaced` and says why."""
    reasons = dict.fromkeys(reason for one in replaced for reason in one.reasons)
    lines = (
        f"  {one.study}.{one.role.setting}: {', '.join(one.names)} in place of "
        f"{', '.join(one.role.names)}"
        for one in replaced
    )
    return "\n".join(
        [
            f"This run uses successors, as {' and '.join(reasons)}:",
            *lines,
            "To use stored replies of the retired models instead, give retired_models=keep.",
        ]
    )


def _is_stored(settings: GeneralSettings, found: Sequence[Replacement]) -> bool:
    """Say whether a study has results of its retired models, or the cache can give them."""
    retired = {model.name: model for one in found for model in one.retired}
    study, replaced = found[0].study, [one.role for one in found]
    # A model that the user names as well gets results even beside the successors.
    kept = [role for role in getattr(settings, study).roles() if role not in replaced]
    telling = set(retired).difference(*(role.names for role in kept))
    results = (settings.results_dir / settings.name / study).glob("*/*")
    if any(path.name.removesuffix(".parquet") in telling for path in results):
        return True
    if all(has_stored_replies(model, settings.cache_dir) for model in retired.values()):
        return True
    # A replay may be of a run that used only some of them, or of one that used the successors.
    new = (name for one in found for name in one.names if name not in one.role.names)
    return settings.replay and not all(
        has_stored_replies(settings.model(name), settings.cache_dir) for name in new
    )


def _at(section: Any, setting: str) -> Any:
    return reduce(lambda tree, key: (tree or {}).get(key), setting.split("."), section)
