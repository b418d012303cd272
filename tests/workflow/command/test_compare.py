import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.report.comparison import compare
from undertone.report.contents import Chapter, Contents, Opening
from undertone.report.runs import load_run
from undertone.report.tables import CLAIMS
from undertone.storage import Provenance, write_table
from undertone.workflow.command.compare import compare_command

ODD = "<b>[bold]m"


def run(folder, rows, seed=0, model="small", code="1"):
    claims = pd.DataFrame(rows, columns=["claim_id", "subject", "verdict", "ci_low", "ci_high"])
    claims = claims.assign(value=(claims.ci_low + claims.ci_high) / 2, threshold=0.0, margin=0.1)
    texts = ["study", "claim", "statistic", "paper_finding", "setup", "reason"]
    job = {
        "seed": seed,
        "code": code,
        "settings": {"folds": 5},
        "model": {"name": model, "id": model},
    }
    made = Provenance(seed, {model: {"id": model}}, {"stance_rate": job, "stance_fits": job})
    folder.mkdir(parents=True)
    write_table(folder / "claims.parquet", claims.assign(**dict.fromkeys(texts, "x")), CLAIMS, made)
    return load_run(folder)


@pytest.fixture
def runs(tmp_path):
    first = [
        ("S1", "m", "holds", 0.1, 0.3),
        ("S2", "m", "holds", 1, 2),
        ("S3", "small", "fails", -2, -1),
    ]
    second = [
        ("S1", "m", "inconclusive", -0.1, 0.2),
        ("S2", "m", "holds", 3, 4),
        ("S3", ODD, "fails", -2, -1),
    ]
    second.append(("S4", "m", "holds", 1, 2))
    results = tmp_path / "results"
    return run(results / "a", first), run(results / "b", second, 1, "large", "2")


def test_it_finds_what_differs_and_says_each_setting_once(runs):
    found = compare(*runs)
    assert found.settings[["setting", "a", "b"]].to_numpy().tolist() == [
        ["seed", "0", "1"],
        ["model", "small", "large"],
    ]
    assert list(found.models.model) == ["small", "large"]
    assert found.changed_code == ["stance_fits", "stance_rate"]
    results = found.results.set_index("id")
    assert list(results.index[results.changed]) == ["S1"]
    assert list(results.index[results.apart]) == ["S2"]
    assert (results.subject["S3"], results.a["S4"]) == (f"small | {ODD}", "not in this run")
    assert results.estimate_b["S1"] == "0.050 (−0.100 to 0.200)"


def test_a_run_does_not_differ_from_itself(runs):
    found = compare(runs[0], runs[0])
    assert (len(found.settings), len(found.models), found.changed_code) == (0, 0, [])
    assert not (found.results.changed | found.results.apart).any()


def test_the_command_takes_names_and_writes_a_page(runs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").mkdir()  # as a clone has a folder `sample`
    opening = Opening(question="", answers=[], trust=[])
    chapter = Chapter(study="x", opening=opening, items=[], notice="No finding")
    Contents(name="a", chapters=[chapter]).write(runs[0].folder / "contents.json")
    compare_command(["a", "results/b"])
    said, page = capsys.readouterr().out, (tmp_path / "results" / "compare_a_b.html").read_text()
    assert "Of the 3 verdicts and answers that both have, the runs disagree on 1." in said
    assert ("No finding." in said, "No finding." in page) == (True, True)
    assert [part.count("<small>S") for part in page.split("<h2>")[-4:-1]] == [2, 1, 1]
    assert ("&lt;b&gt;[bold]m" in page, "<b>" in page) == (True, False)
    with pytest.raises(InputError, match="results/c holds no tables"):
        compare_command(["a", "c"])
