"""A client for the Chat Completions API, at OpenAI or at any server that speaks its protocol."""

import json
from typing import Any

import openai

from undertone.models.cache import Json
from undertone.models.hosted.faults import Fault, Kind, as_faults, classify
from undertone.models.hosted.replies import Reply, Token
from undertone.models.hosted.requests import token_cap
from undertone.status import Status

STOPS = {
    "stop": Status.OK,
    "eos": Status.OK,  # Together
    "eos_token": Status.OK,  # TGI, as is the next
    "stop_sequence": Status.OK,
    "length": Status.TRUNCATED,
    "model_length": Status.TRUNCATED,  # Mistral: the context is full
    "content_filter": Status.REFUSED,
}
# The server broke off: DeepSeek's word, vLLM's and SGLang's, and Mistral's and Together's.
BROKEN_OFF = {"insufficient_system_resource", "abort", "error"}


class OpenAIClient:
    """A `Client` for a server of OpenAI's protocol. The time-out is in seconds."""

    def __init__(self, base_url: str, key: str, timeout: float) -> None:
        self.sdk = openai.OpenAI(base_url=base_url, api_key=key, timeout=timeout, max_retries=0)

    def send(self, body: Json) -> Reply:
        """Make one attempt at a request. A failure raises a `Fault`."""
        with as_faults(openai):
            # As `extra_body`, a provider's own parameters pass as well as OpenAI's.
            response = self.sdk.chat.completions.with_raw_response.create(
                model=body["model"], messages=[], extra_body=body
            )
            # Read as plain JSON, since other servers' replies do not fit the SDK's types.
            return _read(response.http_response.json(), token_cap(body))

    def close(self) -> None:
        """Close the connections."""
        self.sdk.close()


def _read(completion: Json, cap: int) -> Reply:
    # A gateway may send an error with the status 200, in place of the choices or inside one.
    if error := completion.get("error") or completion["choices"][0].get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        kind = classify(code if isinstance(code, int) and code >= 400 else 500, json.dumps(error))
        raise Fault(kind, "HTTP 401" if code == 401 else str(error), may_be_billed=True)
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    reason = (choice.get("finish_reason") or "").partition(":")[0]  # Gemini adds the filter's name
    # Gemini sends no message if it was filtered, or did nothing but think.
    message = (choice.get("message") or {}) if reason else choice["message"]
    if reason in BROKEN_OFF:
        raise Fault(Kind.TRANSIENT, f"the reply ended with '{reason}'", may_be_billed=True)
    status, length = STOPS.get(reason, Status.UNREADABLE), _output_tokens(usage)
    if not reason and length:
        status = Status.OK if length < cap else Status.TRUNCATED
    return Reply(
        status=Status.REFUSED if message.get("refusal") else status,
        text=message.get("refusal") or _text(message.get("content")),
        tokens=_tokens(choice.get("logprobs") or {}) or None,
        served_by=completion.get("model"),
        input_tokens=usage.get("prompt_tokens"),
        output_tokens=length,
    )


def _output_tokens(usage: Json) -> int | None:
    """Gemini bills its thinking as output, and counts it only in the total."""
    written, read, total = (
        usage.get(f"{kind}_tokens") for kind in ("completion", "prompt", "total")
    )
    return written if written is None or not (read and total) else max(written, total - read)


def _text(content: str | list[Json] | None) -> str | None:
    """Mistral sends a list of chunks, of which some are thinking."""
    if not isinstance(content, list):
        return content
    return "".join(chunk["text"] for chunk in content if chunk.get("type") == "text")


def _tokens(logprobs: Json) -> list[Token]:
    listed: list[tuple[str, list[tuple[str, Any]]]] = [
        (token["token"], [(t["token"], t["logprob"]) for t in token.get("top_logprobs") or []])
        for token in logprobs.get("content") or []
    ]
    # JSON has no minus infinity, so a server writes null for it.
    return [
        Token(text=text, alternatives=[pair for pair in pairs if pair[1] is not None])
        for text, pairs in listed
    ]
