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
    """Load a model as `load_model` does, and refuse one that cannot be probed or steered."""
    from undertone.models.local.decoder import as_decoder  # here, as it loads torch

    return as_decoder(load_model(model))


def whole_number(value: object, name: str, least: int) -> int:
    """Check that the argument `name` is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{name}` is {value!r}. Give a whole number of {least} or more.")
    return int(value)


def finite_number(value: object, name: str) -> float:
    """Check that the argument `name` is a finite number."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"`{name}` is {value!r}. Give a finite number.")
    return float(value)


def unit_vector(values: Any, name: str) -> np.ndarray:
    """Scale a row of real numbers to length 1, as a new float64 array. Errors call it `name`."""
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
