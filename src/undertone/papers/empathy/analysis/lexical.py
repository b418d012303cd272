"""Finds the words that steering brings in or drives out."""

import re
from collections import Counter

import pandas as pd

from undertone.papers.empathy.analysis.tables import WORDS
from undertone.papers.empathy.conditions import at_evaluation_alpha
from undertone.papers.empathy.facets import CONCEPT, RANDOM_EQUAL_NORM, RANDOM_MATCHED
from undertone.stats.paired import LEVEL, mcnemar_p

CONDITION = ["model", "arm", "kind", "direction"]
# Rarer words cannot reach significance, and would only raise the correction.
MIN_REPLIES = 6
SHOWN_WORDS = 8
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


def word_tests(generations: pd.DataFrame) -> pd.DataFrame:
    """Run McNemar's test on whether a prompt's reply has a word, steered and unsteered.

    Args:
        generations: The rows of `GENERATIONS`. Each arm is taken at its evaluation α.

    Returns:
        The rows of `WORD_TESTS`, Bonferroni-corrected within each condition.
    """
    rows = []
    for _, replies in generations.groupby("model", sort=False):
        before = _word_sets(replies[replies.intervention == "none"])
        evaluated = _pooled(at_evaluation_alpha(replies))
        for condition, steered in evaluated.groupby(CONDITION, sort=False):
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
    """Return the rows of `WORDS`: each arm's significant words in `tests`, beside a control."""
    rows = []
    for (model, arm), words in tests.groupby(["model", "arm"], sort=False):
        words = words.assign(moved=words.p_bonferroni < LEVEL).sort_values("p", kind="stable")
        own = words[words.kind == CONCEPT]
        random = [
            words[words.kind == kind].groupby("direction").moved.sum().mean()
            for kind in (RANDOM_EQUAL_NORM, RANDOM_MATCHED)
        ]
        up, down = (own.word[own.moved & ((own.gained > own.lost) == s)] for s in (True, False))
        listed = [", ".join(side.head(SHOWN_WORDS)) for side in (up, down)]
        rows.append((model, arm, len(own), own.moved.sum(), *random, *listed))
    return pd.DataFrame(rows, columns=list(WORDS.columns))


def _pooled(replies: pd.DataFrame) -> pd.DataFrame:
    """A matched direction has too few prompts for a test, so each prompt's first counts as one."""
    matched = replies.kind == RANDOM_MATCHED
    pooled = replies.assign(direction=replies.direction.mask(matched, "pooled"))
    return pooled.drop_duplicates([*CONDITION, "prompt_id"])


def _word_sets(replies: pd.DataFrame) -> dict[str, set[str]]:
    texts = replies.set_index("prompt_id").text.dropna()
    plain = texts.str.casefold().str.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return {prompt_id: set(_WORD.findall(text)) for prompt_id, text in plain.items()}
