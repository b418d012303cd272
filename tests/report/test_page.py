"""The page and what is published."""

import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image

from undertone.errors import InputError
from undertone.papers.empathy.figures import controls
from undertone.report.chapter import minutes_logged, write_up
from undertone.report.contents import Answer, Chapter, Contents, Item, Opening
from undertone.report.findings import findings
from undertone.report.latex import longtable
from undertone.report.ledger import Claim, Setup, study_ledger
from undertone.report.page import render_page
from undertone.report.paper import write_paper_files
from undertone.report.publish import publish
from undertone.report.redraw import redraw
from undertone.report.references import in_latex
from undertone.report.style import save_figure
from undertone.report.tables import CLAIMS, CONVERSATION, FINDINGS, REPLIES_SHOWN
from undertone.resources import PRESETS
from undertone.schema import Table
from undertone.storage import Provenance, read_table, write_table
from undertone.workflow.settings import load_settings
from undertone.workflow.studies import PARTS, STUDIES

PRIVATE = Provenance(models={"m": {"id": "/home/quoted/m"}}, settings={"a": {"reading": "quoted"}})
POST = "<script>alert(1)</script> $x_{ a|b 5% $"
CONTROLS = pd.DataFrame(
    [{"model": None, "instrument": POST, "facet": POST, "control": "coarse", "n": 9, "gap": 1.0}]
).assign(value=0.9, ci_low=0.8, ci_high=1.0, result="passed")


def ledger(studies, claim="It works.", own=False):
    claims = [Claim("X1", claim, "a mean", "it does")]
    return pd.concat(
        study_ledger(study, claims, None, Setup(study in studies, False, [], own))
        for study in ("empathy", "stance")
    )


def finished_run(folder, study="stance", claim="It works.", **changes):
    """The files of a run whose every text is `POST`, with an item of each layout."""
    (folder / study).mkdir(parents=True)
    (folder / "figures").mkdir()
    claims = ledger([study], claim).assign(subject=POST, claim_id=["E1", "S1"], **changes)
    write_table(folder / "claims.parquet", claims, CLAIMS, Provenance())
    row = {"prompt": POST, "direction": POST, "condition": POST, "alpha": 1.0, "depth": 0}
    rows = pd.DataFrame([row | {"text": f"={POST} quoted", "tags": POST, "note": POST}])
    items = [Item(path=f"figures/{study}_controls.png", title=POST)]
    for layout, columns in {
        "table": CONVERSATION,
        "conversation": CONVERSATION,
        "replies": REPLIES_SHOWN,
    }.items():
        items.append(
            Item(path=f"{study}/{layout}.parquet", title=POST, layout=layout, quotes_text=True)
        )
        write_table(folder / items[-1].path, rows, Table(POST, ("text",), columns), Provenance())
    write_table(
        folder / items[0].path.with_suffix(".parquet"), CONTROLS, controls.TABLE, Provenance()
    )
    for suffix in (".png", ".pdf"):
        Image.new("RGB", (2, 2)).save(folder / items[0].path.with_suffix(suffix))
    said = findings({"table": rows}, {"table": lambda rows: rows.note}, [])
    write_table(folder / study / "findings.parquet", said, FINDINGS, PRIVATE)
    answer = Answer(question=POST, label="yes", text=POST, subject=POST)
    chapter = Chapter(
        study=study,
        opening=Opening(question=POST, answers=[answer, answer], trust=[POST]),
        items=items,
        own_tables=[f"{POST} quoted"],
        methods=f"We used m [@m] and VAST [@vast] on {POST} [@nobody].",
        models={
            "m": {
                "id": "org/m_1",
                "revision": "abcdef1" + "0" * 33,
                "dtype": "int8",
                "device": "cpu",
            }
        },
        settings={"name": POST, "budget": None},
    )
    (contents := Contents(name=POST, chapters=[chapter])).write(folder / "contents.json")
    return contents


