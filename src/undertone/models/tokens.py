"""Estimate a request's tokens without its model's tokenizer, which a provider may not publish."""

import re

from undertone.models.catalogue import Model

# Byte-pair tokenizers give about one token to each of these: a short word or a piece of a long one,
# a few capitals, a few digits, and one or two other characters.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,2}|[!-/:-@\[-`{-~]{1,2}|\n+|\S")


def estimate_tokens(text: str, spec: Model) -> int:
    """Return the likely input tokens of a request that shows `text` to the model `spec`."""
    return round(len(_PIECE.findall(text)) * spec.token_scale) + spec.token_overhead
