"""Under the preset sample, a user's file is only tried, and gets no answer."""

import html

import pandas as pd
import pytest
from support import PRESETS, ROOT
from support.workflow import copy_checkout, planned_rules, undertone

from undertone.report.contents import Contents
from undertone.storage import read_metadata, read_table
from undertone.workflow.settings import TINY_MODELS_NOTICE, load_settings

ITEMS, POSTS = (ROOT / "examples" / f"{name}.csv" for name in ("stance", "moves"))
TRIAL = "This was a trial"
COLUMNS = {"threads": POSTS, "moves": "apology", "outcome": "score"}


@pytest.mark.parametrize(
    ("preset", "study", "own", "next_step"),
    [
        ("sample", "stance", {"stance": ITEMS}, "leave out the preset sample."),
        ("sample", "stance", {"predictions": ITEMS}, "name the preset laptop."),
        ("sample", "empathy", {"concept_pairs": ITEMS}, "leave out the preset sample."),
        ("sample", "threads", COLUMNS | {"moves": {"a": "Sorry."}}, "leave out the preset sample."),
        ("sample", "threads", COLUMNS, ""),
        ("sample", "stance", COLUMNS, ""),
        (None, "stance", {"stance": ITEMS}, ""),
    ],
)
def test_a_run_is_a_trial_where_tiny_models_read_the_users_data(preset, study, own, next_step):
    trial = load_settings(PRESETS, {"preset": preset, "own": own}).trial(study)
    assert trial.partition("for an answer, ")[2] == next_step
    assert trial.startswith(TRIAL) if next_step else not trial


@pytest.mark.e2e
def test_a_trial_gives_no_answer_anywhere_and_a_real_run_does_not_keep_that(tmp_path):
    perfect = pd.read_csv(ITEMS)[["id", "stance"]].set_axis(["id", "prediction"], axis=1)
    perfect.to_csv(copy_checkout(tmp_path) / "perfect.csv", index=False)
    typed = "stance", "--data", ITEMS, "--predictions", "perfect.csv", "--preset", "sample"
    said, run = undertone(tmp_path, *typed), tmp_path / "results" / "stance"
    page = html.unescape((run / "report.html").read_text())
    stored = [read_table(folder / "answers.parquet") for folder in (run, run / "stance")]
    for answers in (*stored, pd.read_csv(run / "paper" / "answers.csv")):
        assert set(answers.answer) == {"cannot tell"}
        assert answers.reason.str.startswith(TRIAL).all()
        assert answers.ci_low[0] > 0.3  # which would else be a yes
    assert said.count(f"? Cannot tell. {TRIAL}") == len(stored[0])
    assert all(reason in page for reason in stored[0].reason)
    assert all(TRIAL in file.read_text() for file in run.glob("paper/*.tex"))
    drawn = read_metadata(run / "figures" / "stance_confusion.parquet").provenance.settings
    assert drawn["stance_figure_confusion"]["notice"] == TINY_MODELS_NOTICE

    own = f"own={{stance: {ITEMS}, predictions: perfect.csv}}"
    same = "--config", own, "preset=sample", "name=stance"
    assert planned_rules(tmp_path, *same) == set()
    assert "stance_systems" in planned_rules(tmp_path, *same, "sample_data=false")


@pytest.mark.slow
def test_a_trial_of_items_alone_has_no_answer_on_its_first_screen(tmp_path):
    undertone(copy_checkout(tmp_path), "stance", "--data", ITEMS, "--preset", "sample")
    (chapter,) = Contents.read(tmp_path / "results" / "stance" / "contents.json").chapters
    first_words = {(a.label, a.text[: len(TRIAL)]) for a in chapter.opening.answers}
    assert first_words == {("cannot tell", TRIAL)}
