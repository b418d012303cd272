"""Whether a model is the one that a direction was made for."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from undertone.steering.direction import Direction


def mismatch(direction: "Direction", config: Any, depth: int, name: str | None) -> str | None:
    """Say why a direction does not fit a model.

    Args:
        direction: The direction.
        config: The model's transformers config.
        depth: Its number of layers.
        name: Its Hub id or folder, if that is not the one in its config.

    Returns:
        The problem with its remedy, or None if the direction fits.
    """
    name, made_for = name or config.name_or_path, direction.model_id
    width, last = config.get_text_config().hidden_size, max([direction.layer, *direction.further])
    source = f"'{made_for}'" if made_for else "the model that it was made for"
    remedy = f"Use {source}, or fit it again on this model."
    if width != len(direction.vector):
        problem = f"has width {len(direction.vector)}, and this model {width}"
    elif direction.depth not in (None, depth):
        problem = f"is for a model of {direction.depth} layers, and this one has {depth}"
    elif last >= depth:
        problem = f"is for layer {last}, and this model's last is {depth - 1}"
    elif direction.model_type not in (None, config.model_type):
        problem = f"is for a {direction.model_type} model, and this is a {config.model_type} one"
        remedy += " To try it all the same, use direction.for_any_model()."
    elif made_for and not _is_same_model(made_for, name):
        problem = f"is for {source}, and this model is '{name}'"
        remedy += " For a copy or a fine-tune of that model, use direction.for_any_model()."
    else:
        return None
    return f"The direction {problem}. {remedy}"


def _is_same_model(made_for: str, loaded_from: str) -> bool:
    """Compare names without their owner or parent folders, as a model is often a local copy."""
    name, parts = PurePath(made_for).name.casefold(), PurePath(loaded_from.casefold()).parts
    # A model that was built in memory has no name, and the Hub's cache says models--owner--name.
    return not parts or parts[-1] == name or any(part.endswith(f"--{name}") for part in parts)
