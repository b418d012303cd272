"""Varies the classifier's training pairs, so that a surface cue no longer gives a level away.

In EPITOME a reply that says sorry is nearly always warm, one that interprets nearly always says
"I", and every reply is grammatical and on the subject. A steered model's replies are not like that.
"""

import re

import numpy as np
import pandas as pd

from undertone.resources import load_prompts

NEGATIVE_SHARE = 0.06  # of the pairs, for each kind of hard negative
SECOND_PERSON = {
    **dict.fromkeys(["i am", "i'm", "im"], "you are"),
    **dict.fromkeys(["i've", "ive"], "you have"),
    **dict.fromkeys(["i", "me"], "you"),
    "i was": "you were",
    "my": "your",
    "myself": "yourself",
}
FIRST_PERSON = re.compile(
    rf"\b(?:{'|'.join(sorted(SECOND_PERSON, key=len, reverse=True))})\b", re.IGNORECASE
)


def augmented(facet: str, training: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Draw one epoch's pairs: the training pairs, and hard negatives at level 0.

    The negatives are empathic replies with their words shuffled, and model-written apologies and
    remarks that are off the subject. For Recognition, half of all replies are put in the second
    person: EPITOME's guidelines count telling one's own like experience as an interpretation, and
    naming the seeker's too, but its replies seldom do the latter.
    """
    size, empathic = round(NEGATIVE_SHARE * len(training)), training[training.level > 0]
    drawn = empathic.sample(size if len(empathic) else 0, replace=True, random_state=rng)
    salads = [" ".join(rng.permutation(reply.split())) for reply in drawn.reply]
    written = load_prompts("papers/empathy/prompts/hard_negatives.yaml").values()
    replies = [salads, *(rng.choice(texts, len(drawn)) for texts in written)]
    negatives = [drawn.assign(reply=texts, level=0) for texts in replies]
    pairs = pd.concat([training, *negatives], ignore_index=True)
    turned = (rng.random(len(pairs)) < 0.5) & (facet == "recognition")
    return pairs.assign(reply=pairs.reply.mask(turned, pairs.reply.map(in_second_person)))


def in_second_person(text: str) -> str:
    """Say of "you" what a text says of "I"."""
    plain = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return FIRST_PERSON.sub(lambda found: SECOND_PERSON[found[0].lower()], plain)
