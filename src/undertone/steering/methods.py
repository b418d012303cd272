"""Direction methods, which turn one layer's activations and their labels into a vector.

To add one, write its function here under `@built_in`. Planning a run imports this module for the
names, so a method imports its libraries as it runs.
"""

import runpy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar, cast

from pydantic import AfterValidator

from undertone.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

# Takes activations (items, width) and labels (items,), true for high. Gives a vector (width,).
Method = Callable[["np.ndarray", "np.ndarray"], "ArrayLike"]
M = TypeVar("M", bound=Method)
BUILT_IN: dict[str, Method] = {}
PREFERENCE = "preference"  # it is trained in the model, and so is no function of activations
Named = tuple[str, Method | None]  # a method with its name; `PREFERENCE` has only that


def built_in(method: M) -> M:
    """Offer a method under its function's name."""
    BUILT_IN[method.__name__] = method
    return method


@built_in
def mean_difference(activations: "np.ndarray", labels: "np.ndarray") -> "np.ndarray":
    """Subtract the low class's mean from the high class's, as contrastive activation addition does.

    It also takes (items, layers, width), to do all layers at once.
    """
    import numpy as np

    return np.tensordot(item_weights(labels), activations, axes=1)


def item_weights(labels: "np.ndarray") -> "np.ndarray":
    """Give the weights under which a sum of items is the mean difference."""
    import numpy as np

    return np.asarray(np.where(labels, 1 / labels.sum(), -1 / (~labels).sum()))


@built_in
def logistic_regression(activations: "np.ndarray", labels: "np.ndarray") -> "ArrayLike":
    """Take the weights of an L2-penalised regression, in which both classes weigh the same."""
    from sklearn.linear_model import LogisticRegression

    centred = activations - activations.mean(axis=0)
    # One scale for all dimensions: the penalty is then alike at every layer, and angles are kept.
    scaled = centred / (centred.std() or 1)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000).fit(scaled, labels)
    return cast("ArrayLike", regression.coef_[0])


@built_in
def pca(activations: "np.ndarray", labels: "np.ndarray") -> "ArrayLike":
    """Take the first principal component of the differences between high and low items.

    Every high item is compared with every low one, so the texts need not be paired, and the classes
    may differ in size. The differences are not centred, as that would remove the concept. Where the
    texts vary more within a class than between the classes, this finds that variation instead.
    """
    import numpy as np
    from scipy.linalg import svd

    classes = activations[labels], activations[~labels]
    # These rows have the second moments of all the differences, which are too many to list.
    within = [(rows - rows.mean(axis=0)) / np.sqrt(len(rows)) for rows in classes]
    between = classes[0].mean(axis=0) - classes[1].mean(axis=0)
    # The default driver may not converge where rows repeat, as they do in a bootstrap resample.
    _, _, axes = svd(np.vstack([*within, between]), full_matrices=False, lapack_driver="gesvd")
    return np.asarray(axes[0])


def method_sources(methods: Iterable[str]) -> list[str]:
    """Name the definitions of the built-in ones, so that a rule reruns for those alone."""
    return [f"{__name__}:{name}" for name in methods if name in BUILT_IN]


def method_file(method: str | Path) -> Path | None:
    """Find the user's file that a name stands for, without running it. A built-in one has none."""
    if method in (names := [*BUILT_IN, PREFERENCE]):
        return None
    if (path := Path(method).expanduser()).suffix != ".py":
        raise InputError(
            f"There is no direction method '{method}'. Name one of "
            f"{', '.join(names)}, or a .py file of your own."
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


def load_methods(methods: Iterable[str | Path | Method]) -> list[Named]:
    """Look up several direction methods, whose names must differ."""
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        raise InputError(f"`methods` is {methods!r}. Give a list, such as ['mean_difference'].")
    loaded: list[Named] = [
        (PREFERENCE, None) if m == PREFERENCE else load_method(m) for m in methods
    ]
    if not loaded or len(dict(loaded)) < len(loaded):
        raise InputError("`methods` must list one or more direction methods, of different names.")
    return loaded


def load_method(method: str | Path | Method) -> tuple[str, Method]:
    """Look up a direction method that reads activations, and give it with its name.

    It is a built-in method's name, a callable, or a Python file that defines `method`, which is
    run.
    """
    if callable(method):
        return getattr(method, "__name__", type(method).__name__), method
    if not isinstance(method, str | Path):
        raise InputError(
            f"`method` is of type {type(method).__name__}. Give a function of (activations, "
            f"labels), or one of the names {', '.join([*BUILT_IN, PREFERENCE])}."
        )
    if (path := method_file(method)) is None:
        return str(method), BUILT_IN[str(method)]
    if not callable(defined := runpy.run_path(str(path)).get("method")):
        raise InputError(f"{path} must define a function `method(activations, labels)`. Add it.")
    return path.stem, defined


def layer_at(share: float, depth: int) -> int:
    """Find the layer at a share of a model's depth. It is not 0, which llama.cpp cannot steer."""
    return min(depth - 1, max(1, int(share * depth)))


def method_in_words(name: object) -> str:
    """Name a method as a paper would. A file of the user's is given by its name alone."""
    return str(name).rpartition("/")[2].removesuffix(".py").replace("_", " ").replace("pca", "PCA")
