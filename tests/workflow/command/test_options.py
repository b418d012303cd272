"""The help, and the one declaration of the options that it is made from."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from undertone.resources import PRESETS
from undertone.schema import NUMBER, TEXT, Nullable, Table
from undertone.storage import Provenance, write_table
from undertone.workflow import cli
from undertone.workflow.command.arguments import read_arguments
from undertone.workflow.command.options import (
    ALONE,
    EVERY_RUN,
    RUN_OPTIONS,
    SUBCOMMANDS,
    parser_of,
)
from undertone.workflow.settings import flatten, load_settings


@pytest.fixture
def said(monkeypatch, capsys):
    def run(*typed):
        monkeypatch.setattr(sys, "argv", ["undertone", *typed])
        with pytest.raises(SystemExit, match="0"):
            cli.main()
        return capsys.readouterr().out

    return run


def listed_in(text):
    return set(re.findall(r"^  (--[\w-]+)", text, re.M))


@pytest.mark.parametrize("word", SUBCOMMANDS)
def test_a_subcommands_help_fits_a_screen_and_has_only_its_own_options(said, word):
    text, general = said(word, "--help"), EVERY_RUN * (not SUBCOMMANDS[word].runs)
    assert listed_in(text) == {option.flag for option in (*SUBCOMMANDS[word].options, *general)}
    assert (len(text.splitlines()) <= 32, max(map(len, text.splitlines())) <= 80) == (True, True)
    assert text == said("help", word) == said("--seed", "1", "-h", word)
    assert f"\n  undertone {word} " in text


def test_the_help_of_a_concept_says_nothing_of_the_other_questions(said):
    assert not re.search("thread|move|stance|prediction", said("concept", "--help"))


def test_the_top_help_lists_the_subcommands_on_one_screen(said):
    text = said("--help")
    assert all(f"\n  {word} " in text for word in SUBCOMMANDS)
    assert (len(text.splitlines()) <= 32, max(map(len, text.splitlines())) <= 80) == (True, True)
    assert {option.flag for option in ALONE} < listed_in(text)
    assert "--data" not in text


@pytest.mark.parametrize("word", SUBCOMMANDS)
def test_every_example_in_the_help_can_be_read(word):
    for example in map(shlex.split, SUBCOMMANDS[word].examples):
        if SUBCOMMANDS[word].runs:
            parser_of(word).parse_args(example[1:])
        else:
            left = read_arguments(example).snakemake
            assert not {option.flag for option in RUN_OPTIONS} & set(left)


def test_a_runs_tables_are_listed_as_they_were_declared(said, tmp_path):
    table = Table("Each reply's score.", ("reply",), {"reply": TEXT, "score": Nullable(NUMBER)})
    rows = pd.DataFrame({"reply": ["a"], "score": [0.5]})
    write_table(tmp_path / "scores.parquet", rows, table, Provenance())
    assert said("tables", str(tmp_path)) == (
        "scores.parquet\n  Each reply's score.\n  key: reply\n  columns: reply, score?\n\n"
    )


def test_every_option_is_short_for_a_setting_that_exists():
    known = dict(flatten(load_settings(PRESETS, {}).model_dump()))
    assert {option.setting for option in RUN_OPTIONS} - {""} <= set(known)


@pytest.mark.parametrize("word", ["concept", "check", "compare"])
def test_the_help_waits_for_no_library(word):
    code = (
        "import atexit, sys; from undertone.workflow.cli import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    done = subprocess.run([sys.executable, "-c", code, word, "-h"], capture_output=True, text=True)
    assert done.stdout.startswith(f"usage: undertone {word}")
    assert not {"pydantic", "snakemake", "numpy", "rich"} & set(done.stderr.split())
