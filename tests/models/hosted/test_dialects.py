"""How servers that speak OpenAI's protocol differ. The errors are in each server's own words."""

import json
import re

import pytest
import yaml
from support import ROOT
from support.protocols import success
from support.provider import Response

from undertone.errors import InputError
from undertone.models.hosted.openai_client import OpenAIClient
from undertone.models.interface import Decoding, Prompt

STANCES = ["favor", "against", "none"]
ONE, LONG = [Prompt("So?")], [Prompt("The new bus lane is a bad idea. " * 600)]  # 5,400 tokens
VALIDATION = "Input validation error: `inputs` "
SUM = VALIDATION + "tokens + `max_new_tokens` must be <= 4096. Given: 5400 `inputs` tokens and 64"
LONGER = "The input (5400 tokens) is longer than the model's context length (4096 tokens)."


def nested(message, **more):
    return {"error": {"message": message, **more}}


def flat(message):
    return {"object": "error", "message": message, "type": "BadRequestError", "code": 400}


TOO_LONG = {
    "vLLM": (400, nested("This model's maximum context length is 4096 tokens. However, you")),
    "vLLM's engine": (400, flat("Prompt length of 5400 is longer than the maximum model length")),
    "SGLang": (400, flat(LONGER)),
    "SGLang's scheduler": (
        400,
        flat("Input length (5400 tokens) exceeds the maximum allowed length (4090 tokens)."),
    ),
    "llama.cpp": (400, nested("input is larger than the max", type="exceed_context_size_error")),
    "llama.cpp as 500": (500, nested("the request exceeds the available context size")),
    "Ollama": (400, nested("prompt too long; exceeded max context length by 1304 tokens")),
    "Ollama as 500": (500, nested("the input length exceeds the context length")),
    "TGI": (422, {"error": SUM, "error_type": "validation"}),
    "TGI's input": (422, {"error": VALIDATION + "must have less than 4095 tokens. Given: 5400"}),
    "Together": (400, nested(LONGER)),
    "Together as 403": (403, nested(SUM)),
    "Mistral": (
        400,
        flat("Prompt contains 5400 tokens, too large for model with 4096 maximum context length"),
    ),
    "a gateway as 200": (200, nested("This endpoint's maximum context length is 4096", code=400)),
    "a proxy": (413, b"<html>Request Entity Too Large</html>"),
}


def completion(content="against", reason="stop", logprobs=None, usage=None, **message):
    reply = success("vllm", {"model": "mine"}, content)
    reply["choices"][0]["message"] |= message
    reply["choices"][0] |= {"finish_reason": reason, "logprobs": logprobs}
    reply["usage"] |= usage or {}
    return Response(reply)


@pytest.fixture
def server(serve):
    return serve("vllm")


@pytest.mark.parametrize("dialect", TOO_LONG)
def test_a_prompt_that_is_too_long_is_null_and_spares_the_rest(server, hosted, dialect):
    status, body = TOO_LONG[dialect]
    server.script = [server.answer, Response(body, status)]
    choices = hosted(server).choose(list(map(Prompt, "abc")), STANCES)
    assert [choice.status for choice in choices] == ["ok", "too_long", "ok"]


