"""No run, and none of Snakemake's ways of removing outputs, loses what a person made."""

import shutil

import pandas as pd
import pytest
from support.workflow import copy_checkout, snakemake, undertone

from undertone.storage import read_table
from undertone.workflow.command.arguments import read_arguments

QUESTION = ("threads", "--data", "examples/moves.csv", "--move", "apology", "--outcome", "score")
CONFIG = read_arguments(list(QUESTION)).snakemake


def fill_in(sheet):
    rows = pd.read_excel(sheet, header=None, engine="calamine")
    top = rows.eq("apology").any(axis=1).idxmax()
    rows = rows[top + 1 :].set_axis(list(rows.loc[top]), axis=1)
    rows["apology"] = rows.Post.str.contains("orry|apologise").map({True: "yes", False: "no"})
    rows.to_excel(sheet, index=False, engine="xlsxwriter")
    return sheet.read_bytes()


@pytest.mark.e2e
def test_a_sheet_that_is_filled_in_place_is_used_and_outlasts_every_removal(tmp_path):
    threads = copy_checkout(tmp_path) / "results" / "moves" / "threads"
    undertone(tmp_path, "labelling_sheet", *QUESTION)
    filled = fill_in(sheet := threads / "labelling_sheet.xlsx")
    (threads / "posts.parquet").write_text("my own version")
    effects = "results/moves/threads/move_effects.parquet"
    given = ("--set", f"own.human_labels={sheet}", "--forceall")
    said = undertone(tmp_path, "labelling_sheet", effects, *QUESTION, *given)
    assert "corrected" in set(read_table(tmp_path / effects).estimator)
    assert "Sheet: results/moves/threads/labelling_sheet_2.xlsx" in said
    assert "kept as results/moves/kept/threads/posts.parquet" in said

    (threads / "labelling_key.parquet").write_text("my own key")
    snakemake(tmp_path, "labelling_sheet", "--delete-all-output", *CONFIG)
    kept = {path.name: path.read_text() for path in threads.parent.glob("kept/threads/*")}
    assert kept == {"posts.parquet": "my own version", "labelling_key.parquet": "my own key"}
    assert (list(threads.glob("*.xlsx")), sheet.read_bytes()) == ([sheet], filled)


@pytest.mark.e2e
def test_a_users_file_at_an_outputs_path_is_refused_and_a_filled_panel_is_no_output(tmp_path):
    run = copy_checkout(tmp_path) / "results" / "sample"
    for folder in ("paper", "empathy/panel_sheets"):
        (run / folder).mkdir(parents=True)
    shutil.copy(tmp_path / "examples" / "moves.csv", run / "paper")
    own = "own={threads: results/sample/paper/moves.csv}"
    assert "would write anew" in snakemake(
        tmp_path, "-n", "--config", own, "name=sample", succeeds=False
    )
    (run / "empathy" / "panel_sheets" / "rater_2.xlsx").write_text("filled in")
    planned = snakemake(tmp_path, "empathy_panel", "-n", "--forceall")
    assert ("panel_sheets_2/rater_2" in planned, "panel_sheets/" in planned) == (True, False)
