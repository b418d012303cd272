import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.forests import posts_from

from undertone.errors import InputError
from undertone.inputs.posts.trees import ancestor_rows, depths, parent_rows
from undertone.papers.threads.posts import build_trees
from undertone.papers.threads.settings import Events, SplitSettings
from undertone.papers.threads.splits import draw_splits


def table(*rows):
    return pd.DataFrame(rows, columns=["post_id", "thread_id", "parent_id"])


@settings(max_examples=12)
@given(st.data())
def test_depths_equal_walking_up_in_any_row_order(data):
    parents = [None] + [data.draw(st.none() | st.integers(0, n)) for n in range(20)]
    walked = []
    for parent in parents:
        walked.append(0 if parent is None else walked[parent] + 1)
    shuffled = posts_from(parents).iloc[data.draw(st.permutations(range(21)))]
    assert depths(shuffled).sort_index().tolist() == walked


def test_a_chain_5000_deep():
    assert posts_from([None, *range(5000)]).depth.tolist() == list(range(5001))


def test_posts_that_cannot_be_traced_have_no_depth():
    posts = table(
        ("a", "a", None),
        ("b", "a", "a"),
        ("orphan", "a", "deleted"),
        ("below", "a", "orphan"),
        ("unnamed", "a", None),
        ("z", "z", None),
        ("stray", "z", "b"),
    )
    assert depths(posts).dropna().to_dict() == {0: 0, 1: 1, 5: 0}


def test_a_cycle_names_its_posts():
    posts = table(("a", "a", None), ("b", "a", "c"), ("c", "a", "b"), ("below", "a", "c"))
    with pytest.raises(InputError, match=r"circle: b, c\."):
        depths(posts)


def test_ancestors_are_the_nearest_ones():
    ancestors = ancestor_rows(parent_rows(posts_from([None, 0, 1, 2])), window=2)
    assert ancestors.tolist() == [[-1, -1], [0, -1], [1, 0], [2, 1]]


def test_a_misspelt_event_is_named_beside_the_real_ones():
    events = Events(train=["event0"], validation=["event1"], test=["evnet2"])
    with pytest.raises(InputError, match=r"names evnet2.*It has: event0, event1"):
        build_trees(posts_from([None, None]), events)


def test_both_settings_share_their_threads_and_sizes(rng):
    posts = posts_from([None] * 60).assign(split=["train", "validation", "test", None] * 15)
    settings = SplitSettings(validation_threads=4, test_threads=None, in_domain=True)
    splits = draw_splits(posts, settings, rng).pivot(
        index="thread_id", columns="setting", values="split"
    )
    for setting in splits:
        assert splits[setting].value_counts().to_dict() == {
            "train": 15,
            "test": 15,
            "validation": 4,
        }
    assert (splits.event_out == posts.set_index("thread_id").split[splits.index]).all()
    assert (splits.event_out != splits.in_domain).any()
