"""Every reader on the bundled sample, whole and spoilt."""

import json
import re
import runpy
import shutil
from pkgutil import resolve_name

import pandas as pd
import pytest
from support import SAMPLE

from undertone.errors import InputError
from undertone.papers.corpus_files import members
from undertone.papers.sources import SOURCES, reader_of
from undertone.resources import PACKAGE


def read(name, data=SAMPLE, verify=False):
    corpus = resolve_name(reader_of(name))
    return corpus.read([source.locate(data) for source in SOURCES[name]], verify)


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "data")


def unpack(name, data):
    archive = data / SOURCES[name][0].path
    shutil.unpack_archive(archive, archive.parent)
    archive.unlink()
    return archive.parent


def test_the_samples_archives_are_what_its_source_packs_to(tmp_path):
    runpy.run_path(SAMPLE / "pack.py")["main"](tmp_path, tmp_path / "layer.csv")
    layer = PACKAGE / "papers/threads/layer_labels/sample.csv"
    assert (tmp_path / "layer.csv").read_text() == layer.read_text()
    for name in ("pheme", "pheme_scheme", "semeval2016"):
        packed, shipped = (folder / SOURCES[name][0].path for folder in (tmp_path, SAMPLE))
        assert dict(members(packed, bool)) == dict(members(shipped, bool))


def test_semeval_keeps_latin_1_and_the_label_none():
    tweets = read("semeval2016")
    assert tweets.text.str.contains("é").sum() == 2
    assert not tweets.text.str.contains("SemST").any()
    test = tweets.query("split == 'test' and task == 'A'")
    assert test.label.value_counts().to_dict() == {"against": 55, "favor": 45, "none": 22}


def test_a_synthetic_vast_row_has_its_own_target_and_no_implicit_flag():
    items, raw = read("vast"), pd.read_csv(SAMPLE / "vast" / "vast_test.csv")
    assert (items.target != raw.new_topic)[items.synthetic].all()
    assert items.implicit.isna().tolist() == (raw.type_idx == 4).tolist()


def test_pheme_has_each_post_once_with_exact_ids_and_plain_text():
    posts = read("pheme")
    assert (len(posts), posts.post_id.nunique(), posts.parent_id.isna().sum()) == (2840, 2840, 242)
    assert posts.post_id.str.fullmatch(r"\d{19}").all()
    assert posts.text.str.contains(" & ").any()
    assert not posts.text.str.contains("&amp;").any()


@pytest.mark.parametrize("name", ["pheme", "pheme_scheme", "semeval2016"])
def test_an_unpacked_archive_reads_the_same(name, data):
    folder = unpack(name, data)
    for old, new in {"source-tweet": "source-tweets", "reactions": "replies"}.items():
        for path in list(folder.rglob(old)):
            (path.rename(path.with_name(new)) / "._1.json").write_bytes(b"\0\5")
    pd.testing.assert_frame_equal(read(name, data), read(name))


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("fault", ["missing", "empty", "cut", "web page", "binary"])
def test_a_spoilt_file_is_named_with_the_remedy(name, fault, data):
    path = data / SOURCES[name][0].path
    whole = path.read_bytes()
    path.unlink()
    spoilt = {
        "empty": b"",
        "cut": whole[: len(whole) // 2],
        "web page": b"<html>Not found</html>",
        "binary": bytes(range(128, 256)),
    }
    if fault in spoilt:
        path.write_bytes(spoilt[fault])
    with pytest.raises(
        InputError, match=re.escape(str(path)) + ".*delete it to have it downloaded"
    ):
        read(name, data)


def test_a_file_cut_between_rows_is_caught_by_its_counts():
    with pytest.raises(InputError, match=r"vast_test.csv: 22 rows .* 1,018.*verify_corpora=false"):
        read("vast", verify=True)


def test_epitome_files_in_different_orders_are_refused(data):
    path = data / SOURCES["epitome"][1].path
    header, first, second, *rest = path.read_text().splitlines()
    path.write_text("\n".join([header, second, first, *rest]))
    with pytest.raises(InputError, match=r"interpretations-reddit.csv, line 2: .* another pair"):
        read("epitome", data)


def test_a_conversation_without_its_situation_is_named(data):
    (data / SOURCES["esconv"][0].path).write_text(json.dumps([{"situation": "x"}, {"dialog": []}]))
    with pytest.raises(InputError, match="conversation 2"):
        read("esconv", data)


def test_a_tweet_without_its_author_is_named(data):
    tweet = next(unpack("pheme", data).rglob("reactions/*.json"))
    tweet.write_text(json.dumps({**json.loads(tweet.read_text()), "user": None}))
    with pytest.raises(InputError, match=tweet.name):
        read("pheme", data)


def test_files_as_a_spreadsheet_or_an_old_mac_saves_them_read_the_same(data):
    vast = data / SOURCES["vast"][0].path
    resaved = pd.read_csv(vast).astype({"new_id": float, "label": float})
    resaved.rename(columns=lambda name: name.replace("_", " ").title()).to_csv(vast, sep=";")
    for path in (data / "tweeteval").rglob("*.txt"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    for name in ("vast", "tweeteval"):
        pd.testing.assert_frame_equal(read(name, data), read(name))
