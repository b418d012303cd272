"""What is kept of a provider's response, by the modules that the rerun hash leaves out.

If one of these fails, a new call and a stored one would give different answers to one request.
"""

import gzip
import json

import pytest
from support.protocols import success
from support.provider import Response

from undertone.models.hosted.requests import to_choose
from undertone.models.interface import Decoding, Prompt

TEXT = " <think>Hm.</think>\nCafé: **Yes** \n"
COUNTS = {"served_by": "mine-snapshot", "input_tokens": 100, "output_tokens": 5}
LOGPROBS = [{"token": "Yes", "logprob": -0.125}, {"token": " no", "logprob": -2.123456789}]


def stored(tmp_path):
    files = (json.loads(gzip.decompress(path.read_bytes())) for path in tmp_path.rglob("*.gz"))
    return [call for file in files for call in file["calls"].values()]


@pytest.mark.parametrize(
    ("provider", "stop", "status"),
    [
        ("openai", "stop", "ok"),
        ("openai", "length", "truncated"),
        ("openai", "content_filter", "refused"),
        ("openai", "tool_calls", "unreadable"),
        ("anthropic", "end_turn", "ok"),
        ("anthropic", "stop_sequence", "ok"),
        ("anthropic", "max_tokens", "truncated"),
        ("anthropic", "model_context_window_exceeded", "truncated"),
        ("anthropic", "refusal", "refused"),
        ("anthropic", "pause_turn", "unreadable"),
    ],
)
def test_a_response_is_stored_word_for_word(serve, hosted, tmp_path, provider, stop, status):
    response = success(provider, {"model": "mine"}, TEXT)
    expected = {"status": status, "text": TEXT, **COUNTS}
    if provider == "anthropic":
        thought = {"type": "thinking", "thinking": "No.", "signature": ""}
        parts = [{"type": "text", "text": part} for part in (TEXT[:9], TEXT[9:])]
        response |= {"stop_reason": stop, "content": [thought, *parts]}
    else:
        logprobs = {"content": [LOGPROBS[0] | {"top_logprobs": LOGPROBS}]}
        response["choices"][0] |= {"finish_reason": stop, "logprobs": logprobs}
        alternatives = [["Yes", -0.125], [" no", -2.123456789]]
        expected["tokens"] = [{"text": "Yes", "alternatives": alternatives}]
    model, prompt = hosted(server := serve(provider)), Prompt(" Is it so? ", system="Be brief.")
    server.script = [Response(response)]
    model.choose([prompt], ["yes", "no"])
    request = to_choose(model.spec, prompt, ["yes", "no"])
    assert server.bodies == [request["body"]]
    assert stored(tmp_path) == [{"request": request, "reply": expected}]


def test_each_prompt_gets_its_own_reply_in_any_order_of_arrival(server, hosted):
    def late(body):
        return Response(server.answer(body).body, delay=0.1)

    server.script = [late, server.fails(500, "api_error")]
    prompts = [Prompt(f"item {number % 9}") for number in range(12)]
    for _ in ("sent", "replayed"):
        replies = hosted(server, concurrency=4).generate(prompts, Decoding(9))
        assert [reply.text for reply in replies] == [f"On {prompt.user}" for prompt in prompts]
    assert len(server.bodies) == 10
