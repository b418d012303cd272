"""Formulas, tables and sheets as people really give them."""

import json
from functools import partial

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT
from support.workflow import copy_checkout, undertone

import undertone as ut
from undertone.inputs.tables.sources import OwnFile
from undertone.questions.measure.formula import Formula
from undertone.questions.measure.sheet import draw_sheet, write_sheet
from undertone.questions.measure.stages import conclude, prepare
from undertone.storage import read_table

measure, FORMULA = partial(ut.measure, encoder=None), "polite ~ group"
same = partial(pd.testing.assert_frame_equal, rtol=1e-4, check_dtype=False)


@pytest.fixture(scope="module")
def sheet(filled):
    return filled(FORMULA)


@pytest.fixture(scope="module")
def expected(world, sheet):
    return measure(world[0], FORMULA, human_labels=sheet).estimates


def from_files(table, people):
    files = [
        OwnFile(name, path, {}, {}) if not isinstance(path, pd.DataFrame) else path
        for name, path in [("measure", table), ("human_labels", people)]
    ]
    return conclude(prepare(files[0], FORMULA), files[1], lambda _: None).estimates


def test_a_sheet_is_blind_and_its_first_rows_are_a_sheet(world):
    long, short = (ut.labelling_sheet(world[0], FORMULA, n) for n in (300, 100))
    assert (list(long), long.polite.count()) == (["item_id", "text", "polite", "draw_weight"], 0)
    same(long.head(100), short)


def test_sorting_and_a_partial_fill_keep_the_chances(world, sheet, expected, caplog):
    same(measure(world[0], FORMULA, human_labels=sheet.sort_values("text")).estimates, expected)
    partly = sheet.assign(polite=sheet.polite.astype(object).where(sheet.index < 120))
    whole, filtered = (
        measure(world[0], FORMULA, human_labels=each).estimates
        for each in (partly.sort_values("draw_weight"), partly.dropna())
    )
    same(whole, filtered)
    same(measure(world[0], FORMULA, human_labels=sheet[["item_id", "polite"]]).estimates, expected)
    assert "its items are a sheet's" in caplog.text


def test_files_as_people_save_them_give_the_same(world, sheet, expected, tmp_path):
    table = (
        world[0]
        .assign(group=world[0].group.map({True: "Yes", False: "no"}))
        .rename(columns=str.upper)
    )
    table.to_csv(tmp_path / "table.csv", sep=";", decimal=",", index=False)
    sheet.to_csv(tmp_path / "sheet.csv", sep=";", decimal=",", index=False)
    same(from_files(tmp_path / "table.csv", tmp_path / "sheet.csv"), expected)


def test_a_round_trip_through_excel_or_label_studio_keeps_the_chances(
    world, sheet, expected, tmp_path
):
    model = prepare(world[0], FORMULA)
    write_sheet(
        model, draw_sheet(model, 300, 0), {"polite": "It is kind."}, path := tmp_path / "a.xlsx"
    )
    rows = pd.read_excel(path, header=4, engine="calamine")
    rows.assign(polite=sheet.polite).to_excel(path, index=False)
    same(from_files(world[0], path), expected)
    tasks = [
        {
            "id": n,
            "data": data,
            "annotations": [
                {"result": [{"from_name": "polite", "value": {"choices": [str(label)]}}]}
            ],
        }
        for n, (data, label) in enumerate(
            zip(sheet.assign(polite="").to_dict("records"), sheet.polite, strict=True)
        )
    ]
    (path := tmp_path / "export.json").write_text(json.dumps(tasks))
    same(from_files(world[0], path), expected)


def test_a_sheet_serves_a_part_of_its_table(world, sheet):
    part = world[0][world[0].age < 32]
    row = measure(part, "polite ~ 1", human_labels=sheet).answers.iloc[0]
    assert row.ci_low < world[1].polite[part.item_id].mean() < row.ci_high


