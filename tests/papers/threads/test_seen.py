"""The threads that a saved model has learnt from are told from new ones."""

import pandas as pd
import pytest
from support import ROOT
from support.forests import new_model

from undertone.inputs.posts.reader import describe_file, prepare_threads, read_posts
from undertone.inputs.settings import OwnFile
from undertone.papers.threads.networks.weights import save_model
from undertone.papers.threads.seen import seen_by, thread_digests

GREETING = ["Hello, is anybody there?", "Good morning, how can I help you today?"]
PARCEL = ["My parcel has not come, and it is a week late.", "I am sorry. I will look for it now."]
REFUND = ["I would like my money back for the broken lamp.", "Of course. It is on its way to you."]
MORE = ["Please do, as I need it for my daughter's birthday, which is on the day after tomorrow."]


@pytest.fixture
def file():
    return OwnFile("threads", ROOT / "examples" / "threads.csv", {}, {})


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
    first = prepare_threads(file, 8, rng, for_training=True).posts
    weights = saved(tmp_path, thread_digests(first[first.split != "test"]))
    again = prepare_threads(file, 8, rng, for_training=False, saved=weights).posts
    assert again.split.tolist() == first.split.where(first.split == "test", "seen").tolist()
    notes = describe_file(file, 8, for_training=False, saved=weights)
    assert "scores or effects: 19 of 24." in "".join(notes)


def test_weights_without_a_record_are_said_to_be_unchecked(file, rng):
    (released,) = (ROOT / "tests" / "released").rglob("*c3t.safetensors")
    threads = prepare_threads(file, 8, rng, for_training=False, saved=released)
    assert set(threads.splits.split) == {"test"}
    assert "cannot check for them" in "".join(file.notes)
