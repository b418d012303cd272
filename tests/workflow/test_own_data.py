"""The examples, from the command in the docs to the report."""

import html
import re
from functools import partial

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from support import ROOT
from support.workflow import (
    commands_in,
    copy_checkout,
    copy_run,
    planned_rules,
    snakemake,
    undertone,
)

import undertone as ut
from undertone.storage import read_table
from undertone.workflow.command.arguments import read_arguments
from undertone.workflow.studies import study_of

EXAMPLES = ROOT / "examples"
TUTORIAL = (ROOT / "docs" / "concepts.md").read_text(encoding="utf-8")


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path)


def run(checkout, own, name="sample"):
    said = snakemake(checkout, "--config", f"own={{{own}}}", f"name={name}", "preset=sample")
    return checked(checkout / "results" / name, said, "concept" in own)


def checked(results, said, is_concept=False):
    """The results' folder, after the checks that every run on own data must pass."""
    page = html.unescape((results / "report.html").read_text())
    assert said.splitlines()[-1] == f"Report: {results / 'report.html'}"
    sentences = read_table(results / "own_tables.parquet").sentence
    assert len(sentences) > 0
    assert all(sentence in said and sentence in page for sentence in sentences)
    assert set(read_table(results / "claims.parquet").verdict) == {"not run"}
    assert ("none of them was tested" in page) != is_concept
    return results


def test_a_broken_table_stops_the_run_before_any_job(checkout):
    (checkout / "mine.csv").write_text("text,target,label\na,b,1")
    said = snakemake(
        checkout, "--config", "own={stance: mine.csv}", "preset=sample", succeeds=False
    )
    assert "mine.csv, row 2, column 'label'" in said
    assert "Traceback" not in said


@pytest.mark.parametrize(
    ("own", "reader", "unneeded"),
    [
        ("stance: examples/stance.csv", "stance_own_items", "stance_items"),
        ("predictions: examples/predictions.csv", "stance_own_predictions", "stance_own_items"),
        ("threads: examples/threads.csv", "threads_own_posts", "threads_prompted"),
        ("concept: examples/politeness.csv", "concept_inputs", "corpus"),
    ],
)
@pytest.mark.e2e
def test_each_table_plans_its_own_study(checkout, own, reader, unneeded):
    rules = planned_rules(checkout, "--config", f"own={{{own}}}")
    assert (reader in rules, unneeded in rules) == (True, False)
    studies = {rule.partition("_")[0] for rule in rules} & {"empathy", "stance", "threads"}
    assert studies == {study_of(reader)}


@pytest.mark.e2e
def test_own_items_and_predictions_are_only_audited(checkout):
    results = run(checkout, "stance: examples/stance.csv, predictions: examples/predictions.csv")
    assert read_table(results / "stance" / "ratings.parquet").sici.count() == 44
    gold, said = (
        pd.read_csv(EXAMPLES / f"{name}.csv").iloc[:, -1] for name in ("stance", "predictions")
    )
    scores = read_table(results / "stance" / "audit_scores.parquet").set_index(["by", "metric"])
    assert scores.value.xs("all")["accuracy"] == pytest.approx((gold.str.lower() == said).mean())
    assert "sici_predicts_errors" in set(read_table(results / "answers.parquet").question_id)
    assert not (results / "stance" / "metrics.parquet").exists()


def test_predictions_for_the_corpora_stand_beside_ours_and_are_audited(sample_run, tmp_path):
    folder = copy_run(sample_run[0], tmp_path / "copy")
    results = folder / "results" / "sample"
    items = read_table(results / "stance" / "items.parquet")
    said = items.label.where(items.index % 3 > 0, "none")
    items[["item_id"]].assign(prediction=said).to_csv(folder / "mine.csv", index=False)
    snakemake(folder, "--config", "own={predictions: mine.csv}")
    for name in ("stance/metrics", "figures/stance_errors"):
        assert "your system" in set(read_table(results / f"{name}.parquet").model)
    scores = read_table(results / "stance" / "audit_scores.parquet").set_index(["by", "metric"])
    assert scores.value.xs("all")["accuracy"] == pytest.approx((said == items.label).mean())
    answers = read_table(results / "answers.parquet").set_index("question_id")
    assert "Its AUC between items" in answers.reason["sici_predicts_errors"]


