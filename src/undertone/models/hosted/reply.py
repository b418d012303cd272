"""A provider's reply in one form for both protocols, which is the form that the cache stores."""

from typing import Protocol

from pydantic import BaseModel, NonNegativeInt

from undertone.models.cache import Json
from undertone.status import Status


class Token(BaseModel):
    text: str
    alternatives: list[tuple[str, float]]  # the likeliest tokens there, with log-probabilities


class Reply(BaseModel):
    """`status` says why the reply stopped. Its text is kept even where it is no answer."""

    status: Status
    text: str | None = None
    tokens: list[Token] | None = None
    served_by: str | None = None  # the snapshot that the provider says has answered
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None


class Client(Protocol):
    def send(self, body: Json) -> Reply:
        """One attempt, with no retry. What goes wrong raises a `Fault`."""

    def close(self) -> None: ...
