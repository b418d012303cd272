"""Find what would stop a hosted job, before any job starts."""

import os
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path

from undertone.errors import InputError
from undertone.models.cache import CallCache
from undertone.models.catalogue import Model, Provider
from undertone.models.hosted.requests import identity
from undertone.models.usage import unpriced

NOTICE = timedelta(days=30)
DATE_VARIABLE = "UNDERTONE_DATE"
RETIRED_REMEDY = (
    "Name another model, or use a cache_dir that holds its replies. For a model that the preset "
    "names, give retired_models=replace."
)


def run_date() -> date:
    """Find the day on which the run started, so that its jobs agree on what is retired.

    The workflow hands it to its jobs in UNDERTONE_DATE. Without that, it is today.
    """
    try:
        return date.fromisoformat(os.environ.get(DATE_VARIABLE) or date.today().isoformat())
    except ValueError:
        raise InputError(f"{DATE_VARIABLE} must be a date such as 2027-01-14, or unset.") from None


def has_stored_replies(model: Model, cache_dir: Path) -> bool:
    """Return whether the call cache holds any reply of a hosted model."""
    return model.host is not None and not CallCache(cache_dir, identity(model)).is_empty()


def api_key(provider: Provider) -> str | None:
    """Read a provider's key, if it takes one, from the environment: settings are recorded."""
    if provider.key_variable is None:
        return None
    key = os.environ.get(provider.key_variable, "").strip()
    if not key:
        raise InputError(
            f"{provider.key_variable} is not set. Export it with the key for {provider.base_url}, "
            "or give replay=true to use stored replies alone."
        )
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise InputError(f"{provider.key_variable} holds a character that no key has. Set it anew.")
    return key


def hosted_obstacles(
    models: Iterable[Model], budget: float | None, today: date, cache_dir: Path
) -> list[str]:
    """List every retired model, missing key and missing price among a run's hosted models.

    Without a budget no price is needed. A retired model with stored replies may need no call.
    """
    called = (m for m in models if not (m.is_retired(today) and has_stored_replies(m, cache_dir)))
    problems = (problem for model in called for problem in _problems(model, budget, today))
    return list(dict.fromkeys(problems))


def retirement(model: Model, today: date) -> str | None:
    """Word a warning about a model that is retired, or will be within 30 days."""
    if model.retires is None or today + NOTICE < model.retires:
        return None
    state = "was retired" if model.retires <= today else "will be retired"
    advice = f"Its successor is '{model.successor}'" if model.successor else "It has no successor"
    return f"'{model.name}' {state} on {model.retires}. {advice}."


def _problems(model: Model, budget: float | None, today: date) -> Iterator[str]:
    if model.host is None:
        return
    if model.is_retired(today):
        yield f"{retirement(model, today)} {RETIRED_REMEDY}"
        return
    try:
        api_key(model.host)
    except InputError as error:
        yield str(error)
    if budget is not None and model.dollars(1, 1) is None:
        yield unpriced(model.name)
