import numpy as np
import pandas as pd
import pytest
from support import SAMPLE

from undertone.errors import InputError
from undertone.papers.empathy.corpora import read_epitome
from undertone.papers.empathy.design import DECOYS, FACETS, OTHER_FACET
from undertone.papers.empathy.held_out import split_by_seeker
from undertone.papers.empathy.materials import draw_items, usable_situations
from undertone.papers.empathy.pairs import decoy_pairs, matched_pairs, written_pairs
from undertone.papers.sources import SOURCES

EPITOME = read_epitome(*(source.locate(SAMPLE) for source in SOURCES["epitome"]))


def test_items_are_balanced_between_the_extreme_levels_with_each_seeker_once(rng):
    items = draw_items(EPITOME, 50, rng)
    assert items.groupby(["facet", "high"]).size().tolist() == [50] * 4
    assert not items.duplicated(["facet", "seeker_id"]).any()
    level = items.emotional_reactions.where(items.facet == "resonance", items.interpretations)
    assert (level == 2 * items.high).all()


def test_the_rarer_level_gives_what_it_has_and_too_few_of_both_names_the_setting(rng):
    scarce = EPITOME.drop(EPITOME.index[EPITOME.emotional_reactions == 2][20:])
    items = draw_items(scarce, 30, rng).query("facet == 'resonance'")
    highs = scarce.seeker_id[scarce.emotional_reactions == 2].nunique()
    assert items.groupby("high").size().tolist() == [30, highs]
    with pytest.raises(InputError, match=r"empathy\.items_per_level"):
        draw_items(EPITOME, 100, rng)


def test_repeats_junk_and_short_situations_are_dropped():
    situations = pd.Series(
        ["I lost my job.", "i lost my JOB", "Very sad", "12 34 56 7x", "We had a row"]
    )
    assert usable_situations(situations, min_words=4).tolist() == [True, False, False, False, True]


def test_no_seeker_or_post_is_in_two_splits_and_each_has_its_share(rng):
    reposted = EPITOME[:40].assign(seeker_id="again-" + EPITOME.seeker_id[:40])
    splits = split_by_seeker(pd.concat([EPITOME, reposted], ignore_index=True), rng)
    for unit in ("seeker_id", "seeker_post"):
        assert splits.groupby(unit).split.nunique().max() == 1
    shares = splits.drop_duplicates("seeker_post").split.value_counts(normalize=True)
    assert shares[["train", "validation", "test"]].tolist() == pytest.approx(
        [0.7, 0.1, 0.2], abs=0.02
    )


def test_matched_pairs_differ_in_their_facet_alone(rng):
    pairs = matched_pairs(EPITOME, 12, rng)
    rows = pairs.join(EPITOME.drop_duplicates("response").set_index("response"), on="reply")
    for facet, column in FACETS.items():
        high, low = (
            rows[(rows.facet == facet) & (rows.high == s)].set_index("pair") for s in (1, 0)
        )
        assert (len(high), set(high[column]), set(low[column])) == (12, {2}, {0})
        other = FACETS[OTHER_FACET[facet]]
        assert high[other].equals(low[other])
        ratio = high.reply.str.split().str.len() / low.reply.str.split().str.len()
        assert ratio.between(1 / 1.2, 1.2).all()
        assert pd.concat([high, low]).seeker_id.is_unique


def test_the_written_pairs_are_sixteen_and_length_does_not_tell_them_apart():
    pairs = written_pairs()
    words = pairs.assign(words=pairs.reply.str.split().str.len())
    table = words.pivot(index=["facet", "pair"], columns="high", values="words")
    for _, gaps in (table[True] - table[False]).groupby("facet"):
        assert (len(gaps), gaps.abs().max() <= 3) == (16, True)
        assert 0.35 < ((np.sign(gaps) + 1) / 2).mean() < 0.65


def test_each_decoy_stands_against_the_best_written_reply_and_a_salad_has_its_words(rng):
    table = decoy_pairs(rng).pivot(
        index=["control", "facet", "pair"], columns="high", values="reply"
    )
    assert table.groupby(["control", "facet"])[False].nunique().to_dict() == {
        (name, facet): 16 for name in DECOYS for facet in FACETS
    }
    assert set(table[True]) == set(written_pairs().query("high").reply)
    for salad, real in table.loc["word_salad"].to_numpy():
        assert salad != real
        assert sorted(salad.split()) == sorted(real.split())
