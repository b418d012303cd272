"""Audits of classifiers with any labels: their slices, suspect labels and forms of output."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import average_precision_score
from support import ROOT

import undertone as ut
from undertone.questions.audit.scores import ERRORS
from undertone.report.rendering import readable

audit_of = partial(ut.audit, encoder=None)
LABELS, N = np.array(["Hate speech", "insult", "ok"]), 1200
REVIEWS = ROOT / "examples" / "reviews.csv"


def items_of(rng, n=N):
    texts = [" ".join(f"w{word}" for word in row) for row in rng.integers(80, size=(n, 6))]
    return pd.DataFrame({"text": texts, "label": rng.choice(LABELS, n)})


def answering(items, wrong, rng):
    others = np.where(items.label == "ok", "insult", "ok")
    return np.where(rng.random(len(items)) < wrong, others, items.label)


def answers(audit):
    return audit.answers.set_index("question_id")


def score(audit, metric="accuracy"):
    return audit.scores.query("by == 'all' and metric == @metric").value.item()


@pytest.mark.parametrize(
    ("planted", "name"),
    [
        (lambda rows, some: rows.assign(site=np.where(some, "Web", "app")), "site is 'Web'"),
        (
            lambda rows, some: rows.assign(likes=some * 500 + rows.index % 7),
            "likes is at least 500",
        ),
        (lambda rows, some: rows.assign(day=np.where(some, "31.01.2020", "14.06.2021")), None),
        (lambda rows, some: rows.assign(text=rows.text.mask(some, rows.text + " Lol")), "'lol'"),
        (lambda rows, some: rows.assign(hypothesis=np.where(some, "no", "so")), "second text has"),
    ],
)
def test_a_planted_slice_is_named_with_its_size_rates_and_examples(rng, planted, name):
    some = np.arange(N) < 120
    items = planted(items_of(rng), some)
    if name is None:
        items.loc[N - 1, "day"], name = "15.06.2021", "day is at most 2020-01-31"
    wrong = (said := answering(items, 0.1 + 0.4 * some, rng)) != items.label
    audit = audit_of(items, said)
    (row,) = audit.slices.itertuples()
    assert name in f"{row.slice} {row.also}"
    assert (row.n, row.error_rate, row.rest_error_rate) == (
        120,
        wrong[some].mean(),
        wrong[~some].mean(),
    )
    assert 0 < row.ci_low < 0.36 < row.ci_high
    examples = {text.split(" | ")[0] for text in (row.example_1, row.example_2, row.example_3)}
    assert examples < set(items.text[some & wrong])
    assert sorted(map(int, audit.slice_items.item_id)) == list(range(1, 121))
    assert answers(audit).answer["fails_on_a_slice"] == "yes"
    assert str(audit).startswith(f"1. It errs on {row.error_rate:.0%} of the 120 items where")


def test_a_topic_is_found_by_the_embeddings_and_named_by_its_words(rng):
    items, some = items_of(rng), np.arange(N) < 100
    words = rng.choice(["rain", "snow", "wind", "hail"], N)
    items["text"] = items.text + " " + np.where(some, words, items.index % 80)

    class Encoder:
        spec = None

        def embed(self, texts):
            is_weather = np.array([not text[-1].isdigit() for text in texts])
            return rng.normal(size=(len(texts), 4)) + 9 * is_weather[:, None]

    (name,) = ut.audit(
        items, answering(items, 0.1 + 0.5 * some, rng), encoder=Encoder()
    ).slices.slice
    assert name.startswith("the text is in topic")
    assert all(word in name for word in words)


def test_random_errors_have_no_slice_and_enough_items_say_no(rng):
    items = items_of(rng, 6000).assign(site=rng.integers(8, size=6000))
    items["is_correct"] = (said := answering(items, 0.2, rng)) == items.label
    audit = audit_of(items, said)
    assert (len(audit.slices), answers(audit).answer["fails_on_a_slice"]) == (0, "no")
    assert answers(audit_of(items[:300], said[:300])).answer["fails_on_a_slice"] == "cannot tell"


def test_two_systems_differ_only_on_the_slice_where_one_is_worse_than_elsewhere(rng):
    items = items_of(rng, 3000).assign(site=rng.choice(list("abcdef"), 3000))
    on_a, on_b = items.site == "a", items.site == "b"
    rates = {"old": 0.15 + 0.3 * on_b, "new": 0.1 + 0.4 * on_a + 0.25 * on_b}
    audit = audit_of(items, {name: answering(items, rate, rng) for name, rate in rates.items()})
    (row,) = audit.differences.itertuples()
    assert (row.worse, row.better, row.slice) == ("new", "old", "site is 'a'")
    assert row.ci_low < 0.35 < row.ci_high
    assert row.rest_difference == pytest.approx(-0.05, abs=0.03)


@pytest.mark.parametrize("by", ["probabilities", "agreement"])
def test_flipped_gold_labels_come_first(rng, by):
    items = items_of(rng)
    true = items.label.to_numpy()
    flipped = rng.random(N) < 0.05
    shares = softmax(3 * (true[:, None] == LABELS) + rng.normal(size=(N, 3)), axis=1)
    said = pd.DataFrame(shares, columns=LABELS)
    if by == "agreement":
        said = {name: answering(items, 0.15, rng) for name in "abcd"}
    audit = audit_of(items.assign(label=answering(items, flipped, rng)), said)
    suspects = audit.suspect_labels.set_index(audit.suspect_labels.item_id.astype(int) - 1)
    assert suspects.score.is_monotonic_decreasing
    assert average_precision_score(flipped, suspects.score.reindex(range(N), fill_value=0)) > 0.85
    assert (suspects.suggested == true[suspects.index])[:30].all()
    assert "most in doubt should prove wrong" in audit.answers.reason[0]


def test_the_share_of_errors_on_disputed_items_is_counted(rng):
    items, is_disputed = items_of(rng), np.arange(N) < 300
    coders = {"label 1": items.label, "Label 2": answering(items, is_disputed, rng)}
    wrong = (said := answering(items, 0.1 + 0.3 * is_disputed, rng)) != items.label
    audit = audit_of(items.assign(**coders), said)
    row = answers(audit).loc["errs_where_coders_differ"]
    assert (row.answer, len(audit.slices)) == ("yes", 0)
    assert (
        f"25% of the items with several coders, and have {is_disputed[wrong].mean():.0%}"
        in row.reason
    )


ITEMS = pd.DataFrame({"text": [f"Post {n}." for n in range(60)], "label": np.tile(LABELS, 20)})
SAID = np.where(np.arange(60) < 45, ITEMS.label, np.roll(ITEMS.label, 1))
SHARES = pd.DataFrame(np.where(SAID[:, None] == LABELS, 0.8, 0.1), columns=LABELS)
ALL_SCORES = [
    [{"label": label.upper(), "score": share} for label, share in row.sort_values().items()]
    for _, row in SHARES.iterrows()
]
CODES = {name: code for code, name in enumerate(LABELS)}


@pytest.mark.parametrize(
    ("items", "said", "how"),
    [
        (ITEMS, SHARES, {}),
        (ITEMS, SHARES.add_prefix("prob_").rename(columns=str.lower), {}),
        (ITEMS, ALL_SCORES, {}),
        (ITEMS, [row[-1] for row in ALL_SCORES], {}),
        (ITEMS, [{"labels": list(LABELS), "scores": list(row)} for row in SHARES.to_numpy()], {}),
        (ITEMS.replace(CODES), SHARES.to_numpy(), {}),
        (ITEMS.replace(CODES), SHARES.rename(columns=CODES).add_prefix("LABEL_"), {}),
        (ITEMS, SHARES.rename(columns=CODES), {"labels": dict(enumerate(LABELS))}),
        (ITEMS.assign(y_pred=SAID, confidence=0.8, model=["a", "b"] * 30), None, {}),
        (ITEMS.join(SHARES.add_prefix("p_")), None, {}),
    ],
)
def test_every_form_of_output_gives_the_same_audit(items, said, how):
    audit = audit_of(items, said, **how)
    assert (score(audit), score(audit, "overconfidence")) == pytest.approx((0.75, 0.05))


def test_a_pipelines_output_and_one_table_are_read_from_files(tmp_path):
    (said := tmp_path / "said.json").write_text(json.dumps([row[-1] for row in ALL_SCORES]))
    ITEMS.assign(Prediction=SAID).to_csv(both := tmp_path / "both.csv", sep=";", index=False)
    assert score(audit_of(ITEMS, said), "overconfidence") == pytest.approx(0.05)
    assert score(audit_of(both)) == 0.75


@pytest.mark.parametrize(
    ("items", "said", "cause"),
    [
        (ITEMS, pd.Series(SAID).replace("ok", "fine"), r"row 2.*'fine' is none.*labels=\{'fine'"),
        (ITEMS, ["insul", *SAID[1:]], "'insul' is none of the gold labels"),
        (ITEMS, [f"LABEL_{CODES[name]}" for name in SAID], "'LABEL_.' is none of the gold"),
        (ITEMS.replace(CODES), [2 - CODES[name] for name in SAID], "its 2 as 0 and its 0 as 2"),
        (ITEMS, SHARES.to_numpy(), "which label each probability is for"),
        (ITEMS, SHARES.drop(columns="ok"), "nor a probability for 'ok'"),
        (ITEMS, None, "no column for prediction"),
        (ITEMS.assign(label=ITEMS.text), SAID, "60 distinct values"),
        (ITEMS.replace("ok", "NA"), SAID, "'NA' is none of"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_labels_that_are_in_doubt_are_refused(items, said, cause):
    with pytest.raises(ut.InputError, match=cause):
        audit_of(items, said)


def test_a_slice_of_one_number_names_that_number(rng):
    ages = np.repeat(np.arange(10, 25), [40] * 7 + [640] + [40] * 7)
    items = items_of(rng).assign(age=ages)
    audit = audit_of(items, answering(items, 0.05 + 0.6 * (ages == 17), rng))
    assert (audit.slices.slice[0], audit.slices.n[0]) == ("age is 17", 640)


def test_the_table_of_errors_shows_only_a_target_that_was_given():
    errors = ERRORS.to_arrow(audit_of(ITEMS, SAID).errors).to_pandas()
    assert list(readable(errors)) == ["system", "item id", "text", "gold", "predicted"]
    assert "SICI" not in ERRORS.description
    assert set(audit_of(ITEMS.assign(target="cats"), SAID).errors.target) == {"cats"}


def test_the_first_answer_opens_with_the_accuracy():
    assert (
        answers(audit_of(ITEMS, SAID)).reason["beats_majority"].startswith("Its accuracy of 0.75 ")
    )


@pytest.mark.parametrize(
    "form", ["p_{}", "prob_{}", "probability_{}", "score_{}", "{}_prob", "{}_score", "{}"]
)
def test_each_documented_header_gives_a_labels_probability(form):
    shares = SHARES.rename(columns=form.format)
    for audit in audit_of(ITEMS, shares), audit_of(ITEMS.join(shares)):
        assert (score(audit), score(audit, "overconfidence")) == pytest.approx((0.75, 0.05))


@pytest.mark.parametrize("said", [None, ITEMS[["text"]], SHARES.drop(columns="ok")])
def test_a_table_without_predictions_is_told_of_the_probabilities(said):
    with pytest.raises(ut.InputError, match="in a column p_<label> for each"):
        audit_of(ITEMS, said)


def test_a_label_that_no_item_has_is_wrong_and_yes_is_one(caplog):
    assert score(audit_of(ITEMS, ["spam", *SAID[1:]])) == pytest.approx(44 / 60)
    assert "No item has the label 'spam'" in caplog.text
    assert score(
        audit_of(ITEMS.assign(label=ITEMS.label == "ok"), (SAID == "ok") * 1)
    ) == pytest.approx(50 / 60)


def test_stance_without_a_target_is_audited_without_sici(caplog):
    items = ITEMS.assign(label=np.tile(["pro", "con"], 30))
    assert "sici_predicts_errors" not in answers(audit_of(items, items.label)).index
    assert "SICI is not rated" in caplog.text


def test_a_hub_classifier_gives_the_audit_of_its_pipeline():
    import transformers

    name, items = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", pd.read_csv(REVIEWS)
    items = items[["text", "label"]].head(32)
    outputs = transformers.pipeline("text-classification", name)(list(items.text))
    ours, theirs = audit_of(items, model=name), audit_of(items, outputs)
    np.testing.assert_allclose(ours.scores.value, theirs.scores.value, atol=1e-4)
    with pytest.raises(ut.InputError, match="sst-2 gives 'NEGATIVE', which is none of the gold"):
        audit_of(ITEMS, model=name)
