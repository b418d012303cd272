"""A provider's failures, through the real SDKs."""

import logging
from datetime import UTC, datetime

import pytest
from support.protocols import success
from support.provider import KEY, Provider, Response

from undertone.errors import InputError
from undertone.models.hosted.faults import retry_after
from undertone.models.interface import Decoding, Prompt

OPTIONS = ["yes", "no"]
ONE = [Prompt("Is it?")]
MANY = [Prompt(f"Is it {n}?") for n in range(40)]
LOST_REPLIES = {
    "a time-out": Response({}, delay=3),
    "a dropped connection": Response(),
    "a body cut short": Response(b'{"id"', headers={"Content-Length": "99", "Connection": "close"}),
    "malformed JSON": Response(b'{"id": "x", "choi'),
    "a login page": Response(b"<html>", headers={"Content-Type": "text/html"}),
    "JSON of another shape": Response({"choices": []}),
}


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 529])
def test_a_transient_error_is_retried_and_costs_nothing(server, hosted, used, status):
    server.script = [server.fails(status, "some_error")] * 3
    assert hosted(server).choose(ONE, OPTIONS)[0].status == "ok"
    assert len(server.bodies) == 4
    assert (used().calls, used().unconfirmed, used().dollars) == (1, 0, 1)


@pytest.mark.parametrize("loss", LOST_REPLIES)
def test_a_lost_reply_is_retried_and_counted_as_unconfirmed(server, hosted, used, loss):
    server.script = [LOST_REPLIES[loss]]
    assert hosted(server, calls={"timeout": 1.5}).choose(ONE, OPTIONS)[0].status == "ok"
    assert (len(server.bodies), used().calls, used().unconfirmed) == (2, 1, 1)
    assert used().dollars > 2


def test_retry_after_holds_back_every_thread(serve, hosted):
    server = serve(latency=0.3)
    server.script = [server.fails(429, "rate_limit_error", headers={"Retry-After": "1.5"})]
    hosted(server, concurrency=3).choose(MANY[:6], OPTIONS)
    # Only the first three can have left before the 429 came.
    assert min(server.times[3:]) >= server.times[0] + 1.5
    assert len(server.bodies) == 7


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "6500"}, 6.5),
        ({"retry-after": "Thu, 01 Jan 2026 00:01:30 GMT"}, 90),
        ({"retry-after": "Wed, 31 Dec 2025 00:00:00 GMT"}, 0),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_each_spelling_of_retry_after(headers, seconds):
    assert retry_after(headers, datetime(2026, 1, 1, tzinfo=UTC)) == seconds


def test_a_wait_past_the_patience_stops_at_once(server, hosted):
    server.script = [server.fails(429, "rate_limit_error", headers={"Retry-After": "86400"})]
    with pytest.raises(InputError, match=r"(?s)wait of 86400 s.*concurrency"):
        hosted(server).choose(ONE, OPTIONS)


@pytest.mark.parametrize(
    ("provider", "status", "kind", "more"),
    [
        ("openai", 429, "insufficient_quota", {}),
        ("moonshot", 429, "exceeded_current_quota_error", {}),
        ("deepseek", 402, "unknown_error", {"message": "Insufficient Balance"}),
        ("anthropic", 402, "billing_error", {}),
        ("anthropic", 400, "invalid_request_error", {"message": "Your credit balance is too low"}),
        (
            "anthropic",
            429,
            "rate_limit_error",
            {"details": {"error_code": "enforced_spend_limit_reached"}},
        ),
    ],
)
def test_spent_credit_stops_at_once_and_loses_nothing(serve, hosted, provider, status, kind, more):
    server = serve(provider)
    server.script = [server.answer] * 5 + [server.fails(status, kind, **more)]
    with pytest.raises(InputError, match="credit is spent"):
        hosted(server).choose(MANY, OPTIONS)
    assert len(server.bodies) == 6
    hosted(server).choose(MANY, OPTIONS)
    assert len(server.bodies) == len(MANY) + 1