def test_a_post_stays_text_in_the_page(tmp_path):
    page = render_page(tmp_path, finished_run(tmp_path, claim=POST))
    assert "<script" not in page
    assert page.count("&lt;script&gt;alert(1)&lt;/script&gt; $x_{") > 25
    assert "m (org/m_1, revision abcdef1, in int8) and VAST (Allaway and McKeown, 2020)" in page
    assert "empathy" not in page.casefold()  # that study did not run


def test_a_post_stays_text_in_latex_and_in_a_spreadsheet(tmp_path):
    write_paper_files(tmp_path, finished_run(tmp_path))
    paper = tmp_path / "paper"
    assert pd.read_csv(paper / "stance_table.csv").text[0] == f"'={POST} quoted"
    assert r"\$x\_\{ a$|$b 5\% \$" in (paper / "stance_table.tex").read_text()
    methods = (paper / "methods.tex").read_text()
    assert methods.startswith(r"We used m~\cite{m} and VAST~\cite{vast} on $<$script")
    assert methods.endswith("{[}@nobody{]}.\n")
    assert re.findall(r"@\w+{(.+),", (paper / "references.bib").read_text()) == ["m", "vast"]
    assert list(pd.read_csv(paper / "claims.csv").study) == ["stance"]


def test_each_study_cites_a_model_as_it_ran_it(tmp_path):
    stance = finished_run(tmp_path).chapters[0]
    full = {"m": stance.models["m"] | {"dtype": "float32"}}
    empathy = stance.model_copy(update={"study": "empathy", "models": full})
    methods, bibtex = in_latex([empathy, stance, stance.model_copy(update={"study": "threads"})])
    assert re.findall(r"cite{(m.*?)}", methods) == ["m", "m-stance", "m-stance"]
    entries = dict(re.findall(r"@\w+{(.+),([^@]*)", bibtex))
    assert list(entries) == ["m", "vast", "m-stance"]
    assert "in float32" in entries["m"]
    assert "in int8" in entries["m-stance"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles(tmp_path):
    write_paper_files(tmp_path, finished_run(tmp_path, value=-0.5, ci_low=-1.0, ci_high=0.0))
    inputs = "".join(rf"\input{{{path.stem}}}" for path in tmp_path.glob("paper/*.tex"))
    (tmp_path / "paper" / "main.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        rf"\begin{{document}}{inputs}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "main"]
    done = subprocess.run(command, cwd=tmp_path / "paper", capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode()


def test_a_post_stays_text_in_a_figure(tmp_path):
    drawn = []

    def draw():
        drawn.append(controls.draw(CONTROLS.astype({"model": "str"})))
        return drawn[0]

    save_figure(draw, tmp_path / "a.png", tmp_path / "a.pdf", notice=None)
    texts = [text for text in drawn[0].findobj(Text) if "$x_{" in text.get_text()]
    assert len(texts) >= 2
    assert not any(text.get_parse_math() for text in texts)


def test_a_figure_is_drawn_again_from_its_table_alone_and_keeps_its_notice(tmp_path):
    table, pictures = tmp_path / "empathy_controls.parquet", set()
    for notice in (None, None, "SAMPLE DATA"):
        made = Provenance(settings={"empathy_figure_controls": {"notice": notice}})
        write_table(table, CONTROLS, controls.TABLE, made)
        redraw(table, PARTS)
        pictures.add(table.with_suffix(".png").read_bytes())
    assert len(pictures) == 2
    with pytest.raises(InputError, match="not made as this figure's table"):
        redraw(table := table.rename(tmp_path / "empathy_layers.parquet"), PARTS)
    with pytest.raises(InputError, match="no figure's table"):
        redraw(table.rename(tmp_path / "claims.parquet"), PARTS)


@pytest.mark.parametrize("later", [{"setup": "sample"}, {"verdict": "not run"}])
def test_the_sample_or_a_users_data_does_not_replace_published_verdicts(tmp_path, later):
    folder = tmp_path / "published"
    finished_run(tmp_path / "real", verdict="holds")
    publish(tmp_path / "real", folder)
    before = (folder / "claims.md").read_text()
    finished_run(tmp_path / "later", **{"verdict": "holds"} | later)
    with pytest.raises(InputError, match=r"has verdicts on the real corpora for stance"):
        publish(tmp_path / "later", folder)
    assert (folder / "claims.md").read_text() == before


def test_publishing_one_study_keeps_the_others_and_leaves_out_quoted_text(tmp_path):
    for study, claim in {"stance": POST, "empathy": "Later."}.items():
        finished_run(tmp_path / study, study, claim)
        publish(tmp_path / study, folder := tmp_path / "published")
    assert list(read_table(folder / "claims.parquet").claim) == ["Later.", POST]
    assert len(list(folder.glob("figures/*"))) == 6
    page = (folder / "report.html").read_text()
    assert page.index("<h2>Empathy</h2>") < page.index("<h2>Stance</h2>")
    assert not [path for path in folder.rglob("*.*") if b"quoted" in path.read_bytes()]
    assert r"\<script\>alert(1)\</script\> \$x\_{ a\|b" in (folder / "claims.md").read_text()
    assert r"\$x\_\{ a$|$b 5\% \$" in (folder / "claims.tex").read_text()


def test_publishing_again_loses_nothing_that_a_person_added_or_changed(tmp_path):
    finished_run(run := tmp_path / "run")
    publish(run, folder := tmp_path / "published")
    ours = (folder / "paper" / "methods.tex").read_text()
    added = [folder / name for name in ("paper/main.tex", "figures/stance_mine.png", "stance/x")]
    for path in (*added, folder / "paper" / "methods.tex"):
        path.write_text("mine")
    for _ in range(2):
        publish(run, folder)
    assert {path.read_text() for path in added} == {"mine"}
    assert (folder / "paper" / "methods.tex").read_text() == ours
    kept = [(path.name, path.read_text()) for path in run.glob("kept/**/*.*")]
    assert kept == [("methods.tex", "mine")]


def test_a_models_folder_is_given_by_its_name_alone(tmp_path):
    (tmp_path / "stance").mkdir()
    made = Provenance(models={"m": {"id": "/home/me/m", "base": "/home/me/b"}})
    write_table(tmp_path / "stance" / "findings.parquet", findings({}, {}, []), FINDINGS, made)
    empty = pd.DataFrame(columns=["study", "sentence"])
    tables = dict.fromkeys(["usage", "answers", "own_tables"], empty) | {"claims": ledger([])}
    plain = [(replace(STUDIES["stance"], package="undertone.papers"), None)]  # it has no write-up
    chapter = write_up("stance", plain, load_settings(PRESETS, {}), tmp_path, [], tables)
    assert (chapter.models["m"]["id"], chapter.models["m"]["base"]) == ("m", "b")


def test_a_studys_time_is_that_of_its_finished_jobs(tmp_path):
    (tmp_path / "stance_rate").mkdir()
    logs = {
        "stance_rate/m": "done in 90.0 s\n",
        "stance_fits": "done in 30.0 s\n",
        "stance_x": "failed",
    }
    for name, text in (logs | {"threads_effects": "done in 6.0 s\n"}).items():
        (tmp_path / f"{name}.log").write_text(text)
    assert (minutes_logged(tmp_path, "stance"), minutes_logged(tmp_path, "empathy")) == (2, None)


def test_a_wide_table_comes_in_parts_that_repeat_what_names_a_row():
    rows = pd.DataFrame({"model": ["small"], **{f"measurement{n}": [n + 0.5] for n in range(12)}})
    text = longtable(rows, "Wide.")
    assert text.count(r"\begin{longtable}") == text.count("small") == 2
    assert all(text.count(f" {n}.500 ") == 1 for n in range(12))
