import re

import pandas as pd

from undertone.papers.empathy.augmentation import augmented, in_second_person
from undertone.papers.empathy.pairs import decoy_pairs, written_pairs
from undertone.resources import load_prompts

TRAINING = pd.DataFrame(
    {
        "level": [0, 2] * 50,
        "message": [f"post {n}" for n in range(100)],
        "reply": [f"I know that my answer is number {n}" for n in range(100)],
    }
)
WRITTEN = [
    text
    for texts in load_prompts("papers/empathy/prompts/hard_negatives.yaml").values()
    for text in texts
]


def test_the_training_pairs_stay_and_each_kind_of_negative_is_added_at_level_0(rng):
    pairs = augmented("resonance", TRAINING, rng)
    pd.testing.assert_frame_equal(pairs[:100], TRAINING)
    added = pairs[100:]
    assert (len(added), set(added.level), added.reply.isin(WRITTEN).sum()) == (18, {0}, 12)
    for salad in added[:6].itertuples():
        real = TRAINING.set_index("message").loc[salad.message]
        assert (real.level, sorted(real.reply.split())) == (2, sorted(salad.reply.split()))
        assert real.reply != salad.reply


def test_for_recognition_the_person_says_nothing_of_the_level(rng):
    pairs = augmented("recognition", TRAINING, rng)[:100]
    assert pairs.level.equals(TRAINING.level)
    assert pairs.reply.str.startswith("you").groupby(pairs.level).mean().between(0.3, 0.7).all()
    said = in_second_person("I\N{RIGHT SINGLE QUOTATION MARK}m in my prime, as I was. Imagine me.")
    assert said == "you are in your prime, as you were. Imagine you."


def test_no_hard_negative_shares_five_words_in_a_row_with_a_control(rng):
    def runs(texts):
        words = [re.findall(r"[a-z']+", text.lower()) for text in texts]
        return {tuple(own[n : n + 5]) for own in words for n in range(len(own) - 4)}

    neutral = load_prompts("papers/empathy/prompts/neutral.yaml")
    assert not runs(WRITTEN) & runs([*written_pairs().reply, *decoy_pairs(rng).reply, *neutral])
