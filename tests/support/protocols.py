"""What each provider documents: the requests that it takes, and the bodies that it sends."""

import json

from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Messages
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Chat

COMMON = {"model", "messages", "response_format", "stop", "stream", "top_p"}
# OpenAI and Anthropic generate their SDKs' types from their API descriptions.
PARAMETERS = {
    "openai": set(Chat.__annotations__) - {"max_tokens"},  # deprecated, and newer models refuse it
    "anthropic": set(Messages.__annotations__),
    "deepseek": COMMON | {"max_tokens", "temperature", "thinking", "logprobs", "top_logprobs"},
    "moonshot": COMMON | {"max_completion_tokens", "temperature", "thinking"},
    "vllm": set(Chat.__annotations__),
    "llama-server": COMMON | {"max_tokens", "temperature", "logprobs", "top_logprobs"},
    "ollama": COMMON | {"max_tokens", "temperature", "seed", "reasoning_effort"},
    "plain": (COMMON - {"response_format"}) | {"max_tokens", "temperature"},
}
WITHOUT_SCHEMAS = {"deepseek-chat", "deepseek-flash", "gpt-3.5-turbo", "moonshot-v1-128k"}


def violation(provider, path, body):
    """Why the provider would answer 400, or None."""
    if unknown := set(body) - PARAMETERS[provider]:
        return f"unknown parameters {sorted(unknown)}"
    roles = [message["role"] for message in body["messages"]]
    if provider == "anthropic":
        schema = body.get("output_config", {}).get("format")
        rules = {
            "the path is /v1/messages": path == "/v1/messages",
            "the system text is no message": roles == ["user"],
            "max_tokens is required": body.get("max_tokens", 0) >= 1,
            "a schema is closed": not schema or _is_closed(schema["schema"]),
        }
    else:
        form = body.get("response_format", {"type": "text"})
        named = form.get("json_schema")
        rules = {
            "the path is /v1/chat/completions": path == "/v1/chat/completions",
            "a user has the last turn": roles in (["user"], ["system", "user"]),
            "JSON mode needs the word": form["type"] != "json_object"
            or "json" in json.dumps(body["messages"]).lower(),
            "this model takes no schema": not (named and body["model"] in WITHOUT_SCHEMAS),
            "a schema is named and closed": not named
            or (named["name"] and _is_closed(named["schema"])),
            "top_logprobs needs logprobs, and is at most 20": body.get("top_logprobs", 0)
            <= 20 * body.get("logprobs", False),
            "its temperature is fixed": not (
                body["model"] == "kimi-k2.6" and "temperature" in body
            ),
            "a temperature needs reasoning off": body["model"] != "gpt-6-luna"
            or body.get("reasoning_effort") == "none",
        }
    return next((rule for rule, kept in rules.items() if not kept), None)


def success(provider, body, text, stop="done", input_tokens=100):
    """`stop` is done, cap or refusal."""
    if provider == "anthropic":
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": f"{body['model']}-snapshot",
            "content": [{"type": "text", "text": text}],
            "stop_reason": {"done": "end_turn", "cap": "max_tokens", "refusal": "refusal"}[stop],
            "usage": {"input_tokens": input_tokens, "output_tokens": 5},
        }
    said = {"content": None, "refusal": text} if stop == "refusal" else {"content": text}
    choice = {"index": 0, "message": {"role": "assistant", **said}, "logprobs": None}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": f"{body['model']}-snapshot",
        "choices": [choice | {"finish_reason": "length" if stop == "cap" else "stop"}],
        "usage": {"prompt_tokens": input_tokens, "completion_tokens": 5},
    }


def failure(provider, kind, message, **more):
    error = {"error": {"type": kind, "message": message, **more}}
    return {"type": "error", **error} if provider == "anthropic" else error


def _is_closed(schema):
    return schema["additionalProperties"] is False and schema["required"] == [*schema["properties"]]
