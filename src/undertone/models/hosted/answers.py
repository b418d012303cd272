"""Turn a stored reply into a generation or a choice, with the options' probabilities."""

import math
import re
from collections.abc import Sequence

from undertone.models.free_text import ANSWER_FIELD, MARKUP, after_thinking, read_option
from undertone.models.hosted.reply import Reply, Token
from undertone.models.interface import Choice, Generation
from undertone.status import Status

# A schema can force an option on a model that meant to write something else.
LEAST_MASS = 0.001
# A token such as "ne" starts both negative and neutral. It may hold this much of what the rest do.
MOST_SHARED = 0.1
# Around an option in a token: JSON's punctuation, and the marks that stand for a space.
_PADDING = MARKUP + ":.,{}\n\u0120\u2581"


def read_generation(reply: Reply, keep_cut: bool = False) -> Generation:
    """Read the text of a reply, without the reasoning that some models put before it.

    Args:
        reply: The stored reply.
        keep_cut: Whether a reply that reached its cap keeps its text.

    Returns:
        The text, or null with the reason. An empty reply is `unreadable`.
    """
    text = after_thinking(reply.text or "")
    if keep_cut and reply.status == Status.TRUNCATED:
        return Generation(text or None, reply.output_tokens, reply.status)
    if reply.status != Status.OK:
        return Generation(None, reply.output_tokens, reply.status)
    return Generation(text or None, reply.output_tokens, Status.OK if text else Status.UNREADABLE)


def read_choice(reply: Reply, options: Sequence[str]) -> Choice:
    """Read which option a reply names, in JSON or in prose.

    Args:
        reply: The stored reply.
        options: The options that the model was given.

    Returns:
        The option, with probabilities if the reply has log-probabilities that tell the options
        apart. It is `unreadable` if it names no option or two, or if the options hold almost none
        of the probability.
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
