"""RumourEval, and the release of PHEME that has veracity."""

import json
import shutil

import pandas as pd
import pytest
from support import SAMPLE
from support.forests import SETTINGS

from undertone.errors import InputError
from undertone.papers.sources import SOURCES
from undertone.papers.threads.corpora import read_pheme, read_rumoureval, read_veracity
from undertone.papers.threads.posts import collect_posts, usable_posts

ARCHIVE = SOURCES["pheme"][0].locate(SAMPLE)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def test_the_veracity_release_gives_the_same_posts_and_each_threads_veracity(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path / "packed")
    release = tmp_path / "pheme" / "all-rnr-annotated-threads"
    for event in [path.parent for path in tmp_path.rglob("rumours")]:
        shutil.move(event, release / f"{event.name}-all-rnr-threads")
    notes = [
        {"misinformation": "1"},
        {"misinformation": 0, "true": "1"},
        {"misinformation": 0, "true": 0},
        {},
    ]
    threads = sorted(release.glob("*/rumours/*"))[:4]
    for thread, note in zip(threads, notes, strict=True):
        write(thread / "annotation.json", note)
        (thread / "._annotation.json").write_bytes(b"\0\5")
    pd.testing.assert_frame_equal(
        read_pheme(SOURCES["pheme"][0].locate(tmp_path)), read_pheme(ARCHIVE)
    )
    veracity = read_veracity(release)[[thread.name for thread in threads]]
    assert veracity.fillna("null").tolist() == ["false", "true", "unverified", "null"]


@pytest.fixture
def reddit(tmp_path):
    thread, made = tmp_path / "test-data" / "r0", {"created_utc": 1.5e9, "author": "ann"}
    post = {"id": "r0", "title": "Owls &amp; cats", "selftext": "[removed]", **made}
    write(
        thread / "source-tweet" / "r0.json",
        {"kind": "Listing", "data": {"children": [{"data": post}]}},
    )
    replies = {
        "r1": ("t1", {"parent_id": "t3_r0", "body": "[deleted]", **made, "author": "[deleted]"}),
        "r2": ("t1", {"parent_id": "t1_r1", "body": "No.", **made}),
        "r3": ("more", {"parent_id": "t1_r2"}),
        "r4": ("t1", {"parent_id": "t1_r3", "body": "Lost.", **made}),
    }
    for name, (kind, data) in replies.items():
        write(thread / "replies" / f"{name}.json", {"kind": kind, "data": {"id": name, **data}})
    key = {"subtaskaenglish": {"r2": "deny"}, "subtaskbenglish": {"r0": "false"}}
    return thread.parent, write(tmp_path / "key.json", key)


def test_reddits_stubs_and_what_hangs_on_them_are_dropped(reddit):
    annotations = pd.DataFrame(columns=["post_id", "response_type"])
    collected = collect_posts(read_pheme(ARCHIVE), annotations, None, read_rumoureval(*reddit))
    posts = usable_posts(collected, SETTINGS.events).query("split == 'cross_platform'")
    assert posts[["text", "depth", "started_thread", "veracity"]].to_numpy().tolist() == [
        ["Owls & cats", 0, True, "false"],
        ["", 1, False, "false"],
        ["No.", 2, True, "false"],
    ]
    assert (posts.stance.dropna().tolist(), posts.followers.count()) == (["deny"], 0)


def test_a_broken_comment_or_key_is_named(reddit):
    folder, key = reddit
    with pytest.raises(InputError, match=r"key\.json: it has no"):
        read_rumoureval(folder, write(key, {}))
    write(folder / "r0" / "replies" / "r2.json", {"kind": "t1", "data": {"id": "r2"}})
    with pytest.raises(InputError, match=r"r2\.json"):
        read_rumoureval(folder, None)
