"""A user's threads as the study reads them: their labels, splits, and which a model has seen."""

import pandas as pd
import pytest
from support import ROOT
from support.forests import new_model

from undertone.errors import InputError
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.settings import OwnFile, OwnSettings
from undertone.papers.threads.figures.models import label_note
from undertone.papers.threads.labelling.examples import USER_ORIGIN
from undertone.papers.threads.labelling.labels import label_posts
from undertone.papers.threads.networks.weights import save_model
from undertone.papers.threads.posts import with_pheme_examples
from undertone.papers.threads.saved_model import seen_by, thread_digests
from undertone.papers.threads.scheme import NEGATIVITY, TAGS
from undertone.papers.threads.study import columns_to_read
from undertone.papers.threads.user_posts import assign_splits, read_user_posts, with_study_columns
from undertone.questions.moves.plan import Plan
from undertone.resources import PRESETS
from undertone.workflow.settings import read_base

APPLYING = NamedColumns(extra=["sentiment", "source_id", *TAGS])
TRAINING = NamedColumns(extra=["split", *APPLYING.extra])
GREETING = ["Hello, is anybody there?", "Good morning, how can I help you today?"]
PARCEL = ["My parcel has not come, and it is a week late.", "I am sorry. I will look for it now."]
REFUND = ["I would like my money back for the broken lamp.", "Of course. It is on its way to you."]
MORE = ["Please do, as I need it for my daughter's birthday, which is on the day after tomorrow."]


@pytest.fixture
def file():
    return OwnFile("threads", ROOT / "examples" / "threads.csv", {}, {})


@pytest.fixture
def table(tmp_path):
    def write(content, labels=None):
        (path := tmp_path / "mine.csv").write_text(content)
        return OwnFile("threads", path, {}, labels or {})

    return write


def labelled_posts(file):
    return with_study_columns(read_posts(file, TRAINING)).posts


def saved(folder, digests):
    save_model(new_model("c3t"), "c3t", path := folder / "weights.safetensors", "e", digests)
    return path


def chats(**turns):
    rows = [(name, n, text) for name, texts in turns.items() for n, text in enumerate(texts)]
    return read_posts(pd.DataFrame(rows, columns=["conversation_id", "turn", "text"]))[0]


@pytest.mark.parametrize(
    ("name", "turns", "is_seen"),
    [
        ("z", GREETING + PARCEL, True),
        ("a", GREETING + PARCEL + MORE, True),
        ("a", GREETING + PARCEL[:1], True),
        ("z", ["Hi", "Bye"], True),
        ("a", GREETING + MORE, False),
        ("c", ["Hi", *MORE], False),
    ],
)
def test_a_thread_is_known_by_its_own_exchanges(name, turns, is_seen, file, tmp_path):
    trained = chats(a=GREETING + PARCEL, b=GREETING + REFUND, c=["Hi", "Bye"])
    weights = saved(tmp_path, thread_digests(trained))
    assert set(seen_by(weights, chats(**{name: turns}), file)) == {is_seen}
    assert b"parcel" not in weights.read_bytes()


def test_only_the_first_runs_test_threads_are_tested_again(file, rng, tmp_path):
    first = read_user_posts(file, TRAINING, 8, rng).threads.posts
    weights = saved(tmp_path, thread_digests(first[first.split != "test"]))
    again = read_user_posts(file, APPLYING, 8, rng, weights).threads.posts
    assert again.split.tolist() == first.split.where(first.split == "test", "seen").tolist()
    assert "scores or effects: 19 of 24." in "".join(file.notes)


def test_weights_without_a_record_are_said_to_be_unchecked(file, rng):
    (released,) = (ROOT / "tests" / "released").rglob("*c3t.safetensors")
    threads = read_user_posts(file, APPLYING, 8, rng, released)
    assert set(threads.splits.split) == {"test"}
    assert "cannot check for them" in "".join(file.notes)


def test_trees_are_traced_in_any_order_and_the_lost_are_counted(table):
    content = "id,parent,text,source_id\nc,t1_b,z,a\nb,a,y,\na,NULL,x,\nd,gone,w,\ne,d,v,\nf,f,u,"
    threads, _, _, dropped = read_user_posts(table(content), APPLYING, 8, None)
    posts = threads.posts
    assert posts[["post_id", "thread_id", "depth"]].to_numpy().tolist() == [
        ["a", "a", 0],
        ["b", "a", 1],
        ["c", "a", 2],
        ["f", "f", 0],
    ]
    assert (dropped.n[0], posts.source_hops[2], posts.time.count()) == (2, 2, 0)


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
        labelled_posts(table(f"id,parent,text,source_id\n{rows}"))


