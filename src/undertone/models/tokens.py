"""Estimate a request's tokens without its model's tokenizer, which a provider may not publish."""

import re
from functools import lru_cache

from undertone.models.catalogue import Model

# Byte-pair tokenizers give about one token to each of these: a short word or a piece of a long one,
# a few capitals, a few digits, and one or two other characters.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,2}|[!-/:-@\[-`{-~]{1,2}|\n+|\S")


def estimate_tokens(text: str, spec: Model) -> int:
    """Return the likely input tokens of a request that shows `text` to the model `spec`."""
    return round(_pieces(text) * spec.token_scale) + spec.token_overhead


def _pieces(text: str) -> int:
    """Count the matches of `_PIECE` by line, since most lines of a run's prompts come many times.

    No piece spans two lines. A line is counted with the line breaks before it, which the first
    does not have.
    """
    lines = text.split("\n")
    return sum(map(_with_break, lines)) - bool(lines[0]) + text.endswith("\n")


@lru_cache(maxsize=2**17)
def _with_break(line: str) -> int:
    return len(_PIECE.findall(line)) + bool(line)
