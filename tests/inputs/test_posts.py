"""Posts are read alike from a file and from a data frame, whatever the order of their rows."""

import numpy as np
import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.reader import read_posts

QUESTION = NamedColumns(["sorry"], ["score"], needs_text=False)


def forum(threads=5):
    """Threads of four posts, each of which answers the one before it."""
    thread, turn = np.divmod(np.arange(4 * threads), 4)
    ids = pd.Series([f"p{n:02}" for n in range(len(turn))])
    return pd.DataFrame(
        {
            "id": ids,
            "parent": ids.shift().where(turn > 0),
            "text": "Post " + ids,
            "sorry": turn == 1,
            "score": 10 * thread + turn,
        }
    )


def chats(**order):
    return forum().drop(columns="parent").assign(chat_id=lambda rows: rows.score // 10, **order)


@pytest.fixture(params=["file", "frame"])
def read(request, own, caplog):
    """Return the posts beside their values, and all that the user was told."""

    def read(rows, columns=QUESTION):
        caplog.clear()
        file = own("posts.csv", rows.to_csv(index=False), "threads")
        posts, values, *_ = read_posts(file if request.param == "file" else rows, columns)
        return posts.join(values), " ".join([*file.notes[1:], *caplog.messages])

    return read


def test_the_order_of_the_rows_changes_nothing_and_a_clean_table_gets_no_note(read):
    posts, said = read(forum())
    assert (list(posts.score[:5]), list(posts.depth[:5]), said) == (
        [0, 1, 2, 3, 10],
        [0, 1, 2, 3, 0],
        "",
    )
    pd.testing.assert_frame_equal(read(forum().sample(frac=1, random_state=0))[0], posts)


def test_posts_that_lead_to_no_root_are_counted(read):
    posts, said = read(forum()[1:])
    assert len(posts) == 16
    assert "Posts dropped, as they cannot be traced to a root: 3 of 19." in said


@pytest.mark.parametrize(
    "order", [{"turn": np.arange(20) % 4 * 5}, {"created_at": 1_700_000_000 + np.arange(20)}]
)
def test_each_turn_of_a_conversation_answers_the_one_before_it(read, order):
    posts, said = read(chats(**order).sample(frac=1, random_state=0))
    assert posts.parent_id.equals(forum().parent.rename("parent_id"))
    assert "taken to answer the one before it" in said


@pytest.mark.parametrize("ids", [{}, {"id": np.arange(20) % 4 + 1}])
def test_turns_need_no_ids_of_their_own(read, ids):
    posts, _ = read(chats(turn=np.arange(20)).drop(columns="id").assign(**ids)[::-1])
    assert list(posts.parent_id[5:8]) == ["1#1", "1#2", "1#3"]
    assert list(posts.score) == list(forum().score)


def test_a_few_tied_turns_are_counted_and_ordered_whatever_the_rows_order(read):
    rows = forum(12).drop(columns="parent").assign(chat_id=1, turn=[0, *range(47)])
    posts, said = read(rows[::-1])
    assert list(posts.post_id) == list(rows.id)
    assert "ordered by their other cells: 2 of 48" in said


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({}, "none for turn or time"),
        ({"date": "2026-03-14"}, "also the time of another row of its conversation"),
        ({"turn": range(20), "ReplyToKey": "p00"}, "'ReplyToKey' may say which post"),
    ],
)
def test_turns_whose_order_or_parents_are_in_doubt_are_refused(read, more, cause):
    with pytest.raises(InputError, match=cause):
        read(chats(**more))


def test_a_subreddit_is_the_event_only_if_threads_lie_within_it(read):
    posts, said = read(forum().assign(subreddit=["bikes"] * 8 + ["trains", None] * 6))
    assert list(posts.event) == ["bikes"] * 8 + ["trains"] * 12
    assert "'subreddit' is read as the event" in said
    posts, said = read(forum().assign(subreddit=["bikes", "trains"] * 10))
    assert set(posts.event) == {"unnamed"}
    assert "varies within a thread" in said
    assert set(read(forum().assign(subreddit=range(20), event="fair"))[0].event) == {"fair"}


def test_spellings_of_one_event_are_merged_and_counted(read):
    posts, said = read(forum().assign(event=["Bikes", "bikes.", *["bikes"] * 10, *["C++"] * 8]))
    assert list(posts.event) == ["bikes"] * 12 + ["C++"] * 8
    assert "merged with another spelling of their name: 2 of 20" in said


@pytest.mark.parametrize("date", ["14/03/2026", pd.Timestamp("2026-03-14")])
def test_a_date_and_a_clock_in_two_columns_are_one_time(read, date):
    posts, _ = read(forum().assign(Date=date, Time="3:30 PM"))
    assert set(posts.time) == {pd.Timestamp("2026-03-14 15:30", tz="UTC")}


@pytest.mark.parametrize("header", ["by", "username", "Screen Name", "author.id"])
def test_an_author_is_found_and_an_unknown_one_is_nobody(read, header):
    posts, said = read(forum().assign(**{header: ["ann", "bo", "Anonymous", "#NAME?"] * 5}))
    assert list(posts.author_id[:4].fillna("")) == ["ann", "bo", "", ""]
    assert "deleted or unknown, and who count as different: 10 of 20" in said


PEOPLE = ["ann", "bo", "cy", "di"] * 5


