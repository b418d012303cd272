"""A client for Anthropic's Messages API."""

import anthropic
from anthropic.types import Message

from undertone.models.cache import Json
from undertone.models.hosted.faults import as_faults
from undertone.models.hosted.replies import Reply
from undertone.status import Status

STOPS = {
    "end_turn": Status.OK,
    "stop_sequence": Status.OK,
    "max_tokens": Status.TRUNCATED,
    "model_context_window_exceeded": Status.TRUNCATED,
    "refusal": Status.REFUSED,
}


class AnthropicClient:
    """A `Client` for a server of Anthropic's protocol. The time-out is in seconds."""

    def __init__(self, base_url: str, key: str, timeout: float) -> None:
        self.sdk = anthropic.Anthropic(
            base_url=base_url, api_key=key, timeout=timeout, max_retries=0
        )

    def send(self, body: Json) -> Reply:
        """Make one attempt at a request. A failure raises a `Fault`."""
        with as_faults(anthropic):
            return _read(
                self.sdk.messages.create(
                    model=body["model"], max_tokens=body["max_tokens"], messages=[], extra_body=body
                )
            )

    def close(self) -> None:
        """Close the connections."""
        self.sdk.close()


def _read(message: Message) -> Reply:
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return Reply(
        status=STOPS.get(str(message.stop_reason), Status.UNREADABLE),
        text="".join(block.text for block in message.content if block.type == "text"),
        served_by=message.model,
        input_tokens=usage.input_tokens + cached,
        output_tokens=usage.output_tokens,
    )