FILTERED = {"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
DECLINED = nested("No.", code=403, metadata={"error_type": "refusal"})
BLOCKED = nested("No.", code=403, metadata={"error_type": "content_policy_violation"})
REFUSED = {
    "OpenAI's cyber policy": Response(nested("This was flagged.", code="cyber_policy"), 400),
    "OpenAI's bio policy": Response(nested("This was flagged.", code="bio_policy"), 400),
    "Alibaba": Response(nested("It may be inappropriate.", code="data_inspection_failed"), 400),
    "Anthropic": Response(nested("Output blocked by content filtering policy"), 400),
    "Gemini": Response(FILTERED),
    "OpenRouter": Response(nested("Your input was flagged for harassment.", code=403), 403),
    "OpenRouter as 200": Response(nested("No.", code=403, metadata={"flagged_input": "b"})),
    "OpenRouter's model": Response(json.dumps(DECLINED, separators=(",", ":")).encode(), 403),
    "OpenRouter's model as 200": Response(DECLINED),
    "OpenRouter in a choice": Response({"choices": [{"finish_reason": "error", **BLOCKED}]}),
}


@pytest.mark.parametrize("dialect", REFUSED)
def test_a_refused_text_is_null_and_spares_the_rest(server, hosted, dialect):
    server.script = [server.answer, REFUSED[dialect]]
    choices = hosted(server).choose(list(map(Prompt, "abc")), STANCES)
    assert [choice.status for choice in choices] == ["ok", "refused", "ok"]


def test_an_option_called_refusal_makes_no_refusal_of_a_rejection(server, hosted):
    server.script = [Response(nested('Invalid schema: {"enum": ["refusal", "help"]}'), 400)]
    with pytest.raises(InputError, match="was rejected"):
        hosted(server).choose(ONE, ["refusal", "help"])


def test_a_cap_that_is_reported_as_an_error_cuts_one_reply_and_is_billed(server, hosted, used):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    server.script = [server.answer, Response(nested(said), 400)]
    choices = hosted(server).choose(list(map(Prompt, "abc")), STANCES)
    assert [choice.status for choice in choices] == ["ok", "truncated", "ok"]
    assert (used().calls, used().unconfirmed) == (2, 1)


def test_anthropics_cached_tokens_are_input(serve, hosted, used):
    def cached(body):
        reply = success("anthropic", body, "none")
        reply["usage"] |= {"cache_creation_input_tokens": 20, "cache_read_input_tokens": 3}
        return Response(reply)

    server = serve("anthropic")
    server.script = [cached]
    hosted(server).choose(ONE, STANCES)
    assert used().input_tokens == 123


def test_half_an_emoji_in_a_reply_stops_nothing(server, hosted):
    server.script = [completion("so \ud83d")]
    for _ in ("sent", "stored"):
        assert hosted(server).generate(ONE, Decoding(64))[0].status == "ok"
    assert len(server.bodies) == 1


@pytest.mark.parametrize(("total", "billed"), [(1005, 905), (105, 5), (None, 5), (0, 5)])
def test_thinking_that_only_the_total_counts_is_output(server, total, billed):
    server.script = [completion(usage={"total_tokens": total})]
    client = OpenAIClient(server.url, "none", 5)
    body = {"model": "mine", "max_tokens": 1024, "messages": [{"role": "user", "content": "So?"}]}
    assert client.send(body).output_tokens == billed
    client.close()


PASSING = {
    "llama.cpp's shared context is full": Response(nested("Context size has been exceeded."), 500),
    "llama.cpp is loading": Response(nested("Loading model", type="unavailable_error"), 503),
    "a limit on tokens": Response(nested("Rate limit: reduce the length of the messages"), 429),
    "a gateway's error as 200": Response(nested("Provider returned error", code=502)),
    "vLLM and SGLang abort": completion("fav", "abort"),
    "Mistral and Together fail": completion("fav", "error"),
    "DeepSeek is overloaded": completion("fav", "insufficient_system_resource"),
}


@pytest.mark.parametrize("dialect", PASSING)
def test_a_passing_fault_is_retried_and_not_stored(server, hosted, dialect):
    server.script = [PASSING[dialect], completion()]
    assert hosted(server).choose(ONE, STANCES)[0].option == "against"


THOUGHT = "It could be favor."
CHUNKS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]},
    *({"type": "text", "text": part} for part in ("again", "st")),
]
REPLIES = {
    "Together's eos": (completion(reason="eos"), "ok"),
    "TGI's eos_token": (completion(reason="eos_token"), "ok"),
    "TGI's stop_sequence": (completion(reason="stop_sequence"), "ok"),
    "Mistral's model_length": (completion(reason="model_length"), "truncated"),
    "no reason": (completion(reason=None), "ok"),
    "no reason, at the cap": (completion(reason="", usage={"completion_tokens": 64}), "truncated"),
    "no reason or count": (completion(reason="", usage={"completion_tokens": None}), "unreadable"),
    "Mistral's chunks": (completion(CHUNKS), "ok"),
    "only thinking chunks": (completion(CHUNKS[:1], "length"), "truncated"),
    "SGLang's and llama.cpp's reasoning_content": (completion(reasoning_content=THOUGHT), "ok"),
    "vLLM's and Ollama's reasoning": (completion(reasoning=THOUGHT), "ok"),
    "thinking up to the cap": (completion(None, "length", reasoning="against"), "truncated"),
    "Gemini's thinking and no message": (
        Response({"choices": [{"index": 0, "finish_reason": "length"}]}),
        "truncated",
    ),
    "thinking and no answer": (completion("", reasoning_content="against"), "unreadable"),
    "tags": (completion(f"<think>{THOUGHT}</think>\n\nagainst"), "ok"),
    "a tag that the template opened": (completion(f"{THOUGHT}\n</think>\nagainst"), "ok"),
    "Together's log-probabilities": (
        completion(logprobs={"tokens": ["against"], "token_logprobs": [-0.1]}),
        "ok",
    ),
    "no alternatives": (
        completion(logprobs={"content": [{"token": "against", "top_logprobs": None}]}),
        "ok",
    ),
}


