"""An audit by the command, against the same audit in Python."""

import pandas as pd
import pytest
from support import ROOT
from support.workflow import copy_checkout, undertone

import undertone as ut
from undertone.storage import read_table


@pytest.mark.e2e
def test_the_command_and_python_agree_on_an_awkward_table(tmp_path):
    checkout, examples = copy_checkout(tmp_path), ROOT / "examples"
    items, said = (
        pd.read_csv(examples / f"{name}.csv").rename(columns={"id": "example_id"})
        for name in ("stance", "predictions")
    )
    items = items.drop(columns="topic").assign(author=items.index % 15)
    items.loc[[3, 4], "text"] = ["#NAME?", "关闭这座桥"]
    said = said.assign(confidence=said.index + 55)[::-1]
    items.to_csv(checkout / "items.csv", index=False)
    said.to_csv(checkout / "said.csv", index=False)
    answers = "results/both/stance/answers.parquet"
    options = "--name", "both", "--preset", "sample", "--target", "the {plan}"
    undertone(checkout, answers, *options, "--set=own={stance: items.csv, predictions: said.csv}")
    stored = read_table(checkout / answers)
    found = ut.audit(items, said, rater="flan-t5-small", target="the {plan}").answers
    assert stored.answer.tolist() == found.answer.tolist()
    assert stored.n.tolist() == found.n.tolist() == [43, 43, 43, 42]
    for column in ("value", "ci_low", "ci_high"):
        assert stored[column].tolist() == pytest.approx(found[column].tolist(), abs=0.01)
