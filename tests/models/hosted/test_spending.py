"""Never twice, never past the budget, and known beforehand."""

from datetime import date

import pytest
from support import PRESETS

from undertone.errors import InputError
from undertone.models.dry_run import DryRunModel, estimate_tokens
from undertone.models.hosted.preflight import hosted_obstacles, retirement
from undertone.models.interface import Decoding, Prompt
from undertone.models.usage import BudgetTracker, UsageRecord, spent
from undertone.workflow.settings import load_settings

OPTIONS = ["yes", "no"]
MANY = [Prompt(f"Is it {n}?") for n in range(30)]
CATALOGUE = load_settings(PRESETS, {"models": {"new": {"id": "new", "provider": "openai"}}})


def test_a_request_is_sent_once_however_often_it_is_asked(server, hosted, used):
    first = hosted(server, concurrency=4).choose(MANY * 2, OPTIONS)
    assert hosted(server).choose(MANY[::-1], OPTIONS) == first[:30][::-1]
    assert (len(server.bodies), used().calls, used().cached, used().dollars) == (30, 30, 30, 30)


@pytest.mark.parametrize(
    ("entry", "prompt", "decoding", "is_new"),
    [
        ({"id": "other"}, MANY[0], Decoding(9), True),
        ({"revision": "v2"}, MANY[0], Decoding(9), True),
        ({"dtype": "bfloat16"}, MANY[0], Decoding(9), True),
        ({"parameters": {"top_p": 0.5}}, MANY[0], Decoding(9), True),
        ({}, Prompt(MANY[0].user, system="Be brief."), Decoding(9), True),
        ({}, MANY[0], Decoding(10), True),
        ({}, MANY[0], Decoding(9, temperature=1), True),
        ({}, MANY[0], Decoding(9, sample=1), True),
        ({"price": None, "retires": "2030-01-01"}, MANY[0], Decoding(9, temperature=0), False),
    ],
)
def test_what_makes_a_new_call(serve, hosted, entry, prompt, decoding, is_new):
    hosted(server := serve()).generate(MANY[:1], Decoding(9))
    hosted(server, entry=entry, concurrency=2).generate([prompt], decoding)
    assert len(server.bodies) == 1 + is_new


def test_another_address_makes_a_new_call(serve, hosted):
    for server in (serve(), serve()):
        hosted(server).choose(MANY[:1], OPTIONS)
        assert len(server.bodies) == 1


def test_a_replay_needs_no_key_and_sends_nothing(server, hosted, monkeypatch):
    first = hosted(server).choose(MANY[:5], OPTIONS)
    monkeypatch.delenv("TEST_KEY")
    assert hosted(server, replay=True).choose(MANY[:5], OPTIONS) == first
    with pytest.raises(InputError, match="2 calls to 'mine' are not in"):
        hosted(server, replay=True).choose(MANY[:7], OPTIONS)
    assert len(server.bodies) == 5


def test_nothing_is_paid_for_that_could_not_be_stored(server, hosted, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(InputError, match="another cache_dir"):
        hosted(server).choose(MANY, OPTIONS)
    assert not server.bodies


def test_the_budget_holds_across_jobs_and_raising_it_carries_on(serve, hosted, used):
    server = serve(latency=0.05)
    hosted(server, budget=20, concurrency=8).choose(MANY[:5], OPTIONS)
    with pytest.raises(InputError, match=r"budget of \$20 is used up"):
        hosted(server, budget=20, concurrency=8).choose(MANY[5:], OPTIONS)
    # A call costs $1, and up to $6.60 is reserved for it.
    assert 14 <= len(server.bodies) == used().dollars <= 20
    hosted(server, budget=40, concurrency=8).choose(MANY, OPTIONS)
    assert len(server.bodies) == used().dollars == 30


def test_a_call_in_flight_at_a_kill_still_counts_as_spent(tmp_path):
    budget = BudgetTracker(tmp_path, "stance", limit=5)
    budget.reserve(UsageRecord("m", unconfirmed=1, dollars=3))
    with budget.path.open("a") as file:
        file.write('{"format_version": 1, "mod')
    assert spent(tmp_path) == 3
    with pytest.raises(InputError, match="used up"):
        BudgetTracker(tmp_path, "threads", limit=5).reserve(UsageRecord("m", dollars=3))


def test_a_damaged_usage_record_is_named(tmp_path):
    (budget := BudgetTracker(tmp_path, "stance", None)).add(UsageRecord("m"))
    budget.path.write_text(budget.path.read_text() + "\0\0\n")
    with pytest.raises(InputError, match=r"jsonl, line 2: .* Delete the line"):
        spent(tmp_path)


def test_without_a_price_the_dollars_are_null_and_no_budget_is_pretended(server, hosted, used):
    with pytest.raises(InputError, match="has no price"):
        hosted(server, entry={"price": None}, budget=5).choose(MANY[:1], OPTIONS)
    hosted(server, entry={"price": None}).choose(MANY[:1], OPTIONS)
    assert used().isna().dollars


def test_a_dry_run_counts_what_is_left_to_send(server, hosted, tmp_path):
    (model := hosted(server)).choose(MANY[:10], OPTIONS)
    (dry_run := DryRunModel(model.spec)).choose(MANY * 2, OPTIONS)
    forecast = dry_run.forecast(tmp_path / "cache")
    assert (forecast["calls"], forecast["cached"], len(server.bodies)) == (20, 10, 10)
    assert forecast["dollars"] == pytest.approx(forecast["input_tokens"] / 100)


def test_a_token_estimate_follows_the_catalogue():
    assert estimate_tokens("A short text, in 2026.", CATALOGUE.model("gpt-4o")) == 8 + 8
    assert estimate_tokens("word " * 10, CATALOGUE.model("claude-haiku-5-5")) == 13 + 8


def test_all_that_would_stop_a_job_is_said_in_one_message(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-fine\n")
    monkeypatch.setenv("MOONSHOT_API_KEY", "sk-se cret")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    names = ["gpt-4o", "claude-haiku-4-5", "claude-haiku-5-5", "kimi-k2.6", "new", "flan-t5-base"]
    problems = hosted_obstacles(map(CATALOGUE.model, names), 1, date(2027, 1, 14), tmp_path)
    assert [problem.partition(". ")[0] for problem in problems] == [
        "'gpt-4o' was retired on 2027-01-14",
        "ANTHROPIC_API_KEY is not set",
        "MOONSHOT_API_KEY holds a character that no key has",
        "'new' has no price, so the budget cannot cap it",
    ]
    assert "successor is 'gpt-6-luna'" in problems[0]


def test_a_retirement_is_announced_a_month_ahead():
    model = CATALOGUE.model("gpt-4o")
    assert retirement(model, date(2026, 12, 1)) is None
    assert "will be retired" in retirement(model, date(2027, 1, 13))
