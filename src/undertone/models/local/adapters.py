"""Merge a LoRA adapter into its base model, which then runs as any other."""

from pathlib import Path
from typing import Any

from torch import nn

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.config import ADAPTER_CONFIG, adapter_base, stored_file
from undertone.models.local.checkpoints import has_file

WHOLE_WEIGHTS = ["model.safetensors", "model.safetensors.index.json", "pytorch_model.bin"]
MERGE_IT_YOURSELF = "merge it with peft's `merge_and_unload`, and name the folder that you save"


def find_base(spec: Model) -> Model | None:
    """Make the entry of an adapter's base model, or give None for a whole model.

    It refuses an encoder's adapter, and a folder in which it is unclear which weights are meant.
    """
    setting = f"models.{spec.name}.base (in Python, `base`)"
    if not has_file(spec, ADAPTER_CONFIG):
        if spec.base:
            raise InputError(f"'{spec.id}' has no {ADAPTER_CONFIG}. Remove {setting}.")
        return None
    if spec.task != "language":
        raise InputError(f"'{spec.name}' is an encoder's adapter. First {MERGE_IT_YOURSELF}.")
    if any(stored_file(spec, name) for name in WHOLE_WEIGHTS):
        raise InputError(
            f"'{spec.id}' holds both a whole model and an adapter, which may be merged into it "
            "already. Put the one that you mean into a folder of its own."
        )
    base = adapter_base(spec)
    if base is None or not (Path(base.id).is_dir() or has_file(base, "config.json")):
        raise InputError(
            f"'{spec.name}' is an adapter, and its base model{f', {base.id},' if base else ''} "
            f"cannot be found. Set {setting} to its folder or Hub id; a gated one needs HF_TOKEN."
        )
    if has_file(base, ADAPTER_CONFIG):
        raise InputError(f"The base of '{spec.name}' is an adapter too. First {MERGE_IT_YOURSELF}.")
    return base


def merge_adapter(spec: Model, network: Any) -> Any:
    """Add an adapter's weights to its base model in place, and leave no layer of peft's."""
    from peft import PeftConfig, PeftModel  # here, as few models need it

    config = PeftConfig.from_pretrained(spec.id, revision=spec.revision)
    _check_is_lora(config, spec.name)
    try:
        adapted = PeftModel.from_pretrained(
            network, spec.id, config=config, revision=spec.revision, strict_adapter_check="error"
        )
        _untie_if_adapted(network)
        return adapted.merge_and_unload(safe_merge=True)
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"The adapter '{spec.name}' does not fit its base model, '{network.name_or_path}'. Set "
            f"models.{spec.name}.base to the model that it was trained on, or {MERGE_IT_YOURSELF}."
            f"\n{str(error)[:400]}"
        ) from error


def without_wrapper(network: Any, name: str) -> Any:
    """Take the transformers model, with its adapter's layers, out of any wrapper of peft's."""
    if not hasattr(network, "active_peft_config"):
        return network
    _check_is_lora(network.active_peft_config, name)
    return network.get_base_model()


def _check_is_lora(config: Any, name: str) -> None:
    """Other kinds, such as prompt tuning, work in peft's wrapper, and would be lost without it."""
    if config.peft_type != "LORA" or getattr(config, "alora_invocation_tokens", None):
        raise InputError(
            f"'{name}' is not supported: it is an adapter, but no plain LoRA. If its kind allows, "
            f"{MERGE_IT_YOURSELF}."
        )


def _untie_if_adapted(network: Any) -> None:
    """Part the output layer from the embeddings, or merging into one would change both."""
    ends = [network.get_input_embeddings(), network.get_output_embeddings()]
    embeddings, head = (getattr(layer, "base_layer", layer) for layer in ends)
    if ends != [embeddings, head] and head.weight is embeddings.weight:
        head.weight = nn.Parameter(head.weight.detach().clone())
        network.config.tie_word_embeddings = False
