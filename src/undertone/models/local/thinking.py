"""The reasoning that some models write before their answer, and where it ends."""

import re
from dataclasses import dataclass

from transformers import PreTrainedTokenizerBase

from undertone.models.local.batching import Tokens

# What opens and what closes it.
MARKS = [
    ("<think>", "</think>"),  # Qwen3, DeepSeek-R1 and most others
    ("[THINK]", "[/THINK]"),  # Magistral
    ("<seed:think>", "</seed:think>"),
    ("<|channel>thought", "<channel|>"),  # Gemma-4
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),  # gpt-oss
]
MARK_TOKENS = 32  # a mark, with the white space beside it, is no longer


@dataclass(frozen=True)
class Thinking:
    """How a model marks its thinking.

    Attributes:
        tokenizer: The model's tokenizer.
        opening: The text that opens it.
        closing: The text that closes it.
        before_reply: What the chat template writes between the user's text and the reply.
    """

    tokenizer: PreTrainedTokenizerBase
    opening: str
    closing: str
    before_reply: str

    @property
    def is_off(self) -> bool:
        """Whether the template closes the thinking itself, so that the answer comes at once."""
        return self.before_reply.rfind(self.closing) > self.before_reply.rfind(self.opening)

    def length(self, reply: Tokens) -> int | None:
        """Say how much of a reply is thinking, as soon as that shows.

        Args:
            reply: The tokens so far. It must be asked again after each new one.

        Returns:
            0 if the model has begun to answer without thinking. If the last token is the first of
            the answer, the number of those before it. Otherwise None.
        """
        end = str(self.tokenizer.decode(list(reply[-MARK_TOKENS:]))).lstrip()
        may_open = end.startswith(self.opening) or self.opening.startswith(end)
        if len(reply) <= MARK_TOKENS and not may_open and self.opening not in self.before_reply:
            return 0
        return len(reply) - 1 if re.search(rf"{re.escape(self.closing)}\s*\S", end) else None


def find_thinking(
    tokenizer: PreTrainedTokenizerBase, template: str, before_reply: str
) -> Thinking | None:
    """Look for the marks of thinking in a model's chat template and among its added tokens.

    Args:
        tokenizer: The model's tokenizer.
        template: The source of its chat template.
        before_reply: What the template writes between the user's text and the reply.

    Returns:
        The model's way to think, or None if it has none.
    """
    added = tokenizer.get_added_vocab()
    for opening, closing in MARKS:
        if opening in template or closing in template or closing in added:
            return Thinking(tokenizer, opening, closing, before_reply)
    return None