@pytest.mark.e2e
def test_an_audit_alone_needs_only_the_rater_and_own_moves_no_corpus(checkout):
    _, of_stance = commands_in("docs/audit.md")
    rules = planned_rules(checkout, *read_arguments(of_stance).snakemake)
    assert "stance_systems" in rules
    assert not rules & {"stance_rate", "stance_predict", "stance_methods", "corpus"}
    moves = "own={threads: examples/moves.csv, moves: apology"
    rules = planned_rules(checkout, "--config", f"{moves}, outcome: replies}}")
    assert not rules & {"corpus", "weights"}
    assert {rule for rule in rules if rule.startswith("threads_")} == {
        "threads_figure_moves",
        "threads_findings",
    }
    rules = planned_rules(checkout, "--config", f"{moves}}}")
    assert ("threads_labels" in rules, "threads_train" in rules) == (True, False)


@pytest.mark.e2e
def test_how_a_table_was_read_follows_the_moves(checkout):
    both, *_ = commands_in("docs/moves.md")
    read = checkout / "results" / "moves" / "own_tables.parquet"
    for typed, is_ignored in [(both[:5] + both[7:], True), (both, False)]:
        undertone(checkout, *typed)
        assert read_table(read).sentence.str.contains("ignored: 'link'").any() == is_ignored


@pytest.mark.e2e
def test_a_defined_move_is_labelled_and_then_corrected_by_a_filled_sheet(checkout):
    _, ask, again = commands_in("docs/moves.md")
    assert "Sheet: " in undertone(checkout, *ask)
    threads = checkout / "results" / "sorry" / "threads"
    book = CalamineWorkbook.from_path(threads / "labelling_sheet.xlsx")
    header, *rows = book.get_sheet_by_index(0).to_python()[4:]
    sheet = pd.DataFrame(rows, columns=header)
    sheet["sorry"] = sheet.Post.str.contains("orry|apologise").map({True: "yes", False: "no"})
    sheet.to_csv(checkout / "filled.csv", index=False)
    said = undertone(checkout, *(word.replace(".xlsx", ".csv") for word in again))
    results = checked(threads.parent, said)
    assert "Does sorry change score in the replies? Yes." in said
    (answer,) = read_table(results / "answers.parquet").itertuples()
    assert (answer.answer, "This is corrected" in answer.reason) == ("yes", True)
    shares = read_table(threads / "move_summary.parquet").set_index("estimator").loc["corrected"]
    true = (pd.read_csv(EXAMPLES / "moves.csv").apology == "yes").mean()
    assert shares.prevalence_low < true < shares.prevalence_high
    assert "corrected" in set(read_table(threads / "effects.parquet").estimator)


@pytest.mark.e2e
@pytest.mark.parametrize("page", ["moves", "audit"])
def test_a_tutorials_python_runs(checkout, monkeypatch, capsys, page):
    monkeypatch.chdir(checkout)
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert "cannot tell" in capsys.readouterr().out.casefold()


