"""Stops a training run whose loss has exploded, before its weights are taken for a result."""

from collections.abc import Iterator
from contextlib import contextmanager

from undertone.errors import InputError

# A guess among three classes costs 1.1. Weights can blow up for many steps before they overflow.
MAX_CROSS_ENTROPY = 1000


def check_cross_entropy(loss: float) -> None:
    """Raise a `FloatingPointError` if the mean cross-entropy `loss` has exploded, or is NaN."""
    if not loss < MAX_CROSS_ENTROPY:
        raise FloatingPointError(f"its loss reached {loss:.3g}")


@contextmanager
def reporting_divergence(remedy: str) -> Iterator[None]:
    """Turn a `FloatingPointError` of a training run into a message for the user.

    Args:
        remedy: A sentence that names the settings to change.

    Raises:
        InputError: If the training diverged.
    """
    try:
        yield
    except FloatingPointError as error:
        raise InputError(f"The training diverged: {error}. {remedy}") from None
