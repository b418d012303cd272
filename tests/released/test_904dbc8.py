"""A run, its vector and its call cache, as commit 904dbc8 stored them, open whole."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import transformers
from support import ROOT

import undertone as ut
from undertone.models.interface import Prompt
from undertone.report.comparison import compare
from undertone.report.contents import Contents
from undertone.report.page import render_page
from undertone.report.paper import write_paper_files
from undertone.report.redraw import redraw
from undertone.workflow.studies import PARTS

HERE = Path(__file__).parent / "904dbc8"
EXPECTED = json.loads((HERE / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def stored(tmp_path):
    with ZipFile(HERE / "stored.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.fixture
def run(stored):
    return ut.load_run(stored / "results" / "mine")


def test_every_table_opens_with_its_rows_and_its_record(run):
    assert {name: list(run.table(name).shape) for name in run.tables} == EXPECTED["shapes"]
    assert all(set(run.metadata(name).key) <= set(run.table(name)) for name in run.tables)
    answers = run.answers[["question_id", "answer", "reason"]]
    assert answers.to_numpy().tolist() == EXPECTED["answers"]


def test_its_figures_its_page_and_its_files_for_a_paper_can_be_made_again(run):
    for table in run.folder.glob("figures/*.parquet"):
        redraw(table, PARTS)
    contents = Contents.read(run.folder / "contents.json")
    figures = sum(item.is_figure for chapter in contents.chapters for item in chapter.items)
    assert render_page(run.folder, contents).count("data:image/png") == figures > 0
    write_paper_files(run.folder, contents)
    assert len(pd.read_csv(run.folder / "paper" / "answers.csv")) == len(EXPECTED["answers"])


def test_it_can_be_compared_with_another_run(run):
    found = compare(run, ut.load_run(ROOT / "results" / "published")).results
    assert set(run.answers.question) <= set(found.question)


@pytest.mark.parametrize("suffix", ["safetensors", "gguf"])
def test_its_vector_is_the_same(run, suffix):
    model_id, layer, alpha, start = EXPECTED["vector"]
    vector = ut.Direction.load(next(run.folder.rglob(f"politeness.{suffix}")))
    assert (vector.model_id, vector.layer, vector.alpha) == (model_id, layer, pytest.approx(alpha))
    np.testing.assert_allclose(vector.vector[:4], start, atol=1e-6)
    assert len(vector.evidence) > 0


def test_a_hosted_call_is_not_paid_for_again(stored):
    provider, option = EXPECTED["hosted"]  # its server is long gone
    model = ut.load_model("mine", provider=provider, cache_dir=stored / "cache", budget=None)
    assert model.choose([Prompt("Is the café open?")], ["yes", "no"])[0].option == option


@pytest.mark.e2e
def test_a_local_call_is_not_made_again(run, stored, monkeypatch):
    rater = ut.load_model("flan-t5-small", cache_dir=stored / "cache")
    stack = transformers.models.t5.modeling_t5.T5Stack
    monkeypatch.setattr(stack, "forward", lambda *_, **__: pytest.fail("It was made again."))
    items = run.table("stance/items").set_index("item_id")
    before = run.table("stance/raters/flan-t5-small").set_index("item_id").sici
    assert ut.sici(items[["text", "target"]], rater).sici.to_dict() == before.to_dict()
    with pytest.raises(pytest.fail.Exception):
        ut.sici(items[["text"]].assign(target="a new one"), rater)