def test_whole_threads_are_held_out_and_too_few_are_refused(file, rng):
    posts = labelled_posts(file)
    splits = assign_splits(posts, file, rng).groupby(posts.thread_id)
    assert set(splits.nunique()) == {1}
    assert splits.first().value_counts()[["validation", "test"]].tolist() == [5, 5]
    with pytest.raises(InputError, match=r"own.threads_model"):
        assign_splits(posts.head(30), file, rng)


def test_the_labeller_reads_the_teaching_posts_with_their_ancestors_and_no_others(table):
    own = labelled_posts(table("id,parent,text\nx,,x\ny,x,y"))
    pheme = labelled_posts(table("id,parent,text\na,,a\nb,a,b\nc,b,c\nd,a,d"))
    read = with_pheme_examples(own, pheme.assign(split="train"), pd.Series(["c"]))
    assert list(read.post_id) == ["x", "y", "a", "b", "c"]


def test_given_labels_replace_the_labellers_and_move_the_shift(table, rng):
    posts = labelled_posts(table("id,parent,text,sentiment,denial\na,,x,,\nb,a,y,NEG,1"))
    readings = posts[["post_id"]].assign(sentiment="neutral", source_hops=[None, 1], status="ok")
    tags = pd.DataFrame(
        {"text_id": ["a", "b"], "task": "denial", "probability": 0.3, "threshold": 0.5}
    ).assign(status="ok")
    labels = label_posts(posts, readings.astype({"source_hops": "Int64"}), tags, 0.2, rng, posts)
    assert (list(labels.sentiment), labels["shift"][1]) == (["neutral", "negative"], "down")
    assert list(labels.denial) == [False, True]


def test_one_mapping_serves_the_sentiment_and_the_tags(table):
    labels = {"0": "negative", "1": "positive", "toxic": "True", "ok": "no"}
    content = "id,parent,text,sentiment,toxicity,denial\na,,x,0,toxic,0\nb,a,y,1,OK,1"
    posts = labelled_posts(table(content, labels=labels))
    assert posts[["sentiment", "toxicity", "denial"]].to_numpy().tolist() == [
        ["negative", True, False],
        ["positive", False, True],
    ]


def test_too_few_given_labels_do_not_hide_the_labellers_control():
    rows = [("sentiment", USER_ORIGIN, None, "not run"), ("sentiment", "TweetEval", 0.8, "passed")]
    quality = pd.DataFrame(rows, columns=["task", "against", "value", "result"])
    assert label_note(quality, "sentiment_f1") == "your labels; any others passed (AUC 0.80)"
    assert label_note(quality[1:], "sentiment_f1") == "labels passed (AUC 0.80)"


def test_a_thread_of_comments_takes_their_split(table):
    header = "id,parent,text,split\n"
    assert set(labelled_posts(table(header + "a,t3_x,y,test\nb,t1_a,z,")).split) == {"test"}
    with pytest.raises(InputError, match="row 3, column 'split': the cell is empty"):
        labelled_posts(table(header + "a,t3_x,y,test\nb,t3_w,z,"))
    with pytest.raises(InputError, match="row 3, column 'split': 'train' is not its root's"):
        labelled_posts(table(header + "a,,y,test\nb,a,z,train"))


def test_only_the_studys_columns_that_a_run_uses_are_read(table):
    def read(**asked):
        own = OwnSettings.model_validate(read_base(PRESETS)["own"] | {"threads": file.path} | asked)
        return with_study_columns(
            read_posts(file, columns_to_read(own, Plan.of(own, 1, TAGS, NEGATIVITY)))
        )

    file = table("id,parent,text,sorry,score,mood\na,,x,1,3,0.31\nb,a,y,0,4,0.5")
    file.columns["sentiment"] = "mood"
    assert len(read(moves="sorry", outcome="score").posts) == 2
    with pytest.raises(InputError, match="column 'mood'"):
        read(moves="sorry")
