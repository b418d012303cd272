"""A concept's table is read as it was meant, or refused with the cause."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from undertone.errors import InputError
from undertone.inputs.settings import OwnSettings
from undertone.inputs.texts.reader import read_concept
from undertone.models.lookup import shipped
from undertone.questions.concept.question import QUESTION, ConceptSettings
from undertone.questions.concept.settings import Concept
from undertone.questions.concept.stages import choose_texts
from undertone.questions.concept.tune import search_settings

FIVE = [1, 2, 3, 4, 5]
DEFAULTS = shipped("base.yaml")["own"]


def labelled(levels, each=1):
    labels = np.repeat(levels, each)
    return pd.DataFrame({"text": [f"t{n:03}" for n in range(len(labels))], "label": labels})


def questions(matching="ABAB"):
    rows = [(f"Q{n}? (A) x (B) y", f"({m})", f"({'AB'[m == 'A']})") for n, m in enumerate(matching)]
    return pd.DataFrame(rows, columns=["question", "high", "low"])


def read_file(own):
    return read_concept(own.file("concept"))


def describe_files(own):
    settings = ConceptSettings([], [], [], search_settings())
    return QUESTION.describe_own(SimpleNamespace(own=own, seed=0), settings)


@pytest.fixture
def own(tmp_path):
    def saved(frame, **more):
        frame.to_csv(path := tmp_path / "wit.csv", index=False)
        return OwnSettings.model_validate(DEFAULTS | {"concept": path} | more)

    return saved


@pytest.mark.parametrize(
    ("levels", "highs", "lows"),
    [
        ([0.01, 0.02, 0.03, 0.95, 0.97, 0.99], 3, 3),
        ([1e-5, 2e-5, 3e-5, 8e-5, 9e-5, 1e-4], 3, 3),
        ([0.1, 0.2, 0.3, 0.4], 2, 2),
        ([-2, -1, 0, 1, 2], 2, 2),
        ([-2, -1, 1, 2], 2, 2),
        ([-2, -1, 0, 1, 2, 3], 2, 2),
        ([-1, 0, 1], 1, 1),
        ([-0.8, -0.3, 0.1, 0.5, 0.9], 2, 2),
        ([1, 2, 6, 7], 2, 2),
        ([1, 5, 9], 1, 1),
        (range(1, 10), 3, 3),
        ([0, 10, 35, 70, 88, 99], 3, 2),
    ],
    ids=str,
)
def test_a_real_scale_is_read_by_its_thirds(levels, highs, lows):
    texts = read_concept(labelled(levels))
    assert texts.high.tolist() == [False] * lows + [True] * highs


@pytest.mark.parametrize(
    ("levels", "codes"),
    [
        (FIVE, [-9]),
        (FIVE, [-1]),
        (FIVE, [9]),
        (FIVE, [8, 9]),
        (FIVE, [98, 99]),
        (FIVE, [-9, 99]),
        (FIVE, [500]),
        ([1, 2], [8, 9]),
        ([0, 1, 2, 3, 4], [-1]),
        ([0, 0, 0, 1, 1, 1], [-1]),
        ([0.05, 0.2, 0.9, 1], [-1]),
        ([1.2, 2.5, 3.1, 4.8], [9]),
        ([0, 20, 55, 80, 100], [-2, -1]),
    ],
    ids=str,
)
def test_a_code_for_missing_is_refused_once_with_a_remedy_that_works(levels, codes):
    texts = labelled([*levels, *codes])
    with pytest.raises(InputError, match="may be a code for no label") as refusal:
        read_concept(texts)
    assert f"texts['label'].replace({codes}, None)" in str(refusal.value)
    mended = texts.assign(label=texts["label"].replace(codes, None))
    assert read_concept(mended).equals(read_concept(labelled(levels)))


def test_both_remedies_for_a_files_code_work(own):
    texts = labelled([*FIVE, 9], 10)
    with pytest.raises(InputError, match=r"row 52, column 'label': '9' may be a code") as refusal:
        describe_files(own(texts))
    settings = map(yaml.safe_load, re.findall(r"own: (\{.*?\}\}\})", str(refusal.value)))
    counts = [read_file(own(texts, **each)).high.value_counts() for each in settings]
    assert [(each[True], each[False]) for each in counts] == [(20, 20), (10, 30)]


def test_rows_of_one_text_count_once_by_their_mean_and_each_loss_is_said(caplog):
    rows = {"a": [5, 1], "b": [3, 5, 5], "c": [None, 1], "d": [3, 3, 4], "e": [None]}
    frame = pd.Series(rows).explode().rename_axis("text").reset_index(name="label")
    for given in (frame, frame[::-1]):
        texts = read_concept(given)
        assert dict(zip(texts.text, texts.high, strict=True)) == {"b": True, "c": False}
    for said in ("a text: 6 of 11", "and low: 1 of 5", "level: 1 of 5", "unlabelled: 1 of 5"):
        assert said in caplog.text
    assert "4 and above is read as high, and 1 and below as low" in caplog.text


def test_a_repeated_pair_counts_once_and_a_contradicted_one_not_at_all(caplog):
    pairs = pd.DataFrame(map(list, ["ab", "ab", "cd", "dc", "ef"]), columns=["high", "low"]) * 2
    assert read_concept(pairs).text.tolist() == ["aa", "ee", "bb", "ff"]
    assert "repeat a pair: 1 of 5" in caplog.text
    assert "texts swapped: 2 of 5" in caplog.text


SHARING = pd.DataFrame({"high": [f"h{n}" for n in range(30)], "low": [*"abcdefghijklmno"] * 2})


@pytest.mark.parametrize("frame", [labelled(FIVE, 12), SHARING, questions("AAB" * 14)])
def test_neither_the_order_of_rows_nor_the_route_changes_the_draw(own, frame):
    def drawn(texts, prompts):
        return choose_texts(Concept("wit"), texts, None, prompts, search_settings(), 0)

    prompts = [f"Prompt {n}" for n in range(30)]
    first = drawn(frame, prompts)
    second = drawn(own(frame.sample(frac=1, random_state=1)).file("concept"), prompts[::-1])
    for name, table in first.items():
        pd.testing.assert_frame_equal(table, second[name])


def test_the_check_says_what_the_search_will_leave_out(own):
    assert "repeat a text: 15." in "".join(describe_files(own(SHARING)))
    assert "the letters: 14." in "".join(describe_files(own(questions("AAB" * 14))))


@pytest.mark.parametrize(
    ("frame", "said"),
    [
        (labelled([0, 1]).assign(high="a", low="b"), "both a text with a label"),
        (labelled([0, 1]).rename(columns={"text": "post"}).assign(reply="a"), "could each be"),
        (questions("AAAA"), "is A in every question"),
        (questions().rename(columns={"question": "item"}), "no column has their questions"),
        (questions().assign(question=["Q", "R", "S", ""]), "Give its A/B question"),
        (questions().assign(high=["A", "B", "A", "A or B"]), "'A or B' is no option"),
        (questions().assign(high=["A", "B", "A", "a"]), "equals its high text"),
    ],
)
def test_a_file_and_a_frame_are_refused_alike(own, frame, said):
    with pytest.raises(InputError, match=said):
        read_concept(frame)
    with pytest.raises(InputError, match=said):
        describe_files(own(frame))


@pytest.mark.parametrize(("header", "levels"), [("tone", ["high", "low"]), ("Wit", [5, 1])])
def test_a_score_is_not_preferred_to_the_concepts_own_column(own, header, levels):
    rows = labelled(levels, 12).rename(columns={"label": header}).assign(score=range(24))
    with pytest.raises(InputError, match=f"'{header}' and 'score' could each be the label"):
        read_concept(rows, concept="wit")
    with pytest.raises(InputError, match="could each be the label"):
        describe_files(own(rows))
    named = own(rows, columns={"concept": {"label": header}}).file("concept")
    renamed = rows.rename(columns={header: "label"})
    for texts in (read_concept(named, concept="wit"), read_concept(renamed, concept="wit")):
        assert list(texts.high) == [True] * 12 + [False] * 12


def test_a_class_that_is_too_small_for_a_probe_is_refused(own):
    with pytest.raises(InputError, match="9 distinct texts"):
        describe_files(own(labelled([0, 1], 9)))
