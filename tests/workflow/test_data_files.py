"""Two data files never share a run by accident of their names."""

import shlex
import shutil
from pathlib import Path

import pytest
from snakemake.cli import parse_args, parse_config

from undertone.report.contents import Chapter, Contents, Opening
from undertone.resources import PRESETS
from undertone.workflow.command.arguments import read_arguments
from undertone.workflow.reruns.data_files import LISTING, claim
from undertone.workflow.reruns.records import JobRecords, content_hash
from undertone.workflow.settings import load_settings


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a/posts.csv", "b/posts.csv", "a/posts.tsv", "laptop.csv", "my_laptop.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(name)


def run(typed):
    """Leave in the run's folder what a run would. Return its name, and the files it displaced."""
    given = parse_config(parse_args(read_arguments(shlex.split(typed)).snakemake)[1].config)
    settings = load_settings(PRESETS, given)
    displaced = claim(folder := settings.results_dir / settings.name, settings.own)
    (folder / "table").touch()
    hashes = [content_hash(path) for _, path in settings.own.paths()]
    JobRecords(folder).write([folder / "table"], hashes)
    return (settings.name, *(path.name for path in displaced))


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("threads --data a/posts.csv", "threads --data b/posts.csv", "posts"),
        ("threads --data a/posts.csv", "stance --data a/posts.tsv", "posts"),
        ("--set own.threads=a/posts.csv", "threads --data b/posts.csv", "posts"),
        (
            "stance --data a/posts.csv --predictions laptop.csv",
            "stance --data a/posts.csv",
            "posts",
        ),
        ("concept --data laptop.csv", "concept --data my_laptop.csv", "my_laptop"),
        ("concept --data a/posts.csv", "concept --concept posts --description Many.", "posts"),
        (
            "stance --data a/posts.csv --predictions laptop.csv --set results_dir=out",
            "stance --data a/posts.csv --predictions my_laptop.csv --set results_dir=out",
            "posts",
        ),
    ],
)
def test_other_data_gets_a_folder_of_its_own_and_each_finds_its_own_again(first, second, name):
    assert [run(first), run(second), run(first), run(second)] == [(name,), (f"{name}_2",)] * 2


def test_a_file_keeps_its_run_when_it_is_edited_or_moved_and_a_copy_gets_another():
    run("stance --data a/posts.csv")
    Path("a/posts.csv").write_text("edited")
    assert run("stance --data a/posts.csv --predictions laptop.csv") == ("posts",)
    shutil.move("a/posts.csv", "posts.csv")
    assert run("stance --data posts.csv --predictions laptop.csv") == ("posts",)
    shutil.copy("posts.csv", "a/posts.csv")
    assert run("stance --data a/posts.csv --predictions laptop.csv") == ("posts_2",)


@pytest.mark.parametrize(
    "own", ["{threads: a/posts.csv}", "{concept_name: posts, concept_description: Many.}"]
)
def test_own_data_has_its_presets_folder_unless_the_papers_run_is_there(own):
    typed = f"--preset laptop --config 'own={own}'"
    assert run(typed) == ("laptop",)
    Path("results/laptop/corpora").mkdir()  # as when it runs beside another paper
    assert run(typed) == ("laptop",)
    shutil.rmtree("results")
    run("--preset laptop")
    Path("results/laptop/corpora").mkdir()
    assert [run(typed), run(typed), run("--preset laptop")] == [("posts",), ("posts",), ("laptop",)]


@pytest.mark.parametrize(("notice", "name"), [(None, "posts_trial"), ("A trial", "posts")])
def test_a_trial_replaces_an_earlier_trial_and_no_findings(notice, name):
    run(typed := "concept --data a/posts.csv")
    opening = Opening(question="", answers=[], trust=[])
    chapter = Chapter(study="empathy", opening=opening, items=[], notice=notice)
    Contents(name="posts", chapters=[chapter]).write(Path("results/posts/contents.json"))
    assert [run(f"{typed} --preset sample"), run(typed)] == [(name,), ("posts",)]


def test_a_run_that_lists_no_files_is_known_by_their_content():
    run("threads --data a/posts.csv")
    Path("results/posts", LISTING).unlink()
    assert run("threads --data b/posts.csv") == ("posts_2",)
    assert run("threads --data a/posts.csv") == ("posts",)


def test_a_name_that_is_given_is_kept_and_the_file_that_it_displaces_is_named():
    run("threads --data a/posts.tsv --name mine")
    assert run("threads --data b/posts.csv --name mine") == ("mine", "posts.tsv")


@pytest.mark.parametrize(
    ("file", "name"), [("My Items.csv.gz", "my_items"), ("帖子.csv", "mine_0b589594")]
)
def test_a_folders_name_needs_no_quoting(file, name):
    Path(file).touch()
    assert run(f"stance --data '{file}'") == (name,)
