"""Checks of the arguments that the steering functions share."""

import math
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from undertone.errors import InputError
from undertone.models.load import load_model

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

UNIT_TOLERANCE = 1e-6  # a vector this near to length 1 is kept bit for bit


def load_decoder(model: Any) -> "Decoder":
    """Load a model whose residual stream can be read and edited.

    Args:
        model: Anything that `load_model` takes.

    Returns:
        The loaded model.

    Raises:
        InputError: It is hosted, an encoder-decoder, or no language model.
    """
    from undertone.models.local.decoder import as_decoder  # here, as it loads torch

    return as_decoder(load_model(model))


def whole_number(value: object, name: str, least: int) -> int:
    """Return `value` as an int of at least `least`, or refuse the argument called `name`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{name}` is {value!r}. Give a whole number of {least} or more.")
    return int(value)


def finite_number(value: object, name: str) -> float:
    """Return `value` as a finite float, or refuse the argument called `name`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"`{name}` is {value!r}. Give a finite number.")
    return float(value)


def unit_vector(values: Any, name: str) -> np.ndarray:
    """Scale a vector to length 1.

    Args:
        values: Anything that numpy can read as one row of real numbers.
        name: What an error calls it.

    Returns:
        A new float64 array.

    Raises:
        InputError: It has another shape or type, is all zeros, or is not finite.
    """
    try:
        vector = np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{name} is of type {type(values).__name__}, which cannot be read as real numbers. "
            "Give a numpy array or a list."
        ) from error
    if vector.ndim != 1 or len(vector) < 2:
        raise InputError(f"{name} has the shape {vector.shape}. It must have the shape (width,).")
    if not 0 < (length := np.linalg.norm(vector)) < np.inf:
        problem = "is all zeros" if length == 0 else "holds NaN or infinity"
        raise InputError(f"{name} {problem}, and so points nowhere. It must be finite and nonzero.")
    return vector if abs(length - 1) < UNIT_TOLERANCE else np.asarray(vector / length)
