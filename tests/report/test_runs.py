import shutil

import pytest
from support import ROOT

import undertone as ut
from undertone.storage import read_table

PUBLISHED = ROOT / "results" / "published"


def test_a_run_gives_its_tables_by_name():
    run, name = ut.load_run(str(PUBLISHED)), "figures/stance_regimes"
    assert run.table(name).equals(read_table(PUBLISHED / f"{name}.parquet"))
    assert run.table("claims.parquet").equals(run.claims)
    assert {"claims", name} < set(run.tables)
    assert run.metadata(name).provenance.seed == 0


def test_a_run_that_answered_no_question_has_the_columns_and_no_rows():
    answers = ut.load_run(PUBLISHED).answers
    assert (len(answers), answers.query("answer == 'yes'").n_needed.tolist()) == (0, [])


def test_a_misspelt_table_gets_a_suggestion():
    with pytest.raises(ut.InputError, match="Did you mean 'figures/stance_regimes'"):
        ut.load_run(PUBLISHED).table("figures/stance_regime")


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(ut.InputError, match="holds no tables"):
        ut.load_run(tmp_path / "missing")
    (tmp_path / "laptop").mkdir()
    shutil.copy(PUBLISHED / "claims.parquet", tmp_path / "laptop")
    with pytest.raises(ut.InputError, match=r"folder of runs. Give one of them: .*laptop"):
        ut.load_run(tmp_path)
