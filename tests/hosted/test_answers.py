import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.protocols import success
from support.provider import Response

from undertone.models.hosted.answers import read_choice, read_generation
from undertone.models.hosted.reply import Reply, Token
from undertone.models.interface import Prompt

STANCES, YES_NO, LEVELS = ["favor", "against", "none"], ["yes", "no"], list("1234567")


@pytest.mark.parametrize(
    ("text", "options", "option"),
    [
        ('{"answer": "none"}', STANCES, "none"),
        ('```json\n{"answer": 4}\n```', LEVELS, "4"),
        (" AGAINST.\n", STANCES, "against"),
        ("**Yes**, since no one objects.", YES_NO, "yes"),
        ("**Stance:** favor", STANCES, "favor"),
        ('The answer is "no".', YES_NO, "no"),
        ("5 - clear warmth", LEVELS, "5"),
        ("<think>No? Yes?</think>\nyes", YES_NO, "yes"),
        ("No\n\nIt cites nobody.", YES_NO, "no"),
        ("None of it is in favor", STANCES, None),
        ("No doubt it is", YES_NO, None),
        ("yes or no", YES_NO, None),
        ("Yes, no.", YES_NO, None),
        ("It is not against", STANCES, None),
        ("1: no feeling\n3: a polite formula", LEVELS, None),
        *((text, LEVELS, None) for text in ("4.5", "3-4", "3 - 4", "10", "-1", "4, 5")),
        ('{"answer": null}', STANCES, None),
        ('{"answer": "maybe"}', YES_NO, None),
        ('{"stance": "none"}', STANCES, None),
        ("<think>yes", YES_NO, None),
    ],
)
def test_an_option_is_read_only_where_it_is_certain(text, options, option):
    choice = read_choice(Reply(status="ok", text=text), options)
    assert (choice.option, choice.status) == (option, "ok" if option else "unreadable")


@given(st.text('yesno{}"answer:`*<think>/ .,\n'))
def test_any_text_gives_an_option_that_is_in_it_or_a_null(text):
    tokens = [Token(text=letter, alternatives=[(letter, -1)]) for letter in text]
    choice = read_choice(Reply(status="ok", text=text, tokens=tokens), YES_NO)
    assert choice.status == "unreadable" if choice.is_null else choice.option in text


def test_probabilities_come_from_the_token_that_begins_the_answer(serve, hosted):
    def token(text, shares):
        listed = [{"token": t, "logprob": math.log(p)} for t, p in shares.items()]
        return {"token": text, "logprob": 0, "top_logprobs": listed}

    def respond(body):
        reply = success("vllm", body, '{"answer":"against"}')
        at_answer = {"again": 0.5, "Against": 0.1, "fav": 0.2, "maybe": 0.2}
        pieces = ['{"', "answer", '":"', "again", "st", '"}']
        content = [token(p, at_answer if p == "again" else {p: 0.9, "none": 0.1}) for p in pieces]
        reply["choices"][0]["logprobs"] = {"content": content}
        return Response(reply)

    server = serve("vllm")
    server.script = [respond]
    for _ in ("sent", "stored"):
        (choice,) = hosted(server).choose([Prompt("So?")], STANCES)
        assert choice.probabilities == pytest.approx({"favor": 0.25, "against": 0.75, "none": 0})


def test_a_cut_note_keeps_its_text_only_when_asked_and_a_refusal_never():
    cut, refused = (Reply(status=status, text="So far") for status in ("truncated", "refused"))
    assert [read_generation(reply, keep_cut=True).text for reply in (cut, refused)] == [
        "So far",
        None,
    ]
    assert read_generation(cut).text is None
