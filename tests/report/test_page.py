"""The page and what is published."""

import pandas as pd
import pytest
from matplotlib.text import Text

from undertone.empathy.figures import controls
from undertone.errors import InputError
from undertone.report.findings import findings
from undertone.report.ledger import Claim, Setup, study_ledger
from undertone.report.page import Chapter, ShownItem, minutes_logged, render_page
from undertone.report.publish import publish
from undertone.report.redraw import redraw
from undertone.report.style import save_figure
from undertone.report.tables import CLAIMS
from undertone.storage import Provenance, read_table, write_table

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


def test_a_post_stays_text_in_the_page():
    item = ShownItem("examples", "Posts.", pd.DataFrame({"text": [POST]}), None)
    said = findings({"examples": item.rows}, {"examples": lambda rows: rows.text}, ["examples"])
    usage = ShownItem("usage", "", pd.DataFrame({"model": ["m"], "dollars": [0.0]}), None)
    chapter, settings = (
        Chapter("stance", [item], said, own_file=POST),
        {"name": "n", "budget": None, "sample_data": True},
    )
    made = Provenance(
        models={"m": {"id": "/home/me/m", "revision": None, "dtype": "f", "device": "cpu"}}
    )
    page = render_page(ledger(["stance"], own=True), [chapter], usage, made, {}, settings)
    assert "<script" not in page
    assert page.count("&lt;script&gt;alert(1)&lt;/script&gt; $x_{") == 5
    assert "/home/me" not in page
    assert "none of them was tested" in page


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
        redraw(table)
        pictures.add(table.with_suffix(".png").read_bytes())
    assert len(pictures) == 2
    with pytest.raises(InputError, match="not made as this figure's table"):
        redraw(table := table.rename(tmp_path / "empathy_layers.parquet"))
    with pytest.raises(InputError, match="no figure's table"):
        redraw(table.rename(tmp_path / "claims.parquet"))


@pytest.mark.parametrize("later", [{"setup": "sample"}, {"verdict": "not run"}])
def test_the_sample_or_a_users_data_does_not_replace_published_verdicts(tmp_path, later):
    claims, folder = tmp_path / "claims.parquet", tmp_path / "published"
    real = ledger(["stance"]).assign(verdict="holds", claim_id=["E1", "S1"])
    write_table(claims, real, CLAIMS, Provenance())
    publish(claims, [], ["stance"], folder)
    before = (folder / "claims.md").read_text()
    write_table(claims, real.assign(**later), CLAIMS, Provenance())
    with pytest.raises(InputError, match=r"has verdicts on the real corpora for stance"):
        publish(claims, [], ["stance"], folder)
    assert (folder / "claims.md").read_text() == before


def test_publishing_one_study_keeps_the_others_and_escapes_the_text(tmp_path):
    for study, claim in {"stance": POST, "empathy": "Later."}.items():
        write_table(
            claims := tmp_path / "claims.parquet",
            ledger([study], claim).assign(subject=POST, claim_id=["E1", "S1"]),
            CLAIMS,
            Provenance(),
        )
        for suffix in ("png", "pdf", "parquet"):
            (tmp_path / f"{study}_a.{suffix}").touch()
        publish(claims, [tmp_path / f"{study}_a.png"], [study], folder := tmp_path / "published")
    assert list(read_table(folder / "claims.parquet").claim) == ["Later.", POST]
    assert len(list(folder.glob("figures/*"))) == 6
    assert r"\<script\>alert(1)\</script\> \$x\_{ a\|b" in (folder / "claims.md").read_text()
    assert r"\$x\_\{ a$|$b 5\% \$" in (folder / "claims.tex").read_text()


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
