"""Classify a failed request: retry it, stop the job, or give up this one item."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from types import ModuleType

import httpx2


class Kind(Enum):
    """Why a request failed. The first two are retried, and the last three make one item null."""

    TRANSIENT = auto()
    RATE_LIMIT = auto()
    BAD_KEY = auto()
    NO_CREDIT = auto()
    NOT_FOUND = auto()
    REJECTED = auto()
    REFUSED = auto()
    TOO_LONG = auto()
    TRUNCATED = auto()


# Providers tell these apart only in the body, by a type, a code or a phrase.
_MARKS = {
    Kind.NO_CREDIT: (
        "insufficient_quota",  # OpenAI
        "exceeded_current_quota",  # Moonshot
        "enforced_spend_limit_reached",  # Anthropic, as are the next two
        "credit balance is too low",
        "reached your specified",
    ),
    Kind.REFUSED: (
        "content_filter",  # Azure, Moonshot, Gemini
        "content_policy",  # OpenAI, as are the next three
        "invalid_prompt",
        "cyber_policy",
        "bio_policy",
        "content filtering policy",  # Anthropic
        "content exists risk",  # DeepSeek
        "data_inspection_failed",  # Alibaba
        "flagged_input",  # OpenRouter, as are the next three
        "your input was flagged",
        '"error_type":"refusal"',  # the word alone may be an option that an error quotes
        '"error_type": "refusal"',
    ),
    Kind.TOO_LONG: (
        "context_length_exceeded",  # OpenAI
        "maximum context length",  # OpenAI, DeepSeek, vLLM, SGLang, Mistral
        "prompt is too long",  # Anthropic
        "exceeded model token limit",  # Moonshot
        "longer than the maximum model length",  # vLLM, as are the next two
        "too long to fit into the model",
        "context length is only",
        "longer than the model's context length",  # SGLang, Together
        "tokens) exceeds the maximum allowed length",  # SGLang
        "exceed_context_size_error",  # llama.cpp, as is the next
        "exceeds the available context size",
        "prompt too long",  # Ollama, as is the next
        "input length exceeds the context length",
        "`inputs` tokens + `max_new_tokens` must be",  # TGI and Together, as is the next
        "`inputs` must have less than",
        "greater than the context length",  # LM Studio
        "reduce the length of the messages",  # Groq
        "exceeds the maximum number of tokens allowed",  # Gemini
    ),
    Kind.TRUNCATED: ("max_tokens or model output limit was reached",),  # OpenAI
}
_BY_STATUS = {
    401: Kind.BAD_KEY,
    402: Kind.NO_CREDIT,
    403: Kind.BAD_KEY,
    404: Kind.NOT_FOUND,
    408: Kind.TRANSIENT,
    409: Kind.TRANSIENT,
    413: Kind.TOO_LONG,
}


@dataclass
class Fault(Exception):
    """A failed attempt at a request.

    Attributes:
        kind: Why it failed.
        detail: What the server or the connection said.
        retry_after: The seconds that the server asks the client to wait, if it does.
        may_be_billed: Whether the request may have been served, and its reply lost.
    """

    kind: Kind
    detail: str
    retry_after: float | None = None
    may_be_billed: bool = False


@contextmanager
def as_faults(sdk: ModuleType) -> Iterator[None]:
    """Turn a call's errors into a `Fault`. The SDKs `openai` and `anthropic` name theirs alike."""
    try:
        yield
    except sdk.APIStatusError as error:
        raise _from_response(error.response) from None
    except sdk.APIConnectionError as error:
        unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        detail = f"{error.message.rstrip('.')}: {error.__cause__}"
        raise Fault(Kind.TRANSIENT, detail, may_be_billed=not unsent) from None
    except (ValueError, TypeError, AttributeError, LookupError):
        # The SDKs do not validate a reply, so a malformed one shows only when it is read.
        detail = "the reply does not follow the provider's protocol"
        raise Fault(Kind.TRANSIENT, detail, may_be_billed=True) from None


def retry_after(headers: Mapping[str, str], now: datetime) -> float | None:
    """Read the seconds that a server asks the client to wait, which it may give as a date."""
    try:
        if "retry-after-ms" in headers:
            return float(headers["retry-after-ms"]) / 1000
        value = headers.get("retry-after", "")
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return max(0.0, (parsedate_to_datetime(value) - now).total_seconds())
    except (ValueError, TypeError):
        return None


def classify(status: int, body: str) -> Kind:
    """Say why a request failed: by the words of its error, or else by its HTTP status."""
    body = body.casefold()
    marked = [kind for kind, marks in _MARKS.items() if any(mark in body for mark in marks)]
    if status >= 500:  # a proxy, or an older server, sends a prompt that is too long as 500
        return Kind.TOO_LONG if Kind.TOO_LONG in marked else Kind.TRANSIENT
    if status == 429:  # a limit on tokens a minute may also advise a shorter prompt
        return Kind.NO_CREDIT if Kind.NO_CREDIT in marked else Kind.RATE_LIMIT
    return marked[0] if marked else _BY_STATUS.get(status, Kind.REJECTED)


def _from_response(response: httpx2.Response) -> Fault:
    status = response.status_code
    # An answer to a bad key quotes part of it.
    detail = f"HTTP {status}" if status == 401 else f"HTTP {status}: {response.text}"
    wait = retry_after(response.headers, datetime.now(UTC))
    kind = classify(status, response.text)
    return Fault(kind, detail, wait, may_be_billed=kind == Kind.TRUNCATED)
