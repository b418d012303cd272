"""What is known of a local model's precision without torch, and so before any job starts."""

import os
from collections.abc import Mapping
from typing import Any

from undertone.errors import InputError
from undertone.models.catalogue import Model

CPU_DTYPE_VARIABLE = "UNDERTONE_CPU_DTYPE"
# In int8, flan-t5-small (512 wide) changes too many of its labels: see docs/models.md#precision.
NARROWEST_FOR_INT8 = 768


def chosen_for_cpus() -> str | None:
    """Return what the user has said that `dtype: auto` means on a CPU, or None."""
    name = os.environ.get(CPU_DTYPE_VARIABLE, "").strip().lower()
    if name not in {"", "float32", "bfloat16"}:
        raise InputError(f"{CPU_DTYPE_VARIABLE} is '{name}'. Set it to float32 or bfloat16.")
    return name or None


def int8_obstacle(spec: Model, config: Mapping[str, Any] | None) -> str | None:
    """Say why a model that is to run in int8 cannot.

    Args:
        spec: The model's catalogue entry.
        config: Its config.json, or None if that is not at hand.

    Returns:
        The message with its remedy. None if nothing speaks against int8, or it was not asked for.
    """
    if spec.dtype != "int8" or spec.provider:
        return None
    if spec.plain_transformers:
        return f"'{spec.name}' cannot run in int8 under plain_transformers. Set its dtype to auto."
    if config is None or (
        (config.get("model_type"), config.get("feed_forward_proj")) == ("t5", "gated-gelu")
        and config.get("d_model", 0) >= NARROWEST_FOR_INT8
    ):
        return None
    return (
        f"'{spec.name}' cannot run in int8, which is only for flan-t5-base and larger models of "
        "its architecture. Set its dtype to auto."
    )