def test_a_round_goes_on_from_a_sheet_that_lost_its_weights(world, sheet, filled):
    first = sheet.head(100)
    bare = filled(FORMULA, 200, human_labels=first.drop(columns="draw_weight"))
    same(bare, filled(FORMULA, 200, human_labels=first).drop(columns="draw_weight"))


def test_a_sheet_has_the_ids_as_the_table_holds_them(world, sheet):
    for table in (world[0].rename(columns={"item_id": "id"}), world[0].set_index("item_id")):
        assert ut.labelling_sheet(table, FORMULA).item_id.equals(sheet.item_id)


def test_numbers_that_are_categories_keep_their_values(world):
    table = world[0].assign(day=20240101 + world[0].author % 3)
    terms = measure(table, "polite ~ C(day, Treatment(20240102))").estimates.term
    assert [term[-9:-1] for term in terms[1:]] == ["20240101", "20240103"]


def test_a_name_with_dollars_is_drawn_as_it_is(world, tmp_path):
    table = world[0].assign(price=world[0].group.map({False: "$1", True: "$5_$10"}))
    figure = measure(table, "polite ~ price").figure()
    figure.savefig(tmp_path / "figure.png")
    assert figure.axes[1].get_yticklabels()[0].get_text() == "price[T.$5_$10]"


def test_a_date_is_a_trend_in_years(world):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(world[0].index, "D")
    table = world[0].assign(polite=world[0].index > 1500)
    typed, written = (
        measure(table.assign(day=each), "polite ~ day").estimates
        for each in (days, days.strftime("%d.%m.%Y"))
    )
    same(typed, written)
    assert typed.value[1] == pytest.approx(1.5 * 365.25 / 3000, rel=0.01)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda s: s.assign(item_id=s.item_id + 10**6), "is no item's id"),
        (lambda s: s.assign(text=sorted(s.text)), "is another item's text"),
        (lambda s: s.assign(text="a " + s.text), "is not the text that its 'item_id' has"),
        (lambda s: s[s.polite], "no person gave 'polite' the class 'no'"),
        (lambda s: s.assign(polite="maybe"), "'maybe' is none of yes, no"),
        (lambda s: s.head(10), "needs 20"),
        (
            lambda s: s.assign(draw_weight=s.draw_weight.mask(s.index == 7)),
            "row 7, column 'draw_weight'",
        ),
        (lambda s: s.nlargest(100, "draw_weight"), "no random sample"),
        (lambda s: s.assign(polite=s.polite.where(s.polite | (s.index < 99))), "may mean no"),
        (lambda s: s[s.item_id < 1600], "differ from the rest in 'their position'"),
        (lambda s: s.drop(columns="polite"), "no column for any of polite"),
    ],
)
def test_a_bad_sheet_names_its_cause(world, sheet, change, said):
    with pytest.raises(ut.InputError, match=said):
        measure(world[0], FORMULA, human_labels=change(sheet))


def test_labels_that_check_nothing_are_refused(world, sheet, filled):
    with pytest.raises(ut.InputError, match="same as the model's"):
        measure(world[0], FORMULA, human_labels=world[0].sample(200, random_state=0))
    copied = world[0].drop(columns="polite_confidence").sample(200, random_state=0)
    for formula in ("polite ~ 1", "likes ~ polite"):
        with pytest.raises(ut.InputError, match=r"same as the table's.*`labels`.*0\.0667"):
            measure(world[0][list(copied)], formula, human_labels=copied)
    leaked = world[0].assign(gold=world[0].item_id.isin(sheet.item_id[sheet.polite]))
    with pytest.raises(ut.InputError, match="differ from the rest in 'gold'"):
        measure(leaked, FORMULA, human_labels=sheet)
    tones = filled("tone ~ 1")
    with pytest.raises(ut.InputError, match="no person gave 'tone' the class 'cold'"):
        measure(world[0], "tone ~ 1", human_labels=tones.replace("cold", "calm"))


