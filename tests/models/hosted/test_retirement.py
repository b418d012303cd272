"""The preset `paper` on either side of the day on which gpt-4o and gpt-4o-mini retire."""

from datetime import date

import pytest
import yaml
from support import PRESETS
from support.provider import KEY
from support.workflow import copy_checkout, snakemake

from undertone.errors import InputError
from undertone.models.cache import CallCache
from undertone.models.calls import CallContext
from undertone.models.hosted.preflight import hosted_obstacles, run_date
from undertone.models.hosted.requests import identity
from undertone.models.interface import Prompt
from undertone.models.load import load_entry
from undertone.models.usage import Budget
from undertone.storage import read_table
from undertone.workflow.settings import load_settings
from undertone.workflow.studies import STUDIES
from undertone.workflow.substitutions import substitutions
from undertone.workflow.successors import describe

EVE, DAY = date(2027, 1, 13), date(2027, 1, 14)
OLD, NEW = ("gpt-4o", "gpt-4o-mini"), ("gpt-6-luna", "gpt-6-luna")
CATALOGUE = load_settings(PRESETS, {})


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def paper(today=DAY, **given):
    return load_settings(PRESETS, {"preset": "paper"} | given, today)


def judge_and_rater(settings):
    return settings.empathy.judges[0], settings.stance.rater


def store(*names):
    for name in names:
        CallCache(CATALOGUE.cache_dir, identity(CATALOGUE.model(name))).put({"k": {}}, {"k": {}})


def test_from_that_day_paper_names_no_retired_model_and_says_what_it_replaced():
    assert judge_and_rater(paper(EVE)) == OLD
    settings = paper()
    assert judge_and_rater(settings) == NEW
    named = {n for s in STUDIES for role in getattr(settings, s).roles() for n in role.names}
    assert not [name for name in named if settings.model(name).is_retired(date.max)]
    assert len(settings.stance.other_voters) == 2
    assert {
        "rater: gpt-6-luna in place of gpt-4o-mini",
        "gpt-4o-mini is not served from 2027-01-14",
    } <= set(substitutions(PRESETS, settings, "stance"))
    notice = describe(settings.replaced("empathy"))
    assert "empathy.judges: gpt-6-luna, kimi-k2.6 in place of gpt-4o, kimi-k2.6" in notice
    assert "stance" not in notice


def test_a_model_that_the_user_named_is_refused_and_not_replaced(tmp_path):
    (raters := tmp_path / "results/paper/stance/raters").mkdir(parents=True)
    (raters / "gpt-4o-mini.parquet").touch()  # the run's own, which must not change its mind
    settings = paper(stance={"rater": "gpt-4o-mini"})
    assert (settings.stance.rater, settings.stance.predictors[0]) == ("gpt-4o-mini", "gpt-6-luna")
    assert "stance.rater" not in describe(settings.replaced("stance"))
    (problem,) = hosted_obstacles([settings.model("gpt-4o-mini")], None, DAY, tmp_path)
    assert "was retired" in problem


@pytest.mark.parametrize(
    ("today", "given", "cached", "models"),
    [
        (DAY, {}, OLD, OLD),
        (DAY, {}, ["gpt-4o-mini"], NEW),  # from a trial, and not from the study
        (DAY, {"replay": True}, [], OLD),
        (DAY, {"replay": True}, [*OLD, *NEW, "claude-haiku-4-5"], OLD),
        (DAY, {"replay": True}, [*NEW, "claude-haiku-4-5"], NEW),
        (DAY, {"retired_models": "keep"}, [], OLD),
        (EVE, {"retired_models": "replace"}, OLD, NEW),
        (DAY, {"models": {name: {"retires": None} for name in OLD}}, [], OLD),
    ],
)
def test_stored_replies_and_the_setting_decide(today, given, cached, models):
    store(*cached)
    assert judge_and_rater(paper(today, **given)) == models


def test_a_study_with_results_keeps_its_models_and_its_ledger(tmp_path):
    (raters := tmp_path / "results/paper/stance/raters").mkdir(parents=True)
    (raters / "gpt-4o-mini.parquet").touch()
    settings, before = paper(), paper(EVE)
    assert judge_and_rater(settings) == ("gpt-6-luna", "gpt-4o-mini")
    assert substitutions(PRESETS, settings, "stance") == substitutions(PRESETS, before, "stance")
    (tmp_path / "results/paper/empathy/instruments/gpt-4o").mkdir(parents=True)
    assert paper() == before


def test_a_retired_model_answers_from_the_cache_and_is_never_called(serve, tmp_path, monkeypatch):
    server = serve("openai")
    host = {"base_url": server.url, "key_variable": "TEST_KEY"}
    spec = paper(EVE, providers={"openai": host}).model("gpt-4o")

    def ask(day, text):
        calls = CallContext(tmp_path, Budget(None), CATALOGUE.calls, today=day)
        return load_entry(spec, calls=calls).choose([Prompt(text)], ["yes", "no"])

    first = ask(EVE, "So?")
    monkeypatch.delenv("TEST_KEY")
    assert hosted_obstacles([spec], 1, DAY, tmp_path) == []
    assert ask(DAY, "So?") == first
    with pytest.raises(InputError, match=r"was retired.*retired_models=replace"):
        ask(DAY, "And so?")
    assert len(server.bodies) == 1


def test_a_job_goes_by_the_day_on_which_its_run_started(monkeypatch):
    for day, models in [(EVE, OLD), (DAY, NEW)]:
        monkeypatch.setenv("UNDERTONE_DATE", str(day))
        assert judge_and_rater(paper(None)) == models
    monkeypatch.setenv("UNDERTONE_DATE", "14/01/2027")
    with pytest.raises(InputError, match="UNDERTONE_DATE"):
        run_date()


@pytest.mark.slow
def test_the_workflow_on_either_side_of_that_day(serve, tmp_path, monkeypatch):
    server = serve("openai")
    config = {
        "preset": "paper",
        "sample_data": True,
        "verify_corpora": False,
        "providers": {"openai": {"base_url": server.url, "key_variable": "TEST_KEY"}},
        "stance": {"more_raters": [], "items_per_corpus": 1},
    }
    (copy_checkout(tmp_path) / "config.yaml").write_text(yaml.safe_dump(config))

    def run(day, name, *settings):
        monkeypatch.setenv("UNDERTONE_DATE", str(day))
        table = f"results/{name}/stance/ratings.parquet"
        said = snakemake(tmp_path, table, "--config", f"name={name}", *settings)
        return said, set(read_table(tmp_path / table).rater)

    assert run(EVE, "old")[1] == {"gpt-4o-mini"}
    monkeypatch.delenv("TEST_KEY")
    calls = len(server.bodies)
    assert "Nothing to be done" in run(DAY, "old")[0]
    assert run(DAY, "kept", "retired_models=keep")[1] == {"gpt-4o-mini"}
    assert len(server.bodies) == calls

    monkeypatch.setenv("TEST_KEY", KEY)
    said, raters = run(DAY, "new")
    assert raters == {"gpt-6-luna"}
    assert "stance.rater: gpt-6-luna in place of gpt-4o-mini" in said
