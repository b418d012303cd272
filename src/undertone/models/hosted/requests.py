"""What is sent to a provider. A request is also its own key in the call cache.

So a change here makes users pay again for replies that they have: tests pin the keys.
"""

import json
from collections.abc import Sequence

from undertone.models.cache import Json
from undertone.models.catalogue import Model
from undertone.models.free_text import ANSWER_FIELD
from undertone.models.interface import Decoding, Prompt

TOP_LOGPROBS = 20  # the most that OpenAI gives


def identity(spec: Model) -> Json:
    """Say which model answers, for the call cache.

    `revision` and `dtype` tell apart the weights that one's own server has under one id.
    """
    assert spec.host is not None
    address = {"protocol": spec.host.protocol, "base_url": spec.host.base_url}
    return address | {"id": spec.id, "revision": spec.revision, "dtype": spec.dtype}


def to_generate(spec: Model, prompt: Prompt, decoding: Decoding) -> Json:
    """Build the request for a reply: the `body` to send, and the index of the `sample`."""
    return {"body": _body(spec, prompt, decoding, {}), "sample": decoding.sample}


def to_choose(spec: Model, prompt: Prompt, options: Sequence[str]) -> Json:
    """Build the request for a choice, held to its options as tightly as the model allows."""
    listed = ", ".join(json.dumps(option, ensure_ascii=False) for option in options)
    extra: Json = {}
    if "json_schema" in spec.features:
        instruction, extra = "", _schema_format(spec, options)
    elif "json_object" in spec.features:
        instruction = f'Reply in JSON, as {{"{ANSWER_FIELD}": ...}} with one of {listed}.'
        extra = {"response_format": {"type": "json_object"}}
    else:
        instruction = f"Reply with one of these and nothing else: {', '.join(options)}."
    if "logprobs" in spec.features:
        extra |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
    asked = Prompt(f"{prompt.user}\n\n{instruction}".strip(), prompt.system)
    return {"body": _body(spec, asked, Decoding(spec.answer_tokens), extra), "sample": 0}


def shown_text(body: Json) -> str:
    """Join all the text of a request that the provider counts as input."""
    turns = [body.get("system", ""), *(message["content"] for message in body["messages"])]
    formats = [
        body.get("response_format", {}).get("json_schema"),
        body.get("output_config", {}).get("format"),
    ]
    return "\n".join([*turns, *(json.dumps(f.get("schema")) for f in formats if f)]).strip()


def token_cap(body: Json) -> int:
    """Return the most tokens that a request lets its reply have."""
    return int(body.get("max_completion_tokens") or body["max_tokens"])


def _body(spec: Model, prompt: Prompt, decoding: Decoding, extra: Json) -> Json:
    cap = "max_completion_tokens" if "max_completion_tokens" in spec.features else "max_tokens"
    messages = [{"role": "user", "content": prompt.user}]
    body: Json = {"model": spec.id, "messages": messages, cap: decoding.max_new_tokens, **extra}
    if prompt.system is not None and _is_anthropic(spec):
        body["system"] = prompt.system
    elif prompt.system is not None:
        messages.insert(0, {"role": "system", "content": prompt.system})
    if "temperature" in spec.features:
        body["temperature"] = float(decoding.temperature)
    for name, value in spec.parameters.items():
        # Anthropic's `output_config` holds both the schema and the user's `effort`.
        both = isinstance(value, dict) and isinstance(body.get(name), dict)
        body[name] = body[name] | value if both else value
    return body


def _schema_format(spec: Model, options: Sequence[str]) -> Json:
    schema = {
        "type": "object",
        "properties": {ANSWER_FIELD: {"type": "string", "enum": list(options)}},
        "required": [ANSWER_FIELD],
        "additionalProperties": False,
    }
    if _is_anthropic(spec):
        return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}
    named = {"name": "choice", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def _is_anthropic(spec: Model) -> bool:
    return spec.host is not None and spec.host.protocol == "anthropic"
