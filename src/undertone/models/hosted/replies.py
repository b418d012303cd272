"""A provider's reply in the one form that the cache stores, and the answer that it holds."""

import math
import re
from collections.abc import Sequence
from typing import Protocol

from pydantic import BaseModel, NonNegativeInt

from undertone.models.cache import Json
from undertone.models.catalogue import Model
from undertone.models.free_text import ANSWER_FIELD, MARKUP, after_thinking, read_option
from undertone.models.interface import Choice, Generation
from undertone.status import Status

# No tokenizer in use gives fewer tokens than words. English has about 1.3 a word.
FEWEST_TOKENS_A_WORD = 0.9
# No context is shorter, so a lower count is a placeholder, such as the 0 of some proxies.
SHORTEST_CONTEXT = 200
# A schema can force an option on a model that meant to write something else.
LEAST_MASS = 0.001
# A token such as "ne" starts both negative and neutral. It may hold this much of what the rest do.
MOST_SHARED = 0.1
# Around an option in a token: JSON's punctuation, and the marks that stand for a space.
_PADDING = MARKUP + ":.,{}\n\u0120\u2581"


class Token(BaseModel):
    """A generated token, with the likeliest tokens at its position and their log-probabilities."""

    text: str
    alternatives: list[tuple[str, float]]


class Reply(BaseModel):
    """A provider's reply. `status` says why it ended; its text is kept even if it is no answer."""

    status: Status
    text: str | None = None
    tokens: list[Token] | None = None
    served_by: str | None = None  # the snapshot that the provider says has answered
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    context_tokens: NonNegativeInt | None = None  # the entry's, when the reply was given


class Client(Protocol):
    """A connection to a provider, in one protocol."""

    def send(self, body: Json) -> Reply:
        """Make one attempt at a request. A failure raises a `Fault`."""

    def close(self) -> None:
        """Close the connections."""


def checked_reply(spec: Model, request: Json, stored: Json, *, final: bool) -> Json | None:
    """Mark a stored reply `too_long` if the server cut its prompt, as Ollama does without a word.

    It is None, and so to be sent again, if the entry now has a longer context than it had then,
    unless the reply is `final`.
    """
    reply = Reply(**stored)
    if reply.status != Status.TOO_LONG and not _was_cut(spec, request["body"], reply):
        return stored
    if not final and (reply.context_tokens or 0) < (spec.context_tokens or 0):
        return None
    return stored | {"status": Status.TOO_LONG}


def _was_cut(spec: Model, body: Json, reply: Reply) -> bool:
    assert spec.host is not None
    # In Anthropic's protocol, the count leaves out the tokens that the server had cached.
    if spec.host.protocol != "openai" or (counted := reply.input_tokens or 0) < SHORTEST_CONTEXT:
        return False
    if reply.context_tokens is not None and counted >= reply.context_tokens:
        return True
    words = sum(len(message["content"].split()) for message in body["messages"])
    return counted < FEWEST_TOKENS_A_WORD * words


def read_generation(reply: Reply, keep_cut: bool = False) -> Generation:
    """Read a reply's text, without any reasoning before it. An empty reply is `unreadable`."""
    text = after_thinking(reply.text or "")
    if keep_cut and reply.status == Status.TRUNCATED:
        return Generation(text or None, reply.output_tokens, reply.status)
    if reply.status != Status.OK:
        return Generation(None, reply.output_tokens, reply.status)
    return Generation(text or None, reply.output_tokens, Status.OK if text else Status.UNREADABLE)


def read_choice(reply: Reply, options: Sequence[str]) -> Choice:
    """Read which option a reply names, with probabilities if its log-probabilities give them.

    It is `unreadable` if it names no option or two, or if the options hold almost none of the
    probability.
    """
    if reply.status != Status.OK:
        return Choice(None, None, reply.status)
    if (option := read_option(reply.text or "", options)) is None:
        return Choice(None, None, Status.UNREADABLE)
    token = _answer_token(reply.tokens or [], after_thinking(reply.text or ""), option)
    if token is None or not token.alternatives or option not in _begun_by(token.text, options):
        return Choice(option, None, Status.OK)
    mass = dict.fromkeys(options, 0.0)  # an option that is not among the alternatives keeps 0
    shared = 0.0
    for alternative, logprob in token.alternatives:
        if len(begun := _begun_by(alternative, options)) == 1:
            mass[begun[0]] += math.exp(logprob)
        elif begun:
            shared += math.exp(logprob)
    if (total := sum(mass.values())) + shared < LEAST_MASS:
        return Choice(None, None, Status.UNREADABLE)
    if not mass[option] or shared > MOST_SHARED * total:
        return Choice(option, None, Status.OK)
    return Choice(option, {name: share / total for name, share in mass.items()}, Status.OK)


def _answer_token(tokens: Sequence[Token], answer: str, option: str) -> Token | None:
    """Find the token that begins the option.

    The tokens also hold what the server has taken out of the text, such as reasoning that names the
    option too, or a code fence. So the answer is sought from their end.
    """
    text = "".join(token.text for token in tokens)
    if copies := list(_as_words(answer).finditer(text)):
        start = copies[-1].start() + max(0, answer.find(f'"{ANSWER_FIELD}"'))
        mentions = list(_as_words(option).finditer(text, start))[:1]
    else:  # a token that is part of a character has no text of its own
        mentions = list(_as_words(option).finditer(text))
    if len(mentions) != 1:
        return None
    position = mentions[0].start()
    for token in tokens:
        if position < len(token.text):
            return token
        position -= len(token.text)
    return None


def _as_words(text: str) -> re.Pattern[str]:
    before = r"(?<![^\W_])" * text[:1].isalnum()
    after = r"(?![^\W_])" * text[-1:].isalnum()
    return re.compile(before + re.escape(text) + after, re.IGNORECASE)


def _begun_by(token: str, options: Sequence[str]) -> list[str]:
    start = token.strip(_PADDING).casefold()
    return [option for option in options if start and option.casefold().startswith(start)]
