import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from snakemake.cli import parse_args, parse_config
from support import ROOT
from support.workflow import commands_in

from undertone.errors import InputError
from undertone.resources import PRESETS
from undertone.workflow.command.arguments import SEPARATOR, read_arguments
from undertone.workflow.settings import load_settings

PAGES = [path.relative_to(ROOT) for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]


def read(typed):
    """What is left for Snakemake, and the settings as it reads them."""
    words = read_arguments(shlex.split(typed) if isinstance(typed, str) else typed).snakemake
    at = words.index("--config") if "--config" in words else len(words)
    return [word for word in words[:at] if word != SEPARATOR], parse_config(words[at + 1 :])


@pytest.mark.parametrize(
    ("typed", "rest", "settings"),
    [
        ("stance -n --cores 2", ["stance", "-n", "--cores", "2"], {}),
        (
            "stance --config seed=1 'own={stance: a.csv}' -k",
            ["stance", "-k"],
            {"seed": 1, "own": {"stance": "a.csv"}},
        ),
        ("--config seed=1 --preset laptop stance", ["stance"], {"seed": 1, "preset": "laptop"}),
        ("-C seed=1 --seed=2", [], {"seed": 2}),
        (
            "stance --data 'My Items.csv.gz'",
            [],
            {"named_after": "My Items", "own": {"stance": "My Items.csv.gz"}},
        ),
        (
            "concept --data laptop.csv",
            [],
            {"named_after": "laptop", "own": {"concept": "laptop.csv"}},
        ),
        (
            "empathy --data a.csv --config name=x",
            [],
            {"name": "x", "own": {"concept": "a.csv"}},
        ),
        (
            "estimate threads --data 帖子.csv --move link --move 'sorry=Says: a, b' --outcome "
            "score",
            ["estimate"],
            {
                "named_after": "帖子",
                "own": {
                    "threads": "帖子.csv",
                    "moves": {"link": "null", "sorry": "Says: a, b"},
                    "outcome": {"score": "null"},
                },
            },
        ),
        (
            "--judge a --data a.csv --model me/m concept --judge b --name x",
            [],
            {
                "name": "x",
                "own": {"concept": "a.csv"},
                "empathy": {"models": ["me/m"], "judges": ["a", "b"]},
                "typed_models": ["me/m", "a", "b"],
            },
        ),
        (
            "check --human-labels h.csv stance --model m",
            ["check"],
            {"own": {"stance_ratings": "h.csv"}, "stance": {"rater": "m"}, "typed_models": ["m"]},
        ),
        (
            "--move a --model m --human-labels h.csv",
            [],
            {
                "own": {"moves": {"a": "null"}, "human_labels": "h.csv"},
                "threads": {"labeller": {"teacher": "m"}},
                "typed_models": ["m"],
            },
        ),
        (
            "--studies stance --model m",
            [],
            {"studies": "stance", "stance": {"rater": "m"}, "typed_models": ["m"]},
        ),
        ("empathy --judge j", ["empathy"], {"empathy": {"judges": ["j"]}, "typed_models": ["j"]}),
        ("--predictions p.csv", [], {"own": {"predictions": "p.csv"}}),
        ("--set seed=3 --seed 2 -C seed=1", [], {"seed": 3}),
        ("--set ab.b.c=[1,2] --set ab.d=x,y", [], {"ab": {"b": {"c": ["1", "2"]}, "d": "x,y"}}),
        ("--set models.qwen2.5-7b.dtype=int8", [], {"models": {"qwen2.5-7b": {"dtype": "int8"}}}),
    ],
)
def test_options_become_settings_and_all_else_passes_through(typed, rest, settings):
    assert read(typed) == (rest, settings)


def test_a_target_after_one_of_our_options_stays_a_target():
    typed = shlex.split("-R stance_rate --preset laptop stance -nC seed=1")
    options = parse_args(read_arguments(typed).snakemake)[1]
    assert (list(options.targets), list(options.forcerun), options.dryrun) == (
        ["stance"],
        ["stance_rate"],
        True,
    )
    assert parse_config(options.config) == {"seed": 1, "preset": "laptop"}


@given(st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), min_size=1))
def test_a_users_text_arrives_as_it_was_typed(text):
    _, settings = read(["--concept", "tact", f"--description=x{text}"])
    assert settings["own"]["concept_description"] == f"x{text}"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("thread --data a.csv", "`undertone threads --data a.csv`"),
        ("--model m", "Say before --model which question it is for"),
        ("concept --data a.csv --move x", "--move does not apply to concept, only to threads"),
        ("--judge j stance", "--judge does not apply to stance, only to concept or empathy"),
        ("concept", "with --data FILE, or in words"),
        ("--set seed", "--set seed=VALUE"),
        ("--set studies=[a", "close the brackets"),
        ("--preset", "expected one argument"),
    ],
)
def test_an_option_that_cannot_be_read_gives_the_remedy(typed, message):
    with pytest.raises(InputError, match=message):
        read(typed)


def test_a_model_is_a_name_a_hub_id_or_a_folder(tmp_path, monkeypatch):
    def settings(typed):
        return load_settings(PRESETS, read(typed)[1] | {"models": {"mine": {"id": "me/mine"}}})

    monkeypatch.chdir(tmp_path)
    (tmp_path / "my tuned").mkdir()
    (tmp_path / "my tuned" / "config.json").write_text("{}")
    run = settings(
        "empathy --model 'my tuned' --model gpt2 --judge google/flan-t5-base --judge a/b"
    )
    assert [run.model(name).id for name in run.empathy.models] == ["my tuned", "gpt2"]
    assert (run.empathy.judges[0], run.model(run.empathy.judges[1]).id) == ("flan-t5-base", "a/b")
    assert run.model("flan-t5-base").revision
    assert settings("threads --model mine").threads.labeller.teacher == "mine"
    for typed in ("stance --model flan-t5-lrage", "--set stance.rater=flan-t5-lrage"):
        with pytest.raises(InputError, match=r"Did you mean '?flan-t5-large"):
            settings(typed)


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_the_settings_of_every_command_in_the_docs_are_valid(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for words in commands_in(page):
        try:
            assert load_settings(PRESETS, read(words)[1]).studies
        except InputError as error:  # a file that an earlier command makes, or the reader brings
            problems = str(error).splitlines()[1:]
            assert all("file" in line and "examples/" not in line for line in problems), words
