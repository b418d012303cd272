"""Turns a prompt into the tokens that a model expects, and finds where its thinking ends.

Templates differ in ways that no config states. So each is tried on a few made-up turns.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.interface import Prompt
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
# The date for a template that prints today's. Llama-3.1's template has this one written in.
TODAY = datetime(2024, 7, 26)
CLOCK = re.compile(r"""strftime_now\(\s*(["'])(?P<format>.*?)\1\s*\)""")
THINKING_OFF: dict[str, Any] = {"enable_thinking": False, "thinking": False, "thinking_budget": 0}
SYSTEM, USER, REPLY = "SystemText", "UserText", "ReplyText"


@dataclass(frozen=True)
class Thinking:
    """The marks with which a model opens and closes its reasoning before an answer.

    `before_reply` is what the chat template writes between the user's text and the reply.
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
        """Count a reply's tokens of thinking as soon as that shows. Ask again after each token.

        It is 0 if the model has begun to answer without thinking, and None until the last token is
        the first of the answer.
        """
        end = str(self.tokenizer.decode(list(reply[-MARK_TOKENS:]))).lstrip()
        may_open = end.startswith(self.opening) or self.opening.startswith(end)
        if len(reply) <= MARK_TOKENS and not may_open and self.opening not in self.before_reply:
            return 0
        return len(reply) - 1 if re.search(rf"{re.escape(self.closing)}\s*\S", end) else None


def find_thinking(
    tokenizer: PreTrainedTokenizerBase, template: str, before_reply: str
) -> Thinking | None:
    """Look for the marks of thinking in a chat template's source and among the added tokens."""
    added = tokenizer.get_added_vocab()
    for opening, closing in MARKS:
        if opening in template or closing in template or closing in added:
            return Thinking(tokenizer, opening, closing, before_reply)
    return None


class ChatFormat:
    """Applies a model's chat template. A model that has none is given plain text.

    Attributes:
        spaced: Whether a reply's first word comes with a space before it.
        stops: The ids of the tokens with which the tokenizer and the template end a reply.
        thinking: How the model thinks before it answers, or None if it does not.
        drops_eos: Whether the tokenizer would end a prompt with EOS, which is then left out.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, spec: Model, is_causal: bool) -> None:
        self.tokenizer, self.name = tokenizer, spec.name
        self.has_template = spec.chat and tokenizer.chat_template is not None
        self.arguments = THINKING_OFF | spec.template_arguments
        added = tokenizer.added_tokens_decoder.values()
        self.control_tokens = [token.content for token in added if token.special]
        eos = tokenizer.eos_token_id
        self.stops: set[int] = set() if eos is None else {eos}
        self.has_system_turn, self.spaced = False, is_causal
        self.thinking: Thinking | None = None
        self.drops_eos = is_causal and not self.has_template and tokenizer.encode("a")[-1] == eos
        template = tokenizer.get_chat_template() if self.has_template else ""
        # In its source, since transformers passes no function on to a template.
        self.template = CLOCK.sub(lambda call: repr(TODAY.strftime(call["format"])), template)
        for name in spec.template_arguments:
            if not re.search(rf"\b{re.escape(name)}\b", template):
                raise InputError(
                    f"models.{spec.name}.template_arguments: '{spec.name}' has no chat template "
                    f"that uses '{name}'. Check its spelling on the model's page, or remove it."
                )
        if self.has_template:
            self._try_out(is_causal)

    def encode(self, prompt: Prompt) -> list[int]:
        """Tokenize a prompt, with at most one BOS token."""
        # A template holds its own BOS token, and the tokenizer would add a second.
        add_special = not self.has_template
        text = self.text(prompt)
        ids = list(self.tokenizer.encode(text, add_special_tokens=add_special, verbose=False))
        return ids[:-1] if self.drops_eos else ids

    def text(self, prompt: Prompt) -> str:
        """Render a prompt. Where there is no system turn, the system text opens the user's."""
        user, system = self._as_text(prompt.user), prompt.system and self._as_text(prompt.system)
        if system is not None and not self.has_system_turn:
            user, system = f"{system}\n\n{user}", None
        return self._render(system=system, user=user) if self.has_template else user

    def _as_text(self, text: str) -> str:
        """Break up the spelling of any control token, so that a post cannot end its own turn."""
        for token in self.control_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _render(self, **turns: str | None) -> str:
        messages = [{"role": r, "content": text} for r, text in turns.items() if text is not None]
        options: dict[str, Any] = {"add_generation_prompt": "assistant" not in turns}
        options |= self.arguments | {"chat_template": self.template}
        return str(self.tokenizer.apply_chat_template(messages, tokenize=False, **options))

    def _try_out(self, is_causal: bool) -> None:
        try:
            _, shown, before_reply = self._render(user=USER).rpartition(USER)
            if not shown:
                raise TemplateError("it leaves the user's text out")
        except (TemplateError, TypeError) as error:
            raise InputError(
                f"The chat template of '{self.name}' cannot be used: {error}. Check models."
                f"{self.name}.template_arguments, or set its `chat` to false to give it plain text."
            ) from error
        self.has_system_turn = SYSTEM in self._render_if_accepted(system=SYSTEM, user=USER)
        before, _, after = self._render_if_accepted(user=USER, assistant=REPLY).partition(REPLY)
        self.spaced = bool(after) and before.endswith(" ") and not before_reply.endswith(" ")
        self.stops |= self._end_of_turn(after)
        if is_causal and (thinking := find_thinking(self.tokenizer, self.template, before_reply)):
            self.control_tokens += [thinking.opening, thinking.closing]
            self.thinking = None if thinking.is_off else thinking

    def _render_if_accepted(self, **turns: str) -> str:
        try:
            return self._render(**turns)
        except (TemplateError, TypeError):  # Gemma's template refuses a system turn
            return ""

    def _end_of_turn(self, after_reply: str) -> set[int]:
        """Find the token that the template puts right after a reply, unless that is mere text."""
        added = self.tokenizer.get_added_vocab()
        ending = [text for text in added if text.strip() and after_reply.lstrip().startswith(text)]
        return {added[max(ending, key=len)]} if ending else set()
