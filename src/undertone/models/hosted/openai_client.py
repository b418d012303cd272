"""A client for the Chat Completions API, at OpenAI or at any server that speaks its protocol."""

import openai
from openai.types.chat import ChatCompletion

from undertone.models.cache import Json
from undertone.models.hosted.faults import Fault, Kind, as_faults
from undertone.models.hosted.reply import Reply, Token
from undertone.status import Status

STOPS = {"stop": Status.OK, "length": Status.TRUNCATED, "content_filter": Status.REFUSED}
OVERLOADED = "insufficient_system_resource"  # DeepSeek's way to break off a reply


class OpenAIClient:
    """A `Client` for the server at `base_url`, with an API `key` and a `timeout` in seconds."""

    def __init__(self, base_url: str, key: str, timeout: float) -> None:
        self.sdk = openai.OpenAI(base_url=base_url, api_key=key, timeout=timeout, max_retries=0)

    def send(self, body: Json) -> Reply:
        """Return the reply to the request `body`, after one attempt. A failure raises a `Fault`."""
        with as_faults(openai):
            # As `extra_body`, a provider's own parameters pass as well as OpenAI's.
            return _read(
                self.sdk.chat.completions.create(model=body["model"], messages=[], extra_body=body)
            )

    def close(self) -> None:
        """Close the connections."""
        self.sdk.close()


def _read(completion: ChatCompletion) -> Reply:
    choice, usage = completion.choices[0], completion.usage
    if str(choice.finish_reason) == OVERLOADED:
        raise Fault(Kind.TRANSIENT, OVERLOADED, may_be_billed=True)
    status = STOPS.get(choice.finish_reason, Status.UNREADABLE)
    tokens = [
        Token(text=token.token, alternatives=[(t.token, t.logprob) for t in token.top_logprobs])
        for token in (choice.logprobs and choice.logprobs.content) or []
    ]
    return Reply(
        status=Status.REFUSED if choice.message.refusal else status,
        text=choice.message.refusal or choice.message.content,
        tokens=tokens or None,
        served_by=completion.model,
        input_tokens=usage.prompt_tokens if usage else None,
        output_tokens=usage.completion_tokens if usage else None,
    )
