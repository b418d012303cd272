"""Direction methods, which turn one layer's activations and their labels into a vector.

A method is one callable. Each module here is a built-in method: its name is the method's name, and
it defines `method(activations, labels)`, as a user's own file does. Planning a run imports this
package to list the names, so the methods themselves are imported only when they are used.
"""

import pkgutil
import runpy
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from undertone.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

# Takes activations (items, width) and labels (items,), true for high. Gives a vector (width,).
Method = Callable[["np.ndarray", "np.ndarray"], "ArrayLike"]


def built_in_methods() -> dict[str, str]:
    """Return the name of each built-in method, with the module that defines it."""
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return {name: f"{__name__}.{name}" for name in names if not name.startswith("_")}


def method_file(method: str | Path) -> Path | None:
    """Find the user's file that a method's name stands for, without running it.

    Args:
        method: A built-in method's name, or the path of a Python file.

    Returns:
        The file, or None for a built-in method.

    Raises:
        InputError: It is neither, or the file does not exist.
    """
    if method in built_in_methods():
        return None
    if (path := Path(method).expanduser()).suffix != ".py":
        raise InputError(
            f"There is no direction method '{method}'. Name one of "
            f"{', '.join(built_in_methods())}, or a .py file of your own."
        )
    if not path.is_file():
        raise InputError(f"The direction method's file {path} does not exist. Correct its path.")
    return path


def _is_a_method(method: str) -> str:
    try:
        method_file(method)
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    return method


MethodName = Annotated[str, AfterValidator(_is_a_method)]  # as a setting


def load_methods(methods: Iterable[str | Path | Method]) -> list[tuple[str, Method]]:
    """Return what `load_method` does for each of `methods`, which must differ in their names."""
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        raise InputError(f"`methods` is {methods!r}. Give a list, such as ['mean_difference'].")
    loaded = list(map(load_method, methods))
    if not loaded or len(dict(loaded)) < len(loaded):
        raise InputError("`methods` must list one or more direction methods, of different names.")
    return loaded


def load_method(method: str | Path | Method) -> tuple[str, Method]:
    """Look up a direction method.

    Args:
        method: A built-in method's name, a callable, or the path of a Python file that defines
            `method(activations, labels)`. The file is run.

    Returns:
        The method's name and its callable.

    Raises:
        InputError: It is none of these.
    """
    if callable(method):
        return getattr(method, "__name__", type(method).__name__), method
    if not isinstance(method, str | Path):
        raise InputError(
            f"`method` is of type {type(method).__name__}. Give a function of (activations, "
            f"labels), or one of the names {', '.join(built_in_methods())}."
        )
    if (path := method_file(method)) is None:
        return str(method), import_module(built_in_methods()[str(method)]).method
    if not callable(defined := runpy.run_path(str(path)).get("method")):
        raise InputError(f"{path} must define a function `method(activations, labels)`. Add it.")
    return path.stem, defined
