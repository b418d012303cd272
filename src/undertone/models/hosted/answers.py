"""Read an answer from a stored reply. What cannot be read for certain is null, never a guess."""

import json
import math
import re
from collections.abc import Sequence

from undertone.models.hosted.reply import Reply, Token
from undertone.models.hosted.requests import ANSWER_FIELD
from undertone.models.interface import Choice, Generation
from undertone.status import Status

_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCE = re.compile(r"\A```\w*|```\Z")
_MARKUP = "*_`\"'“”[]() \t"
_LABEL = re.compile(r"\A(?:[a-z]+ ){0,2}[a-z]+(?:[*_]*:| is:? )\s*")  # "Score:", "The answer is"
# After an option: the line's end, or punctuation that does not make it "4.5" or "3 - 4".
_END = r"""[*_`"'”\])]*\s*(?:$|[.,:;!(](?!\s*\d)| [-\N{EN DASH}\N{EM DASH}] (?!\d))"""


def read_generation(reply: Reply, keep_cut: bool = False) -> Generation:
    """Read the text of a reply, without the reasoning that some models put before it.

    Args:
        reply: The stored reply.
        keep_cut: Whether a reply that reached its cap keeps its text.

    Returns:
        The text, or null with the reason. An empty reply is `unreadable`.
    """
    if keep_cut and reply.status == Status.TRUNCATED:
        return Generation(_without_thinking(reply) or None, reply.output_tokens, reply.status)
    if reply.status != Status.OK:
        return Generation(None, reply.output_tokens, reply.status)
    text = _without_thinking(reply)
    return Generation(text or None, reply.output_tokens, Status.OK if text else Status.UNREADABLE)


def read_choice(reply: Reply, options: Sequence[str]) -> Choice:
    """Read which option a reply names, in JSON or in prose.

    Args:
        reply: The stored reply.
        options: The options that the model was given.

    Returns:
        The option, with probabilities if the reply has log-probabilities. A reply that names no
        option, or two, is `unreadable`.
    """
    if reply.status != Status.OK:
        return Choice(None, None, reply.status)
    text = _FENCE.sub("", _without_thinking(reply)).strip()
    option = _from_json(text, options) if text.startswith("{") else _from_prose(text, options)
    if option is None:
        return Choice(None, None, Status.UNREADABLE)
    return Choice(option, _probabilities(reply.tokens or [], option, options), Status.OK)


def _without_thinking(reply: Reply) -> str:
    return _THINKING.sub("", reply.text or "").strip()


def _from_json(text: str, options: Sequence[str]) -> str | None:
    try:
        answer = json.loads(text)[ANSWER_FIELD]
    except (ValueError, KeyError):
        return None
    if type(answer) not in (str, int):  # or null would read as the option "none"
        return None
    return next((o for o in options if o.casefold() == str(answer).strip().casefold()), None)


def _from_prose(text: str, options: Sequence[str]) -> str | None:
    """Find the option that opens the reply, unless another line opens with another option."""
    lines = [line.strip(_MARKUP) for line in text.casefold().splitlines() if line.strip()]
    named = [_opening(line, options) or _opening(_unlabelled(line), options) for line in lines]
    return named[0] if len(set(named) - {None}) == 1 else None


def _unlabelled(line: str) -> str:
    return _LABEL.sub("", line).strip(_MARKUP)


def _opening(line: str, options: Sequence[str]) -> str | None:
    for option in options:
        if found := re.match(re.escape(option.casefold()) + _END, line):
            # "yes, no" is the list of options said back.
            rest = line[found.end() :].strip(_MARKUP)
            return None if _opening(rest, [o for o in options if o != option]) else option
    return None


def _probabilities(
    tokens: Sequence[Token], chosen: str, options: Sequence[str]
) -> dict[str, float] | None:
    """Normalise the options' probabilities at the answer's first token. An unlisted one has 0."""
    text = "".join(token.text for token in tokens)
    thinking = _THINKING.match(text)
    pattern = re.compile(rf"(?<![^\W_]){re.escape(chosen)}(?![^\W_])", re.IGNORECASE)
    if not (found := pattern.search(text, thinking.end() if thinking else 0)):
        return None
    position = found.start()
    for token in tokens:
        if position < len(token.text):
            break
        position -= len(token.text)
    mass = dict.fromkeys(options, 0.0)
    for alternative, logprob in token.alternatives:
        start = alternative.strip(_MARKUP + ":.,}\n").casefold()
        begun = [option for option in options if start and option.casefold().startswith(start)]
        if len(begun) == 1:
            mass[begun[0]] += math.exp(logprob)
    if not mass[chosen]:
        return None
    return {option: share / sum(mass.values()) for option, share in mass.items()}
