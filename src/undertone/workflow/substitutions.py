"""How a run differs from a study's paper, for the ledger."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from undertone.models.catalogue import LOCAL_FIELDS, ModelSpec, Provider
from undertone.workflow.settings import Settings, flatten, read_base
from undertone.workflow.studies import STUDIES

# The fields that say which model answers, and how. A price or a limit changes no answer.
MODEL_FIELDS = (
    *("id", "provider", "revision", "dtype", "layers", *LOCAL_FIELDS),
    *("rates_by", "parameters", "accepts", "answer_tokens"),
)
PROVIDER_FIELDS = ("protocol", "base_url", "accepts")


def substitutions(presets: Path, settings: Settings, study: str) -> list[str]:
    """List the user's files, changed settings and redefined models that a study's paper lacks."""
    base = read_base(presets)
    checked = settings.verify_corpora or settings.own_data(study)
    return [
        *_own_files(settings, study),
        *([] if checked else ["corpora not checked against the published ones"]),
        *_changed_settings(base, settings, study),
        *dict.fromkeys(reason for one in settings.replaced(study) for reason in one.reasons),
        *_redefined_entries(base, settings, study),
    ]


def _own_files(settings: Settings, study: str) -> Iterator[str]:
    for key in filter(None, [STUDIES[study].own_table, *STUDIES[study].own_additions]):
        given = getattr(settings.own, key) or []
        for path in given if isinstance(given, list) else [given]:
            yield f"own.{key}: {path.name}"


def _changed_settings(base: Mapping[str, Any], settings: Settings, study: str) -> Iterator[str]:
    section = getattr(settings, study)
    paper = dict(flatten(section.model_validate(base[study]).model_dump(mode="json")))
    paper["bootstrap_draws"] = base["bootstrap_draws"]
    ours = section.model_dump(mode="json") | {"bootstrap_draws": settings.bootstrap_draws}
    for key, value in flatten(ours):
        if value != paper.get(key) and not isinstance(value, Mapping):
            yield f"{key}: {_spell(value)} in place of {_spell(paper.get(key))}"


def _redefined_entries(base: Mapping[str, Any], settings: Settings, study: str) -> Iterator[str]:
    models = [name for role in getattr(settings, study).roles() for name in role.names]
    providers = [settings.models[name].provider for name in models]
    for group, names, kind, fields in [
        ("models", models, ModelSpec, MODEL_FIELDS),
        ("providers", providers, Provider, PROVIDER_FIELDS),
    ]:
        for name in dict.fromkeys(name for name in names if name in base[group]):
            ours, theirs = getattr(settings, group)[name], kind(**base[group][name])
            if changed := [key for key in fields if getattr(ours, key) != getattr(theirs, key)]:
                yield f"{group}.{name}: another {', '.join(changed)} than the catalogue's"


def _spell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "null" if value is None else str(value)
