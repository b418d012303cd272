import pytest

from undertone import fingerprint as module

FILES = {
    "script.py": "from undertone.study import method",
    "study/method.py": "from undertone.study import errors, helper\n"
    'PROMPTS = "study/prompt.yaml", "study/scores/*.csv"',
    "study/errors.py": "X = 1",
    "study/scores/any.csv": "1",
    "study/helper.py": 'from undertone.study.tables import T\ndef f():\n    "Doc."\n    return 1',
    "study/prompt.yaml": "question: why?",
    "study/tables.py": "T = 1",
    "study/unused.py": "X = 1",
    "models/local.py": "Model = 1",
}


def fingerprint(folder, edit=("", "", "")):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace(*edit[1:]) if name == edit[0] else text)
    return module.fingerprint(folder / "script.py", folder)


@pytest.mark.parametrize(
    ("edit", "reruns"),
    [
        (("study/helper.py", "return 1", "return 2"), True),
        (("study/prompt.yaml", "why", "how"), True),
        (("study/errors.py", "1", "2"), True),
        (("study/scores/any.csv", "1", "2"), True),
        (("study/helper.py", '"Doc."', '"Better."  # and a comment'), False),
        (("study/prompt.yaml", "why?", "why?  # a comment"), False),
        (("study/unused.py", "1", "2"), False),
        (("study/tables.py", "1", "2"), False),
        (("models/local.py", "1", "2"), False),
    ],
)
def test_only_an_edit_that_matters_changes_it(tmp_path, edit, reruns):
    assert (fingerprint(tmp_path / "here") != fingerprint(tmp_path / "moved", edit)) == reruns


def test_raising_a_version_changes_it(tmp_path, monkeypatch):
    before = fingerprint(tmp_path)
    monkeypatch.setitem(module.VERSIONED, "models", 99)
    assert fingerprint(tmp_path) != before
