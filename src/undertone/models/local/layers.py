"""Finds the blocks of a causal model, and tracks those that a user has put a steering hook on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from undertone.errors import InputError

_PATCHED: list[nn.Module] = []  # a list, as patches of one module may be nested


def find_layers(network: Any, path: str | None = None, name: str | None = None) -> list[nn.Module]:
    """Find a causal transformers model's blocks, whose outputs are its residual stream.

    `path` is the dotted path of their list, such as "model.layers". By default that is the one
    `ModuleList` that is as long as the config says the model is deep.
    """
    if not (isinstance(network, nn.Module) and hasattr(network, "config")):
        raise InputError(f"A transformers model is needed, and not a {type(network).__name__}.")
    config: Any = network.config
    name = name or config.name_or_path or type(network).__name__
    check_causal(config, name)
    stacks = {at: m for at, m in network.named_modules() if isinstance(m, nn.ModuleList)}
    if path is None:
        depth = getattr(config.get_text_config(), "num_hidden_layers", None)
        matches = [stack for stack in stacks.values() if len(stack) == depth]
    else:
        matches = [stack for at, stack in stacks.items() if at == path]
    if len(matches) != 1:
        raise InputError(
            f"The layers of '{name}' could not be found. Set models.{name}.layers (in Python, "
            "`layers`) to the path of its list of blocks. It has these lists: "
            f"{', '.join(list(stacks)[:10])}."
        )
    return list(matches[0])


def check_causal(config: Any, name: str) -> None:
    """Refuse an encoder-decoder."""
    if config.is_encoder_decoder:
        raise InputError(
            f"'{name}' is an encoder-decoder, and only a causal model can be probed or steered. "
            "Name a causal one."
        )


@contextmanager
def patched(module: nn.Module) -> Iterator[None]:
    """Mark a module as hooked from outside, which a call's key cannot see, inside a `with`."""
    _PATCHED.append(module)
    try:
        yield
    finally:
        _PATCHED.remove(module)


def is_patched(network: nn.Module) -> bool:
    """Return whether any module of a model is so marked, and its replies must not be cached."""
    return bool(_PATCHED) and any(module in _PATCHED for module in network.modules())