@pytest.mark.parametrize("status", [401, 403])
def test_a_bad_key_stops_every_thread_and_is_not_said_back(server, hosted, caplog, status):
    caplog.set_level(logging.INFO)
    echo = f"Incorrect API key provided: {KEY}"
    server.script = [server.fails(500, "oops", echo), *[server.fails(status, "auth", echo)] * 99]
    with pytest.raises(InputError, match="key was not accepted") as caught:
        hosted(server, concurrency=4).choose(MANY, OPTIONS)
    assert len(server.bodies) <= 5
    assert KEY[:10] not in str(caught.value) + caplog.text


def test_a_server_that_is_down_is_named_and_costs_nothing(hosted, used):
    with Provider() as server:
        pass
    with pytest.raises(InputError, match=r"(?s)Connection error.*providers\.openai\.base_url"):
        hosted(server, calls={"patience": 0.1}).choose(ONE, OPTIONS)
    assert (used().unconfirmed, used().dollars) == (0, 0)


@pytest.mark.parametrize(
    ("text", "stop", "status"),
    [
        ('{"answer": "yes"}', "cap", "truncated"),
        ("yes", "refusal", "refused"),
        ('{"answer": "ye', "done", "unreadable"),
        ("", "done", "unreadable"),
    ],
)
def test_what_is_no_answer_is_null_and_not_paid_for_again(server, hosted, text, stop, status):
    server.script = [server.says(text, stop)]
    for _ in range(2):
        (choice,) = hosted(server).choose(ONE, OPTIONS)
        assert (choice.option, choice.status) == (None, status)
    assert len(server.bodies) == 1


def test_a_truncated_generation_is_null(server, hosted):
    server.script = [server.says("The stance is", "cap")]
    (reply,) = hosted(server).generate(ONE, Decoding(3))
    assert (reply.text, reply.status) == (None, "truncated")


@pytest.mark.parametrize(
    ("provider", "more", "status"),
    [
        ("moonshot", {"kind": "content_filter"}, "refused"),
        (
            "openai",
            {"kind": "invalid_request_error", "code": "context_length_exceeded"},
            "too_long",
        ),
        (
            "anthropic",
            {"kind": "invalid_request_error", "message": "prompt is too long"},
            "too_long",
        ),
    ],
)
def test_an_item_that_is_turned_away_spares_the_rest(serve, hosted, provider, more, status):
    server = serve(provider)
    server.script = [server.fails(400, **more)]
    assert [c.status for c in hosted(server).choose(MANY[:2], OPTIONS)] == [status, "ok"]


def test_a_reply_without_a_count_is_an_answer_at_the_most_it_can_cost(serve, hosted, used):
    server = serve()
    server.script = [lambda body: Response(success("openai", body, "No.") | {"usage": None})]
    assert hosted(server).choose(ONE, OPTIONS)[0].option == "no"
    assert (used().calls, used().unconfirmed, used().input_tokens) == (1, 1, 0)


def test_too_many_nulls_stop_the_spending_as_soon_as_the_limit_is_passed(server, hosted):
    server.script = [server.says("It depends.")] * 5
    with pytest.raises(InputError, match=r"More than 10% of the 40 .*\(5 unreadable\)"):
        hosted(server, calls={"max_null_share": 0.1}).choose(MANY, OPTIONS)
    assert len(server.bodies) == 5
    choices = hosted(server, calls={"max_null_share": 0.125}).choose(MANY, OPTIONS)
    assert (sum(choice.is_null for choice in choices), len(server.bodies)) == (5, 40)


def test_one_null_in_a_short_list_does_not_stop_the_job(server, hosted):
    server.script = [server.says("It depends.")]
    choices = hosted(server, calls={"max_null_share": 0.05}).choose(MANY[:3], OPTIONS)
    assert sum(choice.is_null for choice in choices) == 1


def test_the_providers_limit_is_reached_and_never_passed(serve, hosted):
    server = serve(latency=0.4)
    replies = hosted(server, concurrency=5).generate(MANY[:15], Decoding(9))
    assert server.most_in_flight == 5
    assert [reply.text for reply in replies] == [f"On {prompt.user}" for prompt in MANY[:15]]
