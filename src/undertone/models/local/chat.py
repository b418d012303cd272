"""Turn a prompt into the text and the tokens that a model expects."""

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from undertone.models.interface import Prompt


class ChatFormat:
    """Applies the chat template of `tokenizer`. A model that has none is given plain text."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer = tokenizer
        self.has_template = tokenizer.chat_template is not None
        self.has_system_turn = self.has_template and self._accepts_system_turn()
        added = tokenizer.added_tokens_decoder.values()
        self.control_tokens = [token.content for token in added if token.special]

    def encode(self, prompt: Prompt) -> list[int]:
        """Return the token ids of `prompt`, with at most one BOS token."""
        # A template holds its own BOS token, and the tokenizer would add a second.
        add_special = not self.has_template
        text = self.text(prompt)
        return list(self.tokenizer.encode(text, add_special_tokens=add_special, verbose=False))

    def text(self, prompt: Prompt) -> str:
        """Return `prompt` as the model sees it. With no system turn, that text opens the user's."""
        prompt = Prompt(self._as_text(prompt.user), prompt.system and self._as_text(prompt.system))
        if prompt.system is not None and not self.has_system_turn:
            prompt = Prompt(f"{prompt.system}\n\n{prompt.user}")
        return self._render(prompt) if self.has_template else prompt.user

    def _as_text(self, text: str) -> str:
        """Break up the spelling of any control token, so that a post cannot end its own turn."""
        for token in self.control_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _render(self, prompt: Prompt) -> str:
        turns = [("system", prompt.system), ("user", prompt.user)]
        messages = [{"role": role, "content": text} for role, text in turns if text is not None]
        return str(
            self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        )

    def _accepts_system_turn(self) -> bool:
        try:
            self._render(Prompt("", system=""))
        except TemplateError:  # Gemma's template refuses one
            return False
        return True
