"""Figures and tables of users' names, and of the least that the settings allow."""

import string

import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from support.forests import random_parents, random_tables
from support.stances import items, outcomes

from undertone.annotation.sici.rating import display_name
from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.outcomes import METRICS, performance
from undertone.papers.stance.analysis.raters import agreement, own_control_labels, rater_controls
from undertone.papers.stance.figures import reliability
from undertone.papers.stance.findings import SUMMARIES
from undertone.papers.threads.causal.observed import ObservedEffects
from undertone.papers.threads.figures import subgroups
from undertone.report.style import save_figure
from undertone.stats.bootstrap import Bootstrap

NAME = "桥梁"


def said(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def write_font(path, characters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    names, font = [".notdef", *string.ascii_lowercase[: len(characters)]], FontBuilder(1000)
    font.setupGlyphOrder(names)
    font.setupCharacterMap(dict(zip(map(ord, characters), names[1:], strict=True)))
    font.setupGlyf(dict.fromkeys(names, pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    font.setupOS2()
    font.setupPost()
    font.save(path)


@pytest.fixture
def draw_name(tmp_path, monkeypatch):
    """Save a figure of `NAME`, where the only fonts are Matplotlib's and those in `tmp_path`."""
    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", [f for f in manager.ttflist if "mpl-data" in f.fname])
    monkeypatch.setattr(
        font_manager, "findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf")))
    )

    def draw():
        figure = Figure(figsize=(1, 1))
        figure.subplots().set(yticks=[0], yticklabels=[f"event:\n{NAME}"])
        return figure

    return lambda: save_figure(draw, tmp_path / "a.png", tmp_path / "a.pdf", None)


@pytest.mark.filterwarnings("error")
def test_a_name_is_drawn_with_the_installed_fonts_that_have_it(draw_name, tmp_path, caplog):
    write_font(tmp_path / "First.ttf", NAME[0])
    write_font(tmp_path / "Second.ttf", NAME[1])
    (tmp_path / "Damaged.ttf").write_text("no font")
    draw_name()
    assert not [record for record in caplog.records if record.name.startswith("undertone")]
    assert all(font in (tmp_path / "a.pdf").read_bytes() for font in (b"+First", b"+Second"))


@pytest.mark.filterwarnings("error")
def test_without_such_a_font_there_is_one_warning_with_the_remedy(draw_name, caplog):
    draw_name()
    (warning,) = caplog.records
    assert warning.name.startswith("undertone.")  # which a job shows in the terminal
    assert f"no installed font has the characters {NAME}." in warning.message
    assert "--redraw" in warning.message


def test_an_event_keeps_its_equals_sign():
    rows = pd.DataFrame({"tag": ["question"], "subgroup": "event=a=b", "estimator": "aipw"})
    figure = subgroups.draw(rows.assign(line=rows.tag, ate=0.0, ci_low=-1.0, ci_high=1.0))
    assert "question, a=b" in said(figure)


def test_an_event_may_have_the_name_of_a_label(rng):
    posts, labels, _ = random_tables(random_parents(rng, threads=2, size=3), rng)
    labelled = posts.merge(labels).assign(event="question")
    assert "question" in set(ObservedEffects(labelled, 1, Bootstrap(rng, 5)).table().tag)


def test_a_methods_name_keeps_its_letters():
    assert list(map(display_name, ["physician", "sici_aware"])) == ["physician", "SICI aware"]


def test_one_rater_of_a_users_items_has_a_figure_and_a_finding(bootstrap):
    shown = items(["favor", "none"], corpus="own")
    ratings = shown[["item_id"]].assign(rater="m", sici=0.5, **dict.fromkeys(DIMENSIONS, 2.0))
    controls = rater_controls(shown, ratings, own_control_labels(None), bootstrap)
    table = reliability.tabulate(controls, agreement(shown, ratings, bootstrap))
    assert any("stance.more_raters" in text for text in said(reliability.draw(table)))
    assert len(list(SUMMARIES["stance_reliability"](table))) == 1


def test_items_without_any_stance_have_no_f_avg(rng):
    table = performance(outcomes(items(["none"]), ["none"], 0.5), Bootstrap(rng, 5))
    assert METRICS.to_arrow(table)["majority"].to_pylist()[::2] == [1.0, None]