@pytest.mark.parametrize(
    ("formula", "how", "said"),
    [
        ("polite ~ gruop", {}, "no column for gruop.*Is 'group' meant"),
        ("polite", {}, "needs one outcome"),
        ("polite ~ (", {}, "cannot be read"),
        ("polite ~ polite", {}, "on both sides"),
        ("polite ~ log(age - 30)", {}, "gives some rows no number"),
        ("polite ~ log(tone)", {}, "does not fit the table"),
        ("polite ~ C(author)", {}, "200 distinct values"),
        ("likes ~ polite", {"family": "logistic"}, "needs an outcome of yes and no"),
        ("polite ~ age", {"terms": ["group"]}, "no term 'group'"),
        ("polite ~ age + I(2 * age)", {}, "no single solution"),
    ],
)
def test_a_bad_formula_names_its_cause(world, formula, how, said):
    for function in (ut.labelling_sheet, measure):
        with pytest.raises(ut.InputError, match=said):
            function(world[0], formula, **how)


@pytest.mark.parametrize(
    "code",
    [
        "open('made', 'w')",
        "__import__('os').mkdir('made')",
        "np.save('made', age)",
        "age.to_csv('made')",
        "I(9**9**9)",
        "I([n for n in age])",
        "C(age, levels=open('made', 'w'))",
        "I('a' * 999)",
    ],
)
def test_a_formula_runs_no_code(world, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ut.InputError, match="A formula cannot hold"):
        measure(world[0], f"polite ~ {code}")
    assert not list(tmp_path.iterdir())


@settings(max_examples=150, derandomize=True)
@given(st.text("ab~+-*:/()1'C,. ", max_size=12))
def test_any_text_is_a_formula_or_is_refused(text):
    try:
        assert Formula.of(text).outcome
    except ut.InputError as error:
        assert "formula" in str(error)  # noqa: PT017


def test_a_share_of_a_defined_label_needs_only_the_texts(tmp_path):
    (path := tmp_path / "mine.csv").write_text("Requests\n\ntext,site\nPlease.,a\nNow!,b\n")
    said = {"polite": pd.Series([1.0, 0.0]), "polite_confidence": pd.Series([0.9, 0.2])}
    model = prepare(OwnFile("measure", path, {}, {}), "polite ~ 1", annotated=said)
    assert model.items.texts.tolist() == ["Please.", "Now!"]


@pytest.mark.e2e
def test_the_command_goes_from_a_definition_to_what_python_gives(tmp_path):
    checkout, definition = copy_checkout(tmp_path), "The author is polite."
    table = pd.read_csv(ROOT / "examples" / "requests.csv").head(200)
    table.to_csv(checkout / "mine.csv", index=False)
    command = (
        "measure",
        "--data",
        "mine.csv",
        "--formula",
        "polite ~ newcomer",
        "--label",
        f"polite={definition}",
        "--set",
        "measure.sheet_items=80",
    )
    assert "Cannot tell" in undertone(checkout, *command)
    path = checkout / "results" / "mine" / "measure" / "labelling_sheet.xlsx"
    rows, true = (
        pd.read_excel(path, header=4, engine="calamine"),
        pd.read_csv(ROOT / "examples" / "requests_truth.csv", index_col=0),
    )
    (rows := rows.assign(polite=rows.item_id.map(true.polite))).to_excel(path, index=False)
    before = path.read_bytes()
    assert "Corrected by 80 labels" in undertone(checkout, *command, "--human-labels", str(path))
    assert path.read_bytes() == before
    further = pd.read_excel(path.with_stem("labelling_sheet_2"), header=4, engine="calamine")
    assert (len(further), further.item_id.isin(rows.item_id).sum()) == (80, 0)
    labelled = ut.annotate(
        table,
        {"polite": definition},
        ut.load_model("deberta-v3-base-nli", cache_dir=checkout / ".cache" / "undertone"),
    )
    found = ut.measure(labelled, "polite ~ newcomer", human_labels=rows)
    same(read_table(path.with_name("estimates.parquet")), found.estimates, rtol=1e-3)
    assert "corrected" in (path.parents[1] / "paper" / "measure_for_print.tex").read_text()