@pytest.mark.parametrize("dialect", REPLIES)
def test_a_reply_is_read_from_one_call_and_again_from_the_cache(server, hosted, dialect):
    response, status = REPLIES[dialect]
    server.script, model = [response] * 2, hosted(server)
    text = "against" if status == "ok" else None
    for _ in ("sent", "stored"):
        (choice,), (reply,) = model.choose(ONE, STANCES), model.generate(ONE, Decoding(64))
        assert (choice.option, choice.status, choice.probabilities) == (text, status, None)
        assert (reply.text, reply.status) == (text, status)
    assert len(server.bodies) == 2


def test_the_manuals_parameters_turn_ollamas_thinking_off(serve, hosted):
    def as_ollama(body):
        is_off = body.get("reasoning_effort") == "none"
        return completion() if is_off else completion(None, "length", reasoning=THOUGHT)

    manual = (ROOT / "docs/hosted.md").read_text("utf-8")
    entry = yaml.safe_load(re.search("for Ollama with `(.+?)`", manual)[1])
    server = serve("ollama")
    server.script = [as_ollama] * 2
    assert hosted(server).choose(ONE, STANCES)[0].status == "truncated"
    assert hosted(server, entry=entry).choose(ONE, STANCES)[0].option == "against"


def test_a_log_probability_of_null_is_a_probability_of_0(server, hosted):
    listed = [{"token": "against", "logprob": 0}, {"token": "none", "logprob": None}]
    server.script = [completion(logprobs={"content": [listed[0] | {"top_logprobs": listed}]})]
    (choice,) = hosted(server).choose(ONE, STANCES)
    assert choice.probabilities == {"favor": 0, "against": 1, "none": 0}


@pytest.mark.parametrize(
    ("counted", "context", "status"),
    [
        (2050, None, "too_long"),  # Ollama keeps half of a context of 4,096
        (4096, None, "too_long"),  # and its older versions all of it
        (5120, 5120, "too_long"),  # too small a cut to tell from the words
        (5430, 8192, "ok"),
        (5430, None, "ok"),
        (0, None, "ok"),  # a server that does not count
    ],
)
def test_a_prompt_that_the_server_cut_is_too_long(server, hosted, counted, context, status):
    server.script = [completion(usage={"prompt_tokens": counted})] * 2
    model = hosted(server, entry={"context_tokens": context})
    for _ in ("sent", "stored"):
        assert model.choose(LONG, STANCES)[0].status == status
        assert model.generate(LONG, Decoding(9, keep_cut=True))[0].status == status
    assert len(server.bodies) == 2


def test_anthropics_count_leaves_cached_tokens_out_and_shows_no_cut(serve, hosted):
    server = serve("anthropic")
    server.script = [lambda body: Response(success("anthropic", body, "none", input_tokens=300))]
    assert hosted(server).choose(LONG, STANCES)[0].status == "ok"


@pytest.mark.parametrize(
    "too_long", [Response(flat(LONGER), 400), completion(usage={"prompt_tokens": 2050})]
)
def test_a_longer_context_asks_again_what_was_too_long_and_nothing_else(server, hosted, too_long):
    def statuses(context, **more):
        model = hosted(server, entry={"context_tokens": context}, **more)
        return [choice.status for choice in model.choose(ONE + LONG, STANCES)]

    server.script = [completion(), too_long, too_long]
    with pytest.raises(InputError, match=r"1 too_long.*models\.mine\.context_tokens"):
        statuses(None, calls={"max_null_share": 0})
    assert statuses(None) == statuses(8192, replay=True) == ["ok", "too_long"]
    assert len(server.bodies) == 2
    assert statuses(4096) == statuses(4096) == ["ok", "too_long"]
    assert len(server.bodies) == 3
    assert statuses(8192) == statuses(8192) == ["ok", "ok"]
    assert len(server.bodies) == 4
