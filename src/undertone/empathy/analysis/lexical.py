"""Which words does steering bring in, or drive out?"""

import re
from collections import Counter

import pandas as pd

from undertone.empathy.degeneration import at_reading_alpha
from undertone.stats.paired import LEVEL, mcnemar_p

CONDITION = ["model", "arm", "kind", "direction"]
# Rarer words cannot reach significance, and would only raise the correction.
MIN_REPLIES = 6
SHOWN_WORDS = 8
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


def word_tests(generations: pd.DataFrame) -> pd.DataFrame:
    """McNemar's test on whether a prompt's reply has a word, Bonferroni-corrected by condition."""
    rows = []
    for _, replies in generations.groupby("model", sort=False):
        before = _word_sets(replies[replies.intervention == "none"])
        for condition, steered in at_reading_alpha(replies).groupby(CONDITION, sort=False):
            pairs = [(before[p], words) for p, words in _word_sets(steered).items() if p in before]
            seen = Counter(word for pair in pairs for words in pair for word in words)
            gained = Counter(word for old, new in pairs for word in new - old)
            lost = Counter(word for old, new in pairs for word in old - new)
            tested = sorted(word for word, count in seen.items() if count >= MIN_REPLIES)
            for word in tested:
                p = mcnemar_p(gained[word], lost[word])
                counts = (len(pairs), gained[word], lost[word])
                rows.append((*condition, word, *counts, p, min(1, p * len(tested))))
    columns = [*CONDITION, "word", "n", "gained", "lost", "p", "p_bonferroni"]
    return pd.DataFrame(rows, columns=columns)


def word_summary(tests: pd.DataFrame) -> pd.DataFrame:
    """Each arm's significant words, beside how many its random directions of equal norm have."""
    rows = []
    for (model, arm), words in tests.groupby(["model", "arm"], sort=False):
        words = words.assign(moved=words.p_bonferroni < LEVEL).sort_values("p", kind="stable")
        own = words[words.kind == "concept"]
        random = words[words.kind == "random_equal_norm"].groupby("direction").moved.sum().mean()
        up, down = (own.word[own.moved & ((own.gained > own.lost) == s)] for s in (True, False))
        listed = [", ".join(side.head(SHOWN_WORDS)) for side in (up, down)]
        rows.append((model, arm, len(own), own.moved.sum(), random, *listed))
    columns = ["model", "arm", "tested", "moved", "moved_by_random", "commoner", "rarer"]
    return pd.DataFrame(rows, columns=columns)


def _word_sets(replies: pd.DataFrame) -> dict[str, set[str]]:
    texts = replies.set_index("prompt_id").text.dropna()
    plain = texts.str.casefold().str.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return {prompt_id: set(_WORD.findall(text)) for prompt_id, text in plain.items()}
