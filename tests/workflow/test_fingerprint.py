import pytest
from support import ROOT

from undertone.papers.sources import SOURCES, reader_of
from undertone.resources import PACKAGE
from undertone.workflow.reruns.fingerprint import LEFT_OUT, fingerprint, reached
from undertone.workflow.reruns.parameters import (
    ENCODERS,
    ENTAILMENT_BACK_END,
    HOSTED_BACK_END,
    LOCAL_BACK_END,
)

FILES = {
    "script.py": """
from undertone.storage import write
from undertone.study.method import run
with current_job() as job:
    write(run(job.bootstrap("a")))
""",
    "storage.py": "def write(rows): return 1",
    "stats/bootstrap.py": "class Bootstrap: draws = 1",
    "study/__init__.py": "from undertone.study.deep import exported",
    "study/deep.py": "exported = 1\nother = 2",
    "study/hints.py": "class Hint: size = 1",
    "study/late.py": "def late(): return 1",
    "study/helper.py": "import math\nLIMIT = 1\nLIMIT += 2\ndef f(): return math.e + LIMIT\ng = 3",
    "study/tables.py": "USED = Table(columns=['a'])\nUNUSED = Table(columns=['b'])",
    "study/settings.py": "class Settings(Section):\n    size: int",
    "study/method.py": """
from undertone.study import exported, helper
from undertone.study.hints import Hint
from undertone.study.settings import Settings
from undertone.study.tables import UNUSED, USED
PROMPTS = "study/prompt.yaml", "study/scores/*.csv"
set_precision("high")
def run(bootstrap: Hint):
    "Doc."
    from undertone.study.late import late
    if not bootstrap:
        raise ValueError("no draws")
    return helper.f(), USED, PROMPTS, exported, late(), Settings()
def unused():
    return UNUSED, 7
""",
    "study/scores/any.csv": "1",
    "study/prompt.yaml": "question: why?",
}


def package(folder, edit=("", "", "")):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        assert name != edit[0] or edit[1] in text
        (folder / name).write_text(text.replace(*edit[1:]) if name == edit[0] else text)
    return folder


def changes(tmp_path, edit, names=()):
    folders = package(tmp_path / "here"), package(tmp_path / "moved", edit)
    return len({fingerprint(folder / "script.py", names, folder) for folder in folders}) > 1


@pytest.mark.parametrize(
    "edit",
    [
        ("script.py", '"a"', '"b"'),
        ("stats/bootstrap.py", "1", "2"),
        ("study/deep.py", "1", "2"),
        ("study/late.py", "1", "2"),
        ("study/helper.py", "+= 2", "+= 3"),
        ("study/helper.py", "import math", "import cmath as math"),
        ("study/tables.py", "['a']", "['a', 'c']"),
        ("study/settings.py", "int", "float"),
        ("study/method.py", "high", "low"),
        ("study/method.py", "not bootstrap", "bootstrap"),
        ("study/prompt.yaml", "why", "how"),
        ("study/scores/any.csv", "1", "2"),
    ],
)
def test_an_edit_that_can_change_a_result_changes_it(tmp_path, edit):
    assert changes(tmp_path, edit)


@pytest.mark.parametrize(
    "edit",
    [
        ("script.py", "\nwith", '\n"What it does."\n# A comment.\nwith'),
        ("storage.py", "1", "2"),
        ("study/deep.py", "2", "3"),
        ("study/hints.py", "1", "2"),
        ("study/helper.py", "g = 3", "g = 4"),
        ("study/tables.py", "['b']", "['b', 'c']"),
        ("study/method.py", "7", "8"),
        ("study/method.py", '"Doc."', '"Better."\n    if USED:\n        log.info("starting")'),
        ("study/method.py", "no draws", "Give some draws."),
        ("study/method.py", "bootstrap: Hint)", "bootstrap: int) -> tuple"),
        ("study/prompt.yaml", "why?", "why?  # a comment"),
    ],
)
def test_any_other_edit_does_not(tmp_path, edit):
    assert not changes(tmp_path, edit)


@pytest.mark.parametrize(
    ("name", "counts"), [("helper", True), ("helper:g", True), ("hints:Hint", False)]
)
def test_what_a_script_imports_as_it_runs_is_named(tmp_path, name, counts):
    edit = ("study/helper.py", "g = 3", "g = 4")
    assert changes(tmp_path, edit, [f"undertone.study.{name}"]) == counts


@pytest.mark.parametrize("name", ["undertone.study.gone", "undertone.study.helper:gone"])
def test_a_name_that_is_not_there_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="gone"):
        fingerprint(None, [name], package(tmp_path))


@pytest.mark.parametrize("test", sorted(set(LEFT_OUT.values())))
def test_what_is_left_out_names_a_test_that_exists(test):
    assert (ROOT / test).is_file()


def test_the_rest_of_the_library_is_in_some_rules_hash():
    modules = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        for path in PACKAGE.rglob("*.py")
        if path.stem != "__init__"
    }
    named_by_rules = {"figures", "findings", "workload", "networks", "methods", "write_up"}
    named_by_rules |= {"study", "question"}
    names = [f"undertone.{name}" for name in modules if named_by_rules & set(name.split("."))]
    names += [*map(reader_of, SOURCES), *ENCODERS.values()]
    found = set(reached(None, [LOCAL_BACK_END, ENTAILMENT_BACK_END, HOSTED_BACK_END, *names]))
    for script in (ROOT / "scripts").rglob("*.py"):
        found |= set(reached(script))
    hashed = {name.partition(":")[0].removeprefix("undertone.") for name in found}
    pinned = {m for m in modules if any(f"{m}.".startswith(f"{name}.") for name in LEFT_OUT)}
    assert modules - hashed - pinned == IN_NO_JOB


# They plan a run, or serve the library's callers alone. No job's result goes through them.
IN_NO_JOB = {
    "models.dry_run",
    "report.comparison",
    "report.runs",
    "questions.concept.tune",
    "questions.measure.measure",
}
