"""What is known of a local model's size, shape and precision without torch or the network."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from undertone.errors import InputError
from undertone.models.catalogue import Model, ModelSpec

BYTES_PER_VALUE = {"float32": 4, "bfloat16": 2, "float16": 2}
ADAPTER_CONFIG = "adapter_config.json"
Spec = TypeVar("Spec", bound=ModelSpec)
CPU_DTYPE_VARIABLE = "UNDERTONE_CPU_DTYPE"
# In int8, flan-t5-small (512 wide) changes too many of its labels: see docs/models.md#precision.
NARROWEST_FOR_INT8 = 768


def read_config(spec: ModelSpec) -> dict[str, Any] | None:
    """Read the config.json of a model that is in a folder or in the Hub's cache.

    It is None for a hosted model, and for a config that is missing or damaged, which the job that
    loads the model will report.
    """
    try:
        return dict(json.loads(path.read_bytes())) if (path := _config_path(spec)) else None
    except (OSError, TypeError, ValueError):
        return None


def entailment_label(config: Mapping[str, Any]) -> int | None:
    """Find which of a classifier's labels means entailment. Any other model has none."""
    labels = config.get("id2label") or {}
    found = [int(n) for n, label in labels.items() if str(label).lower().startswith("entail")]
    return found[0] if len(found) == 1 < len(labels) else None


def is_entailment(spec: ModelSpec) -> bool:
    """Return whether a model is an entailment model: by its config if at hand, or by its entry."""
    config = read_config(spec)
    return entailment_label(config) is not None if config else spec.entailment


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    """Return whether a model has DeBERTa-v3's layers, for which there is a faster encoder."""
    return (
        (config.get("model_type"), config.get("hidden_act")) == ("deberta-v2", "gelu")
        and all(config.get(name) for name in ("relative_attention", "share_att_key"))
        and sorted(config.get("pos_att_type") or ()) == ["c2p", "p2c"]
        and config.get("position_buckets", 0) > 0
        and config.get("max_relative_positions", 0) < 1
        and not config.get("conv_kernel_size")
    )


def kv_bytes_per_token(config: dict[str, Any], bytes_per_value: int) -> int | None:
    """Compute the bytes of one token's keys and values in all layers, if the config says."""
    text = config.get("text_config") or config

    def first(*names: str) -> int | None:
        return next((text[name] for name in names if isinstance(text.get(name), int)), None)

    layers, heads = first("num_hidden_layers", "n_layer"), first("num_attention_heads", "n_head")
    width = first("hidden_size", "n_embd")
    if not (layers and heads and width):
        return None
    head_width = first("head_dim") or width // heads
    return 2 * layers * (first("num_key_value_heads") or heads) * head_width * bytes_per_value


def stored_parameters(spec: ModelSpec) -> int | None:
    """Estimate a model's parameters from its safetensors files, if they are at hand."""
    config, path = read_config(spec) or {}, _config_path(spec)
    size = BYTES_PER_VALUE.get(str(config.get("dtype") or config.get("torch_dtype")))
    if path is None or size is None:
        return None
    return sum(f.stat().st_size for f in path.parent.glob("model*.safetensors")) // size or None


def adapter_base(spec: Spec) -> Spec | None:
    """Make the entry of an adapter's base model, if the adapter's config is at hand and has one."""
    try:
        path = stored_file(spec, ADAPTER_CONFIG)
        written = dict(json.loads(path.read_bytes())) if path else None
    except (OSError, TypeError, ValueError):
        return None
    if written is None or not (base := spec.base or written.get("base_model_name_or_path")):
        return None
    revision = None if spec.base else written.get("revision")
    return spec.model_copy(update={"id": base, "revision": revision, "base": None})


def stored_file(spec: ModelSpec, name: str) -> Path | None:
    """Find a model's file in its folder or in the Hub's cache, without downloading it."""
    if spec.provider is not None:
        return None
    if Path(spec.id).is_dir():
        return path if (path := Path(spec.id, name)).is_file() else None
    from huggingface_hub import try_to_load_from_cache  # planning a run imports this module

    try:
        cached = try_to_load_from_cache(spec.id, name, revision=spec.revision)
    except ValueError:  # not a name on the Hub
        return None
    return Path(cached) if isinstance(cached, str) else None


def _config_path(spec: ModelSpec) -> Path | None:
    return stored_file(adapter_base(spec) or spec, "config.json")


def chosen_for_cpus() -> str | None:
    """Return what the user has said that `dtype: auto` means on a CPU, or None."""
    name = os.environ.get(CPU_DTYPE_VARIABLE, "").strip().lower()
    if name not in {"", "float32", "bfloat16"}:
        raise InputError(f"{CPU_DTYPE_VARIABLE} is '{name}'. Set it to float32 or bfloat16.")
    return name or None


def int8_obstacle(spec: Model, config: Mapping[str, Any] | None) -> str | None:
    """Say why a model that is set to int8 cannot run in it. Its config may not be at hand yet."""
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
