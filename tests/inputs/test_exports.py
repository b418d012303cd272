"""Threads as Pushshift, ConvoKit and RedditExtractoR export them."""

import json

import pytest

from undertone.errors import InputError
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.posts.trees import POSTS


@pytest.fixture
def posts(own):
    def read(*rows, **settings):
        name = "mine.csv" if isinstance(rows[0], str) else "mine.jsonl"
        content = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
        return read_posts(own(name, content, "threads", **settings)).posts

    return read


def tree(posts):
    return posts[["post_id", "thread_id", "depth"]].to_numpy().tolist()


def test_comments_alone_hang_under_roots_without_text(own):
    parents = [("c1", "t3_a"), ("c2", "t1_c1"), ("c2", "t1_c1"), ("c3", "t3_c1"), ("c4", "t1_gone")]
    rows = [
        {"id": id, "parent_id": parent, "body": "Yes.", "subreddit": "buses", "created_utc": 2e9}
        for id, parent in parents
    ]
    content = "\n".join(map(json.dumps, rows))
    file = own("RC.ndjson", content, "threads", columns="{event: subreddit}")
    posts = read_posts(file).posts
    assert tree(posts) == [
        *(["t3_a", "t3_a", 0], ["c1", "t3_a", 1], ["c2", "t3_a", 2]),
        *(["t3_c1", "t3_c1", 0], ["c3", "t3_c1", 1]),
    ]
    assert POSTS.to_arrow(posts)["text"].to_pylist() == ["", "Yes.", "Yes.", "", "Yes."]
    assert set(posts.event) == {"buses"}
    assert "Posts dropped, as they cannot be traced to a root: 1 of 4" in "".join(file.notes)
    assert "Rows dropped, as they repeat another: 1 of 5" in "".join(file.notes)


def test_submissions_beside_their_comments_give_the_roots_their_text(posts):
    read = posts(
        {"id": "a", "title": "Buses", "selftext": "Any news?"},
        {"id": "b", "title": "Trams", "selftext": "[removed]"},
        {"id": "c", "parent_id": "t3_a", "body": "None."},
        {"id": "d", "parent_id": "t3_elsewhere", "body": "Lost."},
    )
    assert list(read.text) == ["Buses\n\nAny news?", "None.", "Trams"]


@pytest.mark.parametrize("ids", [("t3_a", "a"), ("a", "t3_a"), ('"1,000"', "1000")])
def test_a_parent_is_found_though_its_id_is_written_otherwise(posts, ids):
    assert list(posts("id,parent,text", f"{ids[0]},,x", f"b,{ids[1]},y").depth) == [0, 1]


def test_a_deleted_post_has_no_text_and_no_author(posts):
    rows = ["a,,[deleted],Open?", "b,t3_a,[deleted],Shut.", "c,t1_b,ann,[removed]"]
    read = posts("id,parent_id,author,body", *rows)
    assert (list(read.text), read.author_id.count()) == (["Open?", "Shut.", ""], 1)
    assert not read.started_thread.any()


@pytest.mark.parametrize("author", [{"speaker": "ann"}, {"user": {"id": "ann", "name": "Ann"}}])
def test_convokits_speaker_and_twitters_user_are_authors(posts, author):
    rows = [
        {"id": id, "reply-to": parent, "text": "x", "meta": {"score": 1}, "timestamp": -1, **author}
        for id, parent in [("a", None), ("b", "a")]
    ]
    read = posts(*rows, columns="{event: meta.score, time: null}")
    assert read[["author_id", "event", "depth"]].iloc[1].tolist() == ["ann", "1", 1]


def test_redditextractors_ids_are_paths_within_a_url(posts):
    header = "url,comment,comment_id,thread_title"
    read = posts(header, "u,a,1,Buses", "u,b,1_1,Buses", "u,c,1_1_10,Buses", "v,d,1,Trams")
    assert tree(read) == [
        *(["u", "u", 0], ["u#1", "u", 1], ["u#1_1", "u", 2], ["u#1_1_10", "u", 3]),
        *(["v", "v", 0], ["v#1", "v", 1]),
    ]
    assert list(read.text[read.depth == 0]) == ["Buses", "Trams"]
    with pytest.raises(InputError, match="no column for parent_id"):
        posts(header, "u,a,k3x,Buses")


def test_a_deleted_reply_does_not_take_its_submissions_text(posts):
    rows = ["id,parent_id,title,selftext,body", "a,,T,S,", "b,a,T,S,[deleted]", "c,a,T,S,Hm."]
    assert list(posts(*rows).text) == ["T\n\nS", "", "Hm."]
