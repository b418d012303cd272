"""Notice a prompt that a server has cut to fit its context, which Ollama does without a word."""

from undertone.models.cache import Json
from undertone.models.catalogue import Model
from undertone.models.hosted.reply import Reply
from undertone.status import Status

# No tokenizer in use gives fewer tokens than words. English has about 1.3 a word.
FEWEST_TOKENS_A_WORD = 0.9
# No context is shorter, so a lower count is a placeholder, such as the 0 of some proxies.
SHORTEST_CONTEXT = 200


def checked_reply(spec: Model, request: Json, stored: Json, *, final: bool) -> Json | None:
    """Check a reply against the length of its prompt.

    Args:
        spec: The model's entry.
        request: The request that the reply answers.
        stored: The reply, as the cache stores it.
        final: Whether the request cannot be sent again.

    Returns:
        The reply, with the status `too_long` if its prompt was cut. None if the prompt was too long
        for a shorter context than the entry has now, so that it is to be sent again.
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