@pytest.mark.slow
def test_items_without_labels_get_sici_alone(checkout):
    (checkout / "mine.csv").write_text("Tweet;Topic\n<script>alert(1)</script> $x_{;tea\nNone;tea")
    results = run(checkout, "stance: mine.csv")
    assert read_table(results / "stance" / "ratings.parquet").sici.count() == 4
    assert not (results / "stance" / "predictions.parquet").exists()
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $x_{" in (results / "report.html").read_text()


@pytest.mark.slow
def test_own_threads_and_then_a_few_more_with_the_saved_model(checkout):
    results, posts = (
        run(checkout, "threads: examples/threads.csv"),
        pd.read_csv(EXAMPLES / "threads.csv", dtype=str),
    )
    predicted = read_table(results / "threads" / "predictions.parquet")
    assert set(predicted.post_id) == set(posts.id)
    assert predicted.source_id.count() == predicted["shift"].count() == posts.parent_id.count()
    assert read_table(results / "threads" / "effects.parquet").ate.count() > 20

    weights = "results/sample/threads/runs/c3t/own/0/weights.safetensors"
    same = run(checkout, f"threads: examples/threads.csv, threads_model: {weights}", "same")
    tested = read_table(results / "threads" / "posts.parquet").query("split == 'test'")
    for table in ("graded", "runs/c3t/own/0/post_effects"):
        counted = read_table(same / "threads" / f"{table}.parquet")
        assert set(counted.thread_id) == set(tested.thread_id)
    assert set(read_table(same / "threads" / "predictions.parquet").post_id) == set(posts.id)

    # The model has seen all of these, so nothing is scored.
    seen = posts[~posts.id.isin(tested.post_id)]
    seen.head(23).drop(columns=["time", "event"]).assign(
        sentiment=["neg", None] * 11 + ["pos"]
    ).to_csv(checkout / "few.csv")
    again = run(checkout, f"threads: few.csv, threads_model: {weights}", "again")
    assert len(read_table(again / "threads" / "predictions.parquet")) == 23
    assert read_table(again / "threads" / "metrics.parquet").empty
    assert "your labels" in set(read_table(again / "threads" / "label_quality.parquet").against)
    other = [
        f"own={{threads: few.csv, threads_model: {weights}}}",
        "name=x",
        "preset=sample",
        "threads={encoder: mpnet}",
    ]
    said = snakemake(
        checkout, "results/x/threads/posts.parquet", "--config", *other, succeeds=False
    )
    assert "as they were when it was trained" in said


@pytest.mark.slow
def test_a_dump_of_comments_runs_under_roots_without_text(checkout):
    posts = pd.read_csv(EXAMPLES / "threads.csv", dtype=str)
    link = "t3_s" + posts.id.where(posts.parent_id.isna()).ffill()
    parent = ("t1_" + posts.parent_id).fillna(link)
    comments = {"id": posts.id, "parent_id": parent, "link_id": link, "body": posts.text}
    pd.DataFrame(comments).to_json(checkout / "RC_2026-03.bz2", orient="records", lines=True)
    results = run(checkout, "threads: RC_2026-03.bz2") / "threads"
    assert (read_table(results / "posts.parquet").query("depth == 0").text == "").sum() == 24
    assert read_table(results / "effects.parquet").ate.count() > 20


@pytest.mark.e2e
def test_a_described_concept_gets_answers_and_a_vector(checkout):
    (command,) = (words for words in commands_in("docs/concepts.md") if "--description" in words)
    undertone(checkout, *command, "--preset=sample")
    results = checkout / "results" / "formality"
    answers = ut.load_run(results).answers
    assert {"steering_works", "beats_prompting"} <= set(answers.question_id)
    vector = ut.Direction.load(results / "empathy/export/smollm2-135m/formality.gguf")
    assert [row["reason"] for row in vector.evidence] == list(answers.reason)
    assert {row["answer"] for row in vector.evidence} == {"cannot tell"}  # it was a trial
    page = (results / "report.html").read_text()
    assert page.count('class="replies"') == 6
    assert "<h1>Undertone: formality</h1>" in page
    assert all(reason in html.unescape(page) for reason in answers.reason)
    assert (
        "empathy" not in re.sub("(?s)<code>.*?</code>|<[^>]*>", "", page).casefold()
    )  # but in paths


@pytest.mark.e2e
def test_the_concept_tutorials_python_runs(checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    small = {"layers": [15], "methods": ["mean_difference"], "read_as": ["reply"], "refits": 2}
    small |= {"strengths": [1], "max_prompts": 5, "max_new_tokens": 6, "shuffles": 5}
    monkeypatch.setattr(ut, "tune_steering", partial(ut.tune_steering, **small), raising=False)
    exec("\n".join(re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)), {})
    assert ut.Direction.load("vectors/politeness.gguf").layer == 15
