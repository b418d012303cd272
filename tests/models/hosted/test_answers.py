import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.protocols import success
from support.provider import Response

from undertone.models.hosted.replies import Reply, Token, read_choice, read_generation
from undertone.models.interface import Prompt

STANCES, YES_NO = ["favor", "against", "none"], ["yes", "no"]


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


def test_a_note_that_is_cut_while_the_model_thinks_has_no_text():
    note = read_generation(Reply(status="truncated", text="<think>Post 2 is"), keep_cut=True)
    assert (note.text, note.status) == (None, "truncated")


def choose(text, pieces, options=YES_NO):
    """A piece is a token's text, or its alternatives' shares with itself first."""
    shares = [piece if isinstance(piece, dict) else {piece: 1} for piece in pieces]
    tokens = [
        Token(text=next(iter(s)), alternatives=[(t, math.log(p)) for t, p in s.items()])
        for s in shares
    ]
    return read_choice(Reply(status="ok", text=text, tokens=tokens), options)


ANSWER, DRAFT = {"no": 0.6, "yes": 0.2}, {"no": 0.1, "yes": 0.9}


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("no", ["Perhaps ", DRAFT, ".", "</think>", ANSWER, ""]),  # sent as reasoning_content
        ("no", ["<|channel|>analysis<|message|>", DRAFT, "<|message|>", ANSWER, "<|return|>"]),
        ("no?</think>no", [DRAFT, "?</think>", ANSWER]),
        ('{"answer": "no"}\n', ["```json\n", '{"answer": "', ANSWER, '"}', "\n", "```", ""]),
        ('{"why": "no", "answer": "no"}', ['{"why": "', DRAFT, '", "answer": "', ANSWER, '"}']),
        ("no, déjà", [ANSWER, ", d", "\ufffd", "j", "\ufffd"]),
    ],
)
def test_probabilities_are_the_answers_and_not_the_reasonings(text, pieces):
    assert choose(text, pieces).probabilities == pytest.approx({"no": 0.75, "yes": 0.25})


def test_a_first_token_that_two_options_share_gives_no_probabilities():
    first = {"ne": 0.9, "positive": 0.06, "neutral": 0.04}
    choice = choose("neutral", [first, "utral"], ["negative", "neutral", "positive"])
    assert (choice.option, choice.probabilities) == ("neutral", None)


def test_an_option_that_the_schema_forced_on_the_model_is_unreadable():
    forced = {"yes": 2e-5, "no": 1e-5, "I": 0.99}
    assert choose('{"answer":"yes"}', ['{"answer":"', forced, '"}']).status == "unreadable"
