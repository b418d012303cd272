"""Tracks the modules that a user has put a steering hook on, so that the call cache is not misled.

A call's key names its own edit, and cannot see a hook that was added from outside.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn

_PATCHED: list[nn.Module] = []  # a list, as patches of one module may be nested


@contextmanager
def patched(module: nn.Module) -> Iterator[None]:
    """Mark `module` as changed from outside, for as long as the block lasts."""
    _PATCHED.append(module)
    try:
        yield
    finally:
        _PATCHED.remove(module)


def is_patched(network: nn.Module) -> bool:
    """Return whether any module of `network` is so marked, and its replies must not be cached."""
    return bool(_PATCHED) and any(module in _PATCHED for module in network.modules())
