"""Checks of the arguments that the steering functions share."""

import math
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from undertone.errors import InputError
from undertone.models.load import load_model

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder


def load_decoder(model: Any) -> "Decoder":
    """Load a model whose residual stream can be read and edited.

    Args:
        model: Anything that `load_model` takes.

    Returns:
        The loaded model.

    Raises:
        InputError: It is hosted, an encoder-decoder, or no language model.
    """
    from undertone.models.local.decoder import Decoder  # here, as it loads torch

    if not isinstance(loaded := load_model(model), Decoder):
        kind = "is hosted" if loaded.spec.host else "is not a causal language model"
        raise InputError(
            f"'{loaded.spec.name}' {kind}, and only a local causal (decoder-only) model can be "
            "probed or steered. Name one, such as 'smollm2-135m'."
        )
    return loaded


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
