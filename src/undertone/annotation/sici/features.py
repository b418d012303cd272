"""Features that are read off an item's words and punctuation, without a model."""

import re

import numpy as np
import pandas as pd

WORD = re.compile(r"\w+(?:['\N{RIGHT SINGLE QUOTATION MARK}]\w+)*")
NEGATION = re.compile(
    r"no|not|never|none|nor|neither|nobody|nothing|nowhere|cannot|without|\w+n\Wt"
    r"|(?:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)nt"
)
TAG = re.compile(r"[@#]\w+")
TWEET_WORDS = 25  # a longer text counts as this long, so that no weight is applied far from a tweet
# Whether the text has each.
MARKS = {
    "opens_with_mention": r"^\W*@",
    "opens_mid_thought": r"(?i)^(\W*@\w+)*\W*(it|that|th[eo]se|this|s?he|they|and|but|so|or|also"
    r"|because|yes|yeah|yup|no|nah|ok|okay|exactly|both|what|why)\b",
    "ends_mid_sentence": r"(?i)\b(the|a|an|and|or|of|for|to|in|on|at|is|its|like|about|re)\W?$",
    "question": r"\?",
    "exclamation": r"!",
    "quotation": r"[\"\N{LEFT DOUBLE QUOTATION MARK}]",
    "ellipsis": r"\.\.",
    "number": r"\b\d",
    "jest": r"(?i)\b(lol|lmao|ha(ha)*|gee|oh|wow|yay|hey|dear|dude|funny|ironic|amusing)\b",
    "supposition": r"(?i)\b(if|would|could|maybe|guess|must)\b",
}
# How often the text has each, for each of its words.
RATES = {
    "mentions": r"@\w+",
    "hashtags": r"#\w+",
    "names": r"(?<=[\w,] )[A-Z][a-z]+",
    "names_in_hashtags": r"#\w*[a-z][A-Z\d]\w*",
    "acronyms": r"(?<![@\w])[A-Z]{2,6}\b",
    "long_words": r"(?<![@#\w])\w{9,}",
    "first_person": r"(?i)\b(i|me|my|we|us|our)\b",
    "second_person": r"(?i)\b(you|your|u|ur)\b",
    "third_person": r"(?i)\b(he|she|him|her|his|they|them|their)\b",
    "pointing": r"(?i)\b(it|this|that|these|those)\b",
}


def surface_features(text: str) -> tuple[float, float, float]:
    """Measure a text's log word count, its type-token ratio and its share of negations."""
    words = WORD.findall(text.casefold())
    count = max(len(words), 1)  # a text without words has none that is distinct, or a negation
    negations = sum(bool(NEGATION.fullmatch(word)) for word in words)
    return float(np.log1p(len(words))), len(set(words)) / count, negations / count


def target_overlap(text: str, target: str) -> float:
    """Measure the share of the target's distinct words that are in the text."""
    in_text, in_target = (set(WORD.findall(words.casefold())) for words in (text, target))
    return len(in_text & in_target) / max(len(in_target), 1)


def text_cues(items: pd.DataFrame) -> pd.DataFrame:
    """Read the light rater's cues off the items, each from 0 to 1, under the same index."""
    return pd.DataFrame(map(_cues, items.text, items.target), items.index)


def _cues(text: str, target: str) -> dict[str, float]:
    words, plain = max(len(WORD.findall(text)), 1), len(WORD.findall(TAG.sub("", text)))
    return {
        "length": min(plain / TWEET_WORDS, 1),
        "target_overlap": target_overlap(text, target),
        **{name: float(bool(re.search(pattern, text))) for name, pattern in MARKS.items()},
        **{name: min(len(re.findall(pattern, text)) / words, 1) for name, pattern in RATES.items()},
    }
