"""Undertone: what lies under a text's words, and whether the measurement can be believed.

The names below are the library's public API, which docs/api.md describes. Each is imported when it
is first used, so that `import undertone` does not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from undertone.errors import InputError as InputError
    from undertone.runs import Run as Run
    from undertone.runs import load_run as load_run

_MODULES = {
    "load_run": "runs",
    "Run": "runs",
    "InputError": "errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'undertone' has no attribute '{name}'")
    return getattr(import_module(f"undertone.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
