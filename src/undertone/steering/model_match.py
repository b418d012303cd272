"""Whether a model is the one that a direction was made for."""

import re
from pathlib import PurePath
from typing import Any, NamedTuple

# The architectures for which llama.cpp has another name than transformers, and not just a spelling.
LLAMA_CPP_NAMES = {
    "bamba": "granitehybrid",
    "cohere": "command-r",
    "deepseek_v2": "deepseek2",
    "deepseek_v3": "deepseek2",
    "falcon_mamba": "mamba",
    "gpt_bigcode": "starcoder",
    "granitemoehybrid": "granitehybrid",
    "granitemoeshared": "granitemoe",
    "hunyuan_v1_dense": "hunyuan-dense",
    "hunyuan_v1_moe": "hunyuan-moe",
    "internlm3": "llama",
    "ministral3": "mistral3",
    "mistral": "llama",
    "mixtral": "llama",
    "olmo3": "olmo2",
    "phi": "phi2",
}


class MadeFor(NamedTuple):
    """What a direction knows of its model. The last three may be unknown."""

    width: int
    last_layer: int
    depth: int | None
    model_type: str | None
    model_id: str | None


def mismatch(made_for: MadeFor, config: Any, depth: int, name: str | None) -> str | None:
    """Say why a direction does not fit a model, with the remedy, or None if it does.

    `name` is the model's Hub id or folder, if that is not the one in its transformers `config`.
    """
    name, width = name or config.name_or_path, config.get_text_config().hidden_size
    source = f"'{made_for.model_id}'" if made_for.model_id else "the model that it was made for"
    remedy = f"Use {source}, or fit it again on this model."
    if width != made_for.width:
        problem = f"has width {made_for.width}, and this model {width}"
    elif made_for.depth not in (None, depth):
        problem = f"is for a model of {made_for.depth} layers, and this one has {depth}"
    elif made_for.last_layer >= depth:
        problem = f"is for layer {made_for.last_layer}, and this model's last is {depth - 1}"
    elif not _is_same_architecture(made_for, config):
        problem = f"is for a {made_for.model_type} model, and this is a {config.model_type} one"
        remedy += " To try it all the same, use direction.for_any_model()."
    elif made_for.model_id and not _is_same_model(made_for.model_id, name):
        problem = f"is for {source}, and this model is '{name}'"
        remedy += " For a copy or a fine-tune of that model, use direction.for_any_model()."
    else:
        return None
    return f"The direction {problem}. {remedy}"


def llama_cpp_name(model_type: str) -> str:
    """Give llama.cpp's name for an architecture, or transformers' own if it has none."""
    import gguf  # here, as few calls need it

    def bare(name: str) -> str:
        return re.sub(r"_text$|[-_]", "", name)

    spellings = {bare(name): name for name in gguf.MODEL_ARCH_NAMES.values()}
    return LLAMA_CPP_NAMES.get(model_type) or spellings.get(bare(model_type), model_type)


def _is_same_architecture(made_for: MadeFor, config: Any) -> bool:
    """A file from elsewhere names no model, and may name the architecture as llama.cpp does."""
    types = {config.model_type, config.get_text_config().model_type}
    if made_for.model_type is None or made_for.model_type in types:
        return True
    return not made_for.model_id and made_for.model_type in map(llama_cpp_name, types)


def _is_same_model(made_for: str, loaded_from: str) -> bool:
    """Compare names without their owner or parent folders, as a model is often a local copy."""
    name, parts = PurePath(made_for).name.casefold(), PurePath(loaded_from.casefold()).parts
    # A model that was built in memory has no name, and the Hub's cache says models--owner--name.
    return not parts or parts[-1] == name or any(part.endswith(f"--{name}") for part in parts)
