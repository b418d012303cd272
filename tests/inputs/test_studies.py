"""What each study makes of a user's table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import ROOT
from support.scripted import Scripted

from undertone.errors import InputError
from undertone.inputs.posts.reader import read_posts, with_pheme_examples
from undertone.inputs.settings import OwnFile
from undertone.papers.empathy.judging import concept_judge
from undertone.papers.empathy.own import Concept, facet_name
from undertone.papers.stance.analysis.controls import own_control_labels
from undertone.papers.stance.methods.exemplars import choose_exemplars
from undertone.papers.stance.own import (
    read_items,
    read_predictions,
    read_ratings,
    read_training,
)
from undertone.papers.stance.own_checks import check_files
from undertone.papers.threads.figures.labels import label_note
from undertone.papers.threads.labelling.examples import USER_ORIGIN
from undertone.papers.threads.labelling.labels import label_posts
from undertone.papers.threads.own_splits import assign_splits
from undertone.workflow.settings import load_settings
from undertone.workflow.studies import STUDIES

EXAMPLES = ROOT / "examples"


@pytest.fixture
def table(tmp_path):
    def write(content, name="mine", labels=None):
        (path := tmp_path / f"{name}.csv").write_text(content)
        return OwnFile(name, path, {}, labels or {})

    return write


def settings(**own):
    return load_settings(ROOT / "presets", {"own": own})


def test_an_own_table_chooses_its_study_and_says_that_the_models_are_the_samples():
    chosen = settings(stance=EXAMPLES / "stance.csv")
    assert (chosen.studies, chosen.notice("stance")[:13]) == (["stance"], "SAMPLE PRESET")
    assert "SAMPLE DATA" in chosen.notice("empathy")
    with pytest.raises(InputError, match=r"concept_name needs own.concept"):
        settings(concept_name="wit")


def test_predictions_are_of_known_items_and_one_to_a_system(table):
    items = read_items(table("id,text,target\na,x,t\nb,y,t"))
    rows = read_predictions(table("id,label,pred,system\na,pro,con,p\na,pro,,q"), items)
    assert rows[["model", "status"]].to_numpy().tolist() == [
        ["your p", "ok"],
        ["your q", "unreadable"],
    ]
    assert rows.label.iloc[0] == "against"
    failures = {"c,pro": "is no item's id", "a,pro\na,con": "second prediction", "a,": "no label"}
    for content, said in failures.items():
        with pytest.raises(InputError, match=said):
            read_predictions(table(f"id,label\n{content}"), items)


def test_predictions_need_gold_labels(table):
    files = {
        "stance": table("text,target\nx,t").path,
        "predictions": table("id,label\n1,pro", "p").path,
    }
    assert not check_files(settings(stance=files["stance"]).own).has_gold_labels
    with pytest.raises(InputError, match="no gold label"):
        check_files(settings(**files).own)


def test_each_study_says_how_its_tables_are_read_and_names_no_folder(table, tmp_path):
    def described(study, **own):
        run = settings(**own)
        return STUDIES[study].describe_own(run, getattr(run, study))

    assert [described(study) for study in STUDIES] == [[], [], []]
    assert described("stance", stance=table("Tweet,topic,gold,x\na,t,pro,1\nb,t,,2").path) == [
        "mine.csv: own.stance has 2 rows. Columns read: 'Tweet' as text, 'topic' as target, "
        "'gold' as label.",
        "mine.csv: Columns ignored: 'x'.",
        "mine.csv: It has no id column, so its items are numbered from 1.",
        "mine.csv: Items without a gold label, which get only a SICI: 1 of 2.",
    ]
    concept = described("empathy", concept=EXAMPLES / "politeness.csv")
    assert "politeness.csv: It has 24 high texts and 24 low ones." in concept
    assert "5 validation, 5 test" in "".join(described("threads", threads=EXAMPLES / "threads.csv"))
    with pytest.raises(InputError, match="training needs 20"):
        described("threads", threads=table("id,parent,text\na,,x\nb,a,y").path)


def test_peoples_ratings_are_averaged_and_mark_only_their_dimension(table):
    items = read_items(table("text,target\nx,t\ny,t"))
    marks = own_control_labels(read_ratings(table("id;Scope\n1;1\n1;3,5\n2;0"), items))
    assert marks["scope"][1].to_dict() == {"1": True, "2": False}
    assert marks["sici"][1].empty


def test_trees_are_traced_in_any_order_and_the_lost_are_counted(table):
    content = "id,parent,text,source_id\nc,t1_b,z,a\nb,a,y,\na,NULL,x,\nd,gone,w,\ne,d,v,\nf,f,u,"
    posts, lost, _ = read_posts(table(content))
    assert posts[["post_id", "thread_id", "depth"]].to_numpy().tolist() == [
        ["a", "a", 0],
        ["b", "a", 1],
        ["c", "a", 2],
        ["f", "f", 0],
    ]
    assert (lost.sum(), posts.source_hops[2], posts.time.count()) == (2, 2, 0)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("a,b,x,\nb,a,y,", "mine.csv: These posts reply to each other in a circle: a, b"),
        ("a,,,\nb,a,,", "no post has a text"),
        ("a,,x,\nb,q,y,", "no reply can be traced"),
        ("a,,x,\nb,a,y,b", "row 3, column 'source_id'"),
    ],
)
def test_a_broken_tree_is_named(table, rows, said):
    with pytest.raises(InputError, match=said):
        read_posts(table(f"id,parent,text,source_id\n{rows}"))


def test_whole_threads_are_held_out_and_too_few_are_refused(rng):
    posts, *_ = read_posts(file := OwnFile("threads", EXAMPLES / "threads.csv", {}, {}))
    splits = assign_splits(posts, file, rng).groupby(posts.thread_id)
    assert set(splits.nunique()) == {1}
    assert splits.first().value_counts()[["validation", "test"]].tolist() == [5, 5]
    with pytest.raises(InputError, match=r"own.threads_model"):
        assign_splits(posts.head(30), file, rng)


def test_the_labeller_reads_the_teaching_posts_with_their_ancestors_and_no_others(table):
    own, *_ = read_posts(table("id,parent,text\nx,,x\ny,x,y"))
    pheme, *_ = read_posts(table("id,parent,text\na,,a\nb,a,b\nc,b,c\nd,a,d"))
    read = with_pheme_examples(own, pheme.assign(split="train"), pd.Series(["c"]))
    assert list(read.post_id) == ["x", "y", "a", "b", "c"]


def test_given_labels_replace_the_labellers_and_move_the_shift(table, rng):
    posts, *_ = read_posts(table("id,parent,text,sentiment,denial\na,,x,,\nb,a,y,NEG,1"))
    readings = posts[["post_id"]].assign(sentiment="neutral", source_hops=[None, 1], status="ok")
    tags = pd.DataFrame(
        {"text_id": ["a", "b"], "task": "denial", "probability": 0.3, "threshold": 0.5}
    ).assign(status="ok")
    labels = label_posts(posts, readings.astype({"source_hops": "Int64"}), tags, 0.2, rng, posts)
    assert (list(labels.sentiment), labels["shift"][1]) == (["neutral", "negative"], "down")
    assert list(labels.denial) == [False, True]


def test_levels_give_their_two_ends_and_a_repeat_counts_once(table):
    rows = "".join(f"t{level},{level}\n" for level in [1, 2, 3, 4, 5, 5])
    texts = Concept.read(table(f"text,level\n{rows}"), "wit", 2).texts
    assert texts.high.tolist() == [False, False, pd.NA, True, True, pd.NA]
    with pytest.raises(InputError, match="2 distinct texts at its rarer end"):
        Concept.read(table(f"text,level\n{rows}"), "wit", 3)


def test_a_concepts_items_are_balanced_and_its_matched_pairs_of_like_length(table, rng):
    concept = Concept.read(OwnFile("concept", EXAMPLES / "politeness.csv", {}, {}), "tact", 10)
    assert concept.items(100, rng).high.value_counts().tolist() == [24, 24]
    pairs = concept.pairs(8, table("high,low\nplease,now"), rng)
    assert pairs.control.value_counts().to_dict() == {"coarse": 16, "matched": 16, "fine": 2}
    words = pairs[pairs.control == "matched"].set_index("pair").reply.str.split().str.len()
    assert (words.groupby("pair").max() <= 1.2 * words.groupby("pair").min()).all()


@pytest.mark.parametrize("rates_by", ["scale", "yes_no"])
def test_the_rubric_holds_the_users_words_as_text(rates_by):
    model = Scripted(lambda _: "7" if rates_by == "scale" else 1.0, rates_by)
    texts = pd.DataFrame({"message": ["", "{why}"], "reply": "Ha."})
    ratings = concept_judge(model, "Jokes with {braces}.")(facet_name("Dry_Wit"), texts)
    assert [rating.score for rating in ratings] == [7, 7]
    assert all("dry wit" in asked and "Jokes with {braces}." in asked for asked in model.asked)


def test_a_gold_column_is_not_taken_for_the_predictions(table):
    file = table("id,stance,y_pred\n1,favor,against")
    with pytest.raises(InputError, match=r"'stance' may be the gold label.*label: y_pred"):
        read_predictions(file, None)
    assert list(read_predictions(replace(file, columns={"label": "y_pred"}), None).label) == [
        "against"
    ]


def test_training_items_need_two_labels_and_not_three(table, rng):
    training = read_training(table("text,target,label\na,t,pro\nb,t,con"))
    items, retrieval = (
        read_items(table("text,target\nc,t")),
        settings().stance.interventions.retrieval,
    )
    chosen = choose_exemplars(
        items, training, None, lambda texts: np.ones((len(texts), 2)), retrieval, rng
    )
    assert set(chosen.label[chosen.slot == "examples"]) == {"favor", "against"}
    with pytest.raises(InputError, match="at least two of the labels"):
        read_training(table("text,target,label\na,t,pro"))


def test_a_code_far_from_the_levels_is_asked_about_and_can_be_waived(table):
    content = "text,level\n" + "".join(f"t{level},{level}\n" for level in [1, 2, 3, 4, 5, 99])
    with pytest.raises(InputError, match=r"row 7.*'99' may be a code.*99: null"):
        Concept.read(table(content), "wit", 1)
    texts = Concept.read(table(content, labels={"99": "null"}), "wit", 1).texts
    assert texts.high.tolist() == [False, False, pd.NA, True, True, pd.NA]


def test_one_mapping_serves_the_sentiment_and_the_tags(table):
    labels = {"0": "negative", "1": "positive", "toxic": "True", "ok": "no"}
    content = "id,parent,text,sentiment,toxicity,denial\na,,x,0,toxic,0\nb,a,y,1,OK,1"
    posts, *_ = read_posts(table(content, labels=labels))
    assert posts[["sentiment", "toxicity", "denial"]].to_numpy().tolist() == [
        ["negative", True, False],
        ["positive", False, True],
    ]


def test_too_few_given_labels_do_not_hide_the_labellers_control():
    rows = [("sentiment", USER_ORIGIN, None, "not run"), ("sentiment", "TweetEval", 0.8, "passed")]
    quality = pd.DataFrame(rows, columns=["task", "against", "value", "result"])
    assert label_note(quality, "sentiment_f1") == "your labels; any others passed (AUC 0.80)"
    assert label_note(quality[1:], "sentiment_f1") == "labels passed (AUC 0.80)"
