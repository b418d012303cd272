"""A provider's reply in one form for both protocols, which is the form that the cache stores."""

from typing import Protocol

from pydantic import BaseModel, NonNegativeInt

from undertone.models.cache import Json
from undertone.status import Status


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
        """Return the reply to the request `body`, after one attempt. A failure raises a `Fault`."""

    def close(self) -> None:
        """Close the connections."""
