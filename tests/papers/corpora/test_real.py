"""The published corpora, against counts that were made without these readers."""

from functools import cache
from pkgutil import resolve_name

import pytest
from support import PRESETS

from undertone.inputs.posts.trees import NO_POST, parent_rows
from undertone.papers.empathy.materials import draw_items
from undertone.papers.sources import SOURCES, reader_of
from undertone.papers.stance.items import collect_items
from undertone.papers.threads.labelling.layer import layer_labels, strata
from undertone.papers.threads.posts import build_trees
from undertone.papers.threads.splits import draw_splits
from undertone.workflow.settings import load_settings

THREADS = load_settings(PRESETS, {"preset": "laptop"}).threads


@pytest.fixture(scope="module")
def corpus(real_data):
    @cache
    def read(name):
        reader = resolve_name(reader_of(name))
        rows = reader.read([source.locate(real_data) for source in SOURCES[name]], verify=True)
        assert reader.table.to_arrow(rows).num_rows == len(rows)
        return rows

    return read


def counts(column):
    return column.value_counts().to_dict()


def test_epitome(corpus, rng):
    pairs = corpus("epitome")
    assert len(pairs) == 3084
    assert len(pairs.drop_duplicates(["seeker_id", "response_id"])) == 3023
    assert pairs.seeker_id.nunique() == 2979
    assert counts(pairs.emotional_reactions) == {0: 2037, 1: 895, 2: 152}
    assert counts(pairs.interpretations) == {0: 1626, 1: 114, 2: 1344}
    assert len(draw_items(pairs, 100, rng)) == 400


def test_esconv(corpus):
    assert len(corpus("esconv")) == 196


def test_semeval(corpus):
    tweets = corpus("semeval2016")
    test = tweets[tweets.split == "test"]
    assert counts(tweets.split) == {"train": 2914, "test": 1956}
    assert counts(test.task) == {"A": 1249, "B": 707}
    assert counts(test.label[test.task == "A"]) == {"against": 715, "favor": 304, "none": 230}
    assert not tweets.text.str.contains("#SemST").any()


def test_vast(corpus):
    vast = corpus("vast")
    assert counts(vast.label) == {"against": 1018, "favor": 944, "none": 1044}
    assert (vast.synthetic.sum(), vast.implicit.isna().sum(), (~vast.seen).sum()) == (
        999,
        999,
        1460,
    )
    items = collect_items(corpus("semeval2016"), vast)
    assert len(items) == 4255
    assert items.post_id[items.corpus == "vast"].nunique() == 786


def test_pheme(corpus):
    posts = corpus("pheme")
    roots, replies = (
        posts[flags]
        for flags in (posts.post_id == posts.thread_id, posts.post_id != posts.thread_id)
    )
    assert (len(roots), len(posts), posts.post_id.nunique()) == (5802, 102_440, 102_440)
    assert counts(roots.event[roots.rumour]) == {
        "charliehebdo": 458,
        "ferguson": 284,
        "germanwings-crash": 238,
        "ottawashooting": 470,
        "sydneysiege": 522,
    }
    assert replies.parent_id.isna().sum() == 245
    assert (posts.parent_id.notna() & (parent_rows(posts) == NO_POST)).sum() == 1460
    assert (~roots.thread_id.isin(replies.thread_id)).sum() == 355
    assert build_trees(posts, THREADS.events).depth.max() == 47
    assert not posts.text.str.contains("&gt;").any()


def test_pheme_rumour_trees(corpus, rng):
    rumours = corpus("pheme").query("rumour")
    posts = build_trees(rumours, THREADS.events)
    assert counts(posts.depth.clip(upper=3)) == {0: 1972, 1: 17_328, 2: 3441, 3: 7278}
    assert len(rumours) - len(posts) == 1211
    splits = draw_splits(posts, THREADS.splits, rng).query("setting == 'event_out'")
    assert counts(splits.split) == {"train": 980, "validation": 470, "test": 522}


def test_the_layers_weights_give_back_each_stratum_of_each_split(corpus):
    posts = build_trees(corpus("pheme").query("rumour"), THREADS.events)
    replies = posts.assign(stratum=strata(posts)).dropna(subset="stratum")
    drawn = replies.merge(layer_labels().dropna(subset="weight"), on=["post_id", "stratum"])
    assert counts(drawn.split) == {"train": 2599, "validation": 500, "test": 2901}
    cells = ["split", "stratum"]
    expected = replies.groupby(cells).size().to_dict()
    assert drawn.groupby(cells).weight.sum().round().to_dict() == expected
    assert (drawn.source_hops <= drawn.depth).all()


def test_pheme_scheme(corpus):
    scheme = corpus("pheme_scheme").merge(corpus("pheme").query("rumour"), on="post_id")
    assert len(scheme) == 4356
    # These are counts of the whole file, which has three more events.
    whole = corpus("pheme_scheme")
    responses, evidence = counts(whole.response_type), counts(whole.evidentiality)
    assert (responses["disagreed"], responses["appeal-for-more-information"]) == (334, 361)
    assert [evidence[k] for k in ("url-given", "picture-attached", "source-quoted")] == [
        471,
        122,
        259,
    ]


def test_tweeteval(corpus):
    assert corpus("tweeteval").groupby(["task", "split"]).size().to_dict() == {
        ("irony", "test"): 784,
        ("irony", "train"): 2862,
        ("offensive", "test"): 860,
        ("offensive", "train"): 11_916,
        ("sentiment", "test"): 12_284,
        ("sentiment", "val"): 2000,
    }
