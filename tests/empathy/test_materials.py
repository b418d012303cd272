import pandas as pd
import pytest
from support import SAMPLE

from undertone.corpora.epitome import read_epitome
from undertone.corpora.sources import SOURCES
from undertone.empathy.items import draw_items
from undertone.empathy.situations import usable_situations
from undertone.errors import InputError

EPITOME = read_epitome(*(source.locate(SAMPLE) for source in SOURCES["epitome"]))


def test_items_are_balanced_between_the_extreme_levels_with_each_seeker_once(rng):
    items = draw_items(EPITOME, 50, rng)
    assert items.groupby(["facet", "high"]).size().tolist() == [50] * 4
    assert not items.duplicated(["facet", "seeker_id"]).any()
    level = items.emotional_reactions.where(items.facet == "resonance", items.interpretations)
    assert (level == 2 * items.high).all()


def test_asking_for_more_items_than_there_are_names_the_setting(rng):
    with pytest.raises(InputError, match=r"empathy\.items_per_level"):
        draw_items(EPITOME, 100, rng)


def test_repeats_junk_and_short_situations_are_dropped():
    situations = pd.Series(
        ["I lost my job.", "i lost my JOB", "Very sad", "12 34 56 7x", "We had a row"]
    )
    assert usable_situations(situations, min_words=4).tolist() == [True, False, False, False, True]