@pytest.mark.parametrize(
    "headers",
    [
        "account.id account.acct account.display_name in_reply_to_account_id reblog.account.id",
        "comment_author comment_author_email",
        "authorDisplayName authorProfileImageUrl",
        "OwnerUserId OwnerDisplayName LastEditorUserId",
        "participant_id author_karma author_flair user_followers in_reply_to_user_id",
    ],
)
def test_a_header_that_plainly_names_the_author_is_read(read, headers):
    author, *others = headers.split()
    rows = forum().assign(**dict.fromkeys(others, PEOPLE[::-1]), **{author: PEOPLE})
    assert list(read(rows.assign(verified_user=rows.sorry))[0].author_id) == PEOPLE


@pytest.mark.parametrize("headers", ["MemberKey", "forum_user_hash", "Autor", "sender commenter"])
def test_a_header_that_may_name_the_author_is_asked_about(read, own, headers):
    *_, meant = headers = headers.split()
    rows = forum().assign(**dict.fromkeys(headers, PEOPLE[::-1]) | {meant: PEOPLE})
    with pytest.raises(InputError, match=f"'{meant}' may (each )?say who wrote"):
        read(rows)
    assert list(read(rows.rename(columns={meant: "author"}))[0].author_id) == PEOPLE
    file = own("a.csv", rows.to_csv(index=False), "threads", columns=f"{{author: {meant}}}")
    assert list(read_posts(file, QUESTION)[0].author_id) == PEOPLE


def test_what_is_not_adjusted_for_is_said_if_another_column_may_hold_it(read):
    rows = forum().rename(columns={"text": "Beitrag"}).assign(author=PEOPLE, wann="2026-03-14")
    assert "not adjusted for the time and text" in read(rows)[1]
    posts, said = read(rows.rename(columns={"Beitrag": "textOriginal", "wann": "CreationDate"}))
    assert (posts.time.count(), posts.text[0], said) == (20, "Post p00", "")


@pytest.mark.parametrize(
    ("authors", "known"),
    [
        (["ann", "\\N", "-", "0"] * 5, 5),
        ([0, 5012, 7340, 9001] * 5, 15),
        ([0] * 17 + [1, 2, 3], 3),
        ([0, 1, 2, 3] * 5, 20),
    ],
)
def test_0_is_an_author_only_among_people_who_are_numbered_from_it(read, authors, known):
    assert read(forum().assign(author=authors))[0].author_id.count() == known


def test_a_mark_for_no_parent_is_read_or_named(read):
    for mark in ("\\N", "-"):
        assert len(read(forum().fillna(mark))[0]) == 20
    with pytest.raises(InputError, match="No row has the id 'top'"):
        read(forum().fillna("top"))


@pytest.mark.parametrize("ids", [forum().id, pd.Series(np.arange(20) % 4 + 1)])
def test_parents_under_any_header_are_found_by_their_values(read, ids):
    turn = np.arange(20) % 4
    above = ids.shift(2).where(turn == 3, ids.shift()).where(turn > 0)
    with pytest.raises(InputError, match="'auf' may say which post"):
        read(chats(turn=turn, id=ids, auf=above))
    stars = np.random.default_rng(0).integers(1, 5, 20)
    first = ids.groupby(np.arange(20) // 4).transform("first")
    harmless = {"stars": stars, "first": first, "before": ids.shift().where(turn > 0)}
    assert list(read(chats(turn=turn, id=ids, **harmless))[0].depth) == list(turn)


@pytest.mark.parametrize("turn", [np.arange(20) % 4, np.arange(20) % 4 * 10, np.arange(20)])
def test_a_turn_after_a_gap_gets_no_parent(read, turn):
    rows = chats(turn=turn).drop([1, 6])
    posts, said = read(rows)
    assert list(posts.post_id[:4]) == ["p00", "p04", "p05", "p08"]
    assert "whose parent is missing: 2 of 18" in said
    assert len(read(rows.assign(turn=rows.groupby("chat_id").cumcount()))[0]) == 18


def test_conversations_that_share_one_count_have_no_gaps(read):
    turn = np.sort(np.random.default_rng(0).permutation(20).reshape(5, 4)).ravel()
    assert len(read(chats(turn=turn))[0]) == 20


def test_twitters_second_api_names_the_parent(read):
    rows = forum().rename(columns={"parent": "referenced_tweets.replied_to.id"})
    assert read(rows.assign(conversation_id=1, in_reply_to_user_id=2))[0].depth.max() == 3


def test_a_broken_text_is_empty_and_a_long_one_is_kept_unless_a_model_reads_it(read):
    rows = forum()
    rows.loc[[0, 1], "text"] = ["#NAME?", "x" * 20_001]
    posts, said = read(rows)
    assert list(posts.text.str.len()[:2]) == [0, 20_001]
    assert "read as empty, as each is a formula's error: 1 of 20" in said
    posts, said = read(rows, QUESTION._replace(needs_text=True))
    assert list(posts.text[:2]) == ["", ""]
    assert "is over 20,000 characters: 1 of 20" in said
    with pytest.raises(InputError, match=r"formula's error \(19 more rows"):
        read(rows.assign(text="#NAME?"))


def test_a_column_that_the_run_does_not_use_may_mean_anything(read):
    rows = forum().assign(sentiment=0.31, split="#REF!", source_id="web", toxicity=0.9)
    assert len(read(rows)[0]) == 20


def test_ids_may_be_in_a_frames_index():
    expected = read_posts(forum(), QUESTION)[0]
    pd.testing.assert_frame_equal(read_posts(forum().set_index("id"), QUESTION)[0], expected)
    unnamed = forum().set_index("id").rename_axis(None)
    with pytest.raises(InputError, match=r"posts.rename_axis\('post_id'\)"):
        read_posts(unnamed, QUESTION)
    assert read_posts(unnamed.rename_axis("post_id"), QUESTION)[0].equals(expected)
