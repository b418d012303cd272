"""The stance tables are read as they were meant, or refused, from a frame and from a file alike."""

import numpy as np
import pandas as pd
import pytest

import undertone as ut
from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.ratings import read_ratings
from undertone.inputs.items.reader import read_every_item
from undertone.inputs.settings import OwnFile
from undertone.papers.stance.own_items import read_training

N, RIGHT = 60, 0.75
GOLD = np.tile(["favor", "against", "none"], N // 3)
SAID = np.where(np.arange(N) < RIGHT * N, GOLD, np.roll(GOLD, 1))
ITEMS = pd.DataFrame({"text": [f"View {n}." for n in range(N)], "target": "toll", "label": GOLD})
SAYS = pd.DataFrame({"prediction": SAID})
ORDER = np.random.default_rng(0).permutation(N)
IDS = np.random.default_rng(1).permutation(N) + 1


@pytest.fixture
def saved(tmp_path):
    def save(name, frame, **stated):
        frame.to_csv(path := tmp_path / f"{name}.csv", index=False)
        return OwnFile(name, path, **{"columns": {}, "labels": {}, **stated})

    return save


@pytest.fixture(params=["frames", "files"])
def audited(request, saved, caplog):
    """Audits two tables, and returns the audit with all that was noted."""

    def of_frames(items, said):
        caplog.clear()
        return ut.audit(items.reset_index(drop=True), said, rater=None), caplog.text

    def of_files(items, said):
        files = saved("stance", items), saved("predictions", said)
        audit = ut.audit(*files, rater=None)
        return audit, " ".join(note for file in files for note in file.notes)

    return of_frames if request.param == "frames" else of_files


def score(audit, metric="accuracy"):
    rows = audit.scores.query("by == 'all' and metric == @metric")
    return rows.value.item() if len(rows) else None


def shuffled(table):
    return table.iloc[ORDER].reset_index(drop=True)


@pytest.mark.parametrize(
    ("of_items", "of_said"),
    [
        ({"example_id": IDS}, {"example_id": IDS}),
        ({"id": range(N), "uid": IDS}, {"uid": IDS}),
        ({"tweet_id": IDS}, {"id": IDS}),
        ({"guid": IDS + 500}, {"id": IDS + 500}),
        ({}, {"id": range(N)}),
        ({}, {"id": range(1, N + 1)}),
        ({"id": IDS, "index": range(N)}, {"id": IDS, "index": ORDER.argsort()}),
    ],
    ids=lambda columns: "+".join(columns),
)
def test_shuffled_predictions_find_their_items_by_ids_of_any_name(audited, of_items, of_said):
    assert score(audited(ITEMS.assign(**of_items), shuffled(SAYS.assign(**of_said)))[0]) == RIGHT


@pytest.mark.parametrize(
    ("items", "said", "cause"),
    [
        (
            ITEMS.assign(example_id=IDS),
            SAYS.assign(id=IDS),
            "their 'example_id' or by their number",
        ),
        (ITEMS, SAYS.assign(id=range(N))[1:], "number from 1 or by their number from 0"),
        (
            ITEMS.assign(id=range(N), uid=IDS),
            shuffled(SAYS.assign(uid=IDS)).assign(id=range(N)),
            "'id' and 'uid' match it to different items",
        ),
        (ITEMS, shuffled(SAYS.assign(label=GOLD)), "'label' differs from the items' gold label"),
        (
            ITEMS.assign(id=range(N)),
            shuffled(SAYS.assign(tweet=ITEMS.text)).assign(id=range(N)),
            "'tweet' is the text of another item",
        ),
        (ITEMS.assign(uid=IDS), SAYS.assign(uid=[99, *IDS[1:]]), "'uid' has '99', which no item"),
        (ITEMS.assign(uid=IDS), SAYS.assign(uid=IDS + 1), "off by 1.*1 taken from each"),
        (ITEMS.assign(id=IDS), SAYS.assign(id=IDS - 1), "off by 1.*1 added to each"),
        (ITEMS.assign(true_stance=SAID), SAYS, "'label' and 'true_stance' differ"),
        (ITEMS.assign(target=GOLD), SAYS, "'target' holds labels"),
        (ITEMS.assign(sici=[-1, *[0.5] * (N - 1)]), SAYS, "'-1.*' is far outside 0 to 1"),
        (ITEMS, pd.DataFrame({"label": GOLD, "gpt": SAID}), "'label' may be the gold.*'gpt'"),
        (ITEMS, pd.DataFrame({"stance": GOLD, "out": IDS % 3}), "'stance' may be the gold.*'out'"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_two_readings_that_differ_are_refused_with_the_cause(audited, items, said, cause):
    with pytest.raises(ut.InputError, match=cause):
        audited(items, said)


def test_the_remedies_of_those_refusals_work(audited, saved):
    both = pd.DataFrame({"label": GOLD, "gpt": SAID})
    assert score(audited(ITEMS, both.rename(columns={"gpt": "prediction"}))[0]) == RIGHT
    assert score(audited(ITEMS, both.rename(columns={"label": "prediction"}))[0]) == 1
    items, said = ITEMS.assign(id=range(N), uid=IDS), shuffled(both.assign(uid=IDS))
    said = said.assign(id=range(N))
    names = {"uid": "item_id", "gpt": "prediction"}
    assert (
        score(ut.audit(items.rename(columns=names), said.rename(columns=names), rater=None))
        == RIGHT
    )
    every = read_every_item(saved("stance", items, columns={"item_id": "uid"}), None)
    rows = read_predictions(
        saved("predictions", said, columns={"item_id": "uid", "label": "gpt"}), every
    )
    assert (rows.merge(every, on="item_id").eval("label_x == label_y")).mean() == RIGHT


@pytest.mark.parametrize(("ours", "theirs"), [("target", "Topic"), ("author", "username")])
def test_a_copy_of_the_items_target_or_author_must_agree(audited, ours, theirs):
    values = np.tile(["toll", "tram"], N // 2)
    items, said = ITEMS.assign(**{ours: values}), SAYS.assign(**{theirs: np.char.upper(values)})
    with pytest.raises(ut.InputError, match=f"'{theirs}' is the {ours} of another item"):
        audited(items, shuffled(said))
    assert score(audited(items.assign(id=IDS), shuffled(said.assign(id=IDS)))[0]) == RIGHT


@pytest.mark.parametrize(("offset", "remedy"), [(1, "1 taken from"), (-2, "2 added to")])
def test_ids_that_are_off_are_found_though_each_is_some_items(audited, offset, remedy):
    items = shuffled(ITEMS).assign(id=IDS)
    said = items[["id"]].assign(prediction=items.label)[items.id.between(5, 55)]
    with pytest.raises(ut.InputError, match=f"100% with {remedy} each id"):
        audited(items, said.assign(id=said.id + offset))
    assert score(audited(items, said)[0]) == 1


def test_a_system_that_is_always_wrong_is_not_taken_to_be_off_by_one(audited):
    assert score(audited(ITEMS, SAYS.assign(prediction=np.roll(GOLD, 1)))[0]) == 0


def test_columns_that_were_used_are_not_said_to_be_ignored(saved):
    stance = saved("stance", ITEMS.assign(uid=IDS, note="x"))
    said = saved("predictions", SAYS.assign(uid=IDS, target="toll", **EACH, note="x"))
    read_predictions(said, read_every_item(stance, None))
    for file in (stance, said):
        ignored = [note for note in file.notes if "ignored" in note]
        assert ignored == [f"{file.path.name}: Columns ignored: 'note'."]


def test_missing_confidences_are_counted_and_may_not_hide_the_errors(audited):
    audit, notes = audited(ITEMS, SAYS.assign(confidence=np.where(np.arange(N) % 4, SURE, np.nan)))
    assert "without a confidence: 15 of 60" in notes
    assert "on the 45 of 60 items that have a confidence" in str(audit)
    audit, notes = audited(ITEMS, SAYS.assign(confidence=np.where(SAID == GOLD, SURE, np.nan)))
    assert score(audit, "overconfidence") is None
    assert "100% of the predictions with one are right, and 0% of the others" in notes


def test_a_label_beside_a_copy_of_the_gold_or_of_the_items_is_the_prediction(audited):
    assert score(audited(ITEMS, pd.DataFrame({"label": SAID, "y_true": GOLD}))[0]) == RIGHT
    assert score(audited(ITEMS, ITEMS)[0]) == 1
    assert "and not 'other'" in audited(ITEMS, SAYS.assign(other=np.roll(GOLD, 1)))[1]


@pytest.mark.parametrize("labels", [IDS + 100, [f"t{n}" for n in IDS]], ids=["numbers", "words"])
def test_ids_are_found_in_an_index(labels):
    items, said = ITEMS.set_axis(labels), SAYS.set_axis(labels).iloc[ORDER]
    with_ids = ITEMS.assign(id=labels)
    for tables in [
        (items, said),
        (items, said.prediction),
        (with_ids, said),
        (items, said.reset_index(names="id")),
        (items.rename_axis("example_id"), said.rename_axis("example_id")),
        (with_ids, said.assign(model="m").rename_axis("id").set_index("model", append=True)),
        (items, SAYS),
    ]:
        assert score(ut.audit(*tables, rater=None)) == RIGHT


def test_an_index_that_is_at_odds_with_the_order_is_refused_until_one_is_chosen():
    for items, said in [(ITEMS, SAYS.iloc[ORDER]), (ITEMS.iloc[ORDER], SAYS)]:
        with pytest.raises(ut.InputError, match=r"rename_axis\('item_id'\).*reset_index"):
            ut.audit(items, said, rater=None)
        by_index = (table.rename_axis("item_id") for table in (items, said))
        assert score(ut.audit(*by_index, rater=None)) == RIGHT
    assert score(ut.audit(ITEMS.iloc[ORDER], SAYS.iloc[ORDER], rater=None)) == RIGHT
    assert score(ut.audit(ITEMS.iloc[ORDER], SAID[ORDER], rater=None)) == RIGHT
    assert score(ut.audit(shuffled(ITEMS), shuffled(SAYS), rater=None)) == RIGHT
    assert score(ut.audit(ITEMS, SAYS[30:], rater=None)) == 0.5


@pytest.mark.parametrize("ids", [{}, {"id": IDS}], ids=["by row", "by id"])
def test_an_item_with_a_broken_text_is_left_out_and_shifts_no_other(audited, ids):
    items = ITEMS.assign(text=["#NAME?", *ITEMS.text[1:]], **ids)
    audit, notes = audited(items, SAYS.assign(**ids))
    assert (score(audit), "formula's error: 1 of 60" in notes) == (pytest.approx(44 / 59), True)


def test_missing_rows_and_labels_are_counted_beside_the_answer(audited):
    said = SAYS.assign(id=IDS, prediction=[None] * 4 + list(SAID[4:]))[:-7]
    audit, notes = audited(ITEMS.assign(id=IDS), said)
    assert score(audit) == pytest.approx(41 / 53)
    assert "no label for 4 items" in str(audit)
    assert "leaves out the 7 of 60" in str(audit)
    assert "no prediction: 7 of 60" in notes


def test_unrelated_is_a_label_of_its_own_only_beside_none(audited):
    items = ITEMS.assign(label=np.tile(["pro", "favor", "con", "neutral", "unrelated"], N // 5))
    said = pd.DataFrame({"prediction": items.label.replace("unrelated", "none")})
    audit, notes = audited(items, said)
    assert (score(audit), "'favor' and 'pro' all count as favor" in notes) == (0.8, True)
    assert "'unrelated' is a gold label of its own" in notes
    assert score(audited(items, items.label.to_frame("prediction"))[0]) == 1
    assert score(audited(items.replace("neutral", "unrelated"), said)[0]) == 1


@pytest.mark.parametrize("lost", ["items", "predictions", "both"])
def test_a_label_none_that_pandas_read_as_missing_is_asked_about(lost):
    items = ITEMS if lost == "predictions" else ITEMS.replace("none", np.nan)
    said = SAYS if lost == "items" else SAYS.replace("none", np.nan)
    with pytest.raises(ut.InputError, match="pandas reads the word None as missing"):
        ut.audit(items, said, rater=None)
    assert score(ut.audit(items.fillna("none"), said.fillna("none"), rater=None)) == RIGHT
    left = score(ut.audit(items.fillna(""), said.fillna(""), rater=None))
    assert left == (0.5 if lost == "predictions" else RIGHT)


SURE = np.linspace(0.62, 0.98, N).round(3)
OF_FAVOR = np.where(SAID == "favor", SURE, (1 - SURE) / 2)
EACH = {f"P({label})": np.where(label == SAID, SURE, (1 - SURE) / 2) for label in GOLD[:3]}


@pytest.mark.parametrize(
    ("columns", "mean", "noted"),
    [
        ({"conf": SURE}, 0.8, ""),
        ({"confidence": 100 * SURE}, 0.8, "read as percentages"),
        ({"confidence": [f"{100 * p:.1f} %".replace(".", ",") for p in SURE]}, 0.8, ""),
        ({"confidence": ["#N/A", *[0.8] * (N - 2), -1]}, 0.8 - 44 / 58 + RIGHT, "probability: 2"),
        (EACH, 0.8, "from 'P(favor)'"),
        ({h: (100 * p).round() for h, p in EACH.items()}, 0.8, "percentages"),
        ({h[2:-1] + "_prob": p.round(1) for h, p in EACH.items()}, 0.8, "from 'favor_prob'"),
        ({"probability": OF_FAVOR}, None, "'probability' seems to be the probability of favor"),
        ({"probability": OF_FAVOR, **EACH}, 0.8, "from 'P(favor)'"),
        ({"label_probability": OF_FAVOR}, OF_FAVOR.mean(), ""),
        ({"p_favor": OF_FAVOR}, None, "'p_favor' cannot be the probabilities of all labels"),
        ({h: p / 2 for h, p in EACH.items()}, None, "cannot be the probabilities"),
        ({"confidence": np.log(SURE)}, None, "neither shares nor percentages"),
        ({"confidence": IDS % 5 + 1}, None, "neither shares nor percentages"),
        ({"confidence": IDS % 2}, None, "only 0 and 1"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_confidence_is_that_of_the_predicted_label_or_is_left_out(audited, columns, mean, noted):
    audit, notes = audited(ITEMS, SAYS.assign(**columns))
    assert score(audit, "overconfidence") == (mean and pytest.approx(mean - RIGHT, abs=0.004))
    assert noted in notes


@pytest.mark.parametrize("header", ["probability", "p_favor"])
def test_with_two_labels_the_probability_of_one_gives_that_of_the_other(audited, header):
    said = np.where(SAID == "favor", "favor", "against")
    table = pd.DataFrame({"pred": said, header: np.where(said == "favor", SURE, 1 - SURE)})
    audit = audited(ITEMS.assign(label=said), table)[0]
    assert score(audit, "overconfidence") == pytest.approx(-0.2)


def test_a_column_called_context_is_a_dimension_only_if_it_holds_numbers(audited):
    audit = audited(ITEMS.assign(sici=SURE, context="A post before.", scope=IDS % 5), SAYS)[0]
    assert audit.difficulty.measure.tolist() == ["sici", "scope"]


def test_a_file_without_targets_takes_the_stated_one(saved):
    file = saved("stance", ITEMS.drop(columns="target"))
    with pytest.raises(ut.InputError, match=r"no column for target.*--target"):
        read_every_item(file, None)
    for read in (read_every_item, read_training):
        assert set(read(file, "the toll").target) == {"the toll"}


def test_ratings_find_their_items_and_a_code_among_them_can_be_waived(saved):
    items = read_every_item(saved("stance", ITEMS.assign(uid=IDS + 100)), None)
    ratings = pd.DataFrame({"id": IDS[[4, 4, 7]] + 100, "scope": [1, 2, 9]})
    with pytest.raises(ut.InputError, match=r"'9' is not from 0 to 4.*\{9: null\}"):
        read_ratings(saved("stance_ratings", ratings), items)
    file = saved("stance_ratings", ratings, labels={"9": "null"})
    assert read_ratings(file, items).set_index("item_id").scope.dropna().to_dict() == {"5": 1.5}
    assert "averaged with another of their item: 2 of 3" in file.notes[-1]
