"""Finds the words that steering brings in or drives out.

The matched random directions are pooled, which finds only the words that they move in common.
"""

import re
from collections import Counter

import pandas as pd

from undertone.papers.empathy.conditions import at_evaluation_alpha
from undertone.papers.empathy.design import CONCEPT, RANDOM_MATCHED
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.paired import LEVEL, mcnemar_p

WORDS_BY = ["model", "arm", "kind", "direction"]
# Rarer words cannot reach significance, and would only raise the correction.
MIN_REPLIES = 6
SHOWN_WORDS = 8
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")

WORD_TESTS = Table(
    "For each word, the prompts whose reply gained it and lost it under steering, with McNemar's "
    "exact p, and that p times the number of words tested in the condition.",
    key=("model", "arm", "kind", "direction", "word"),
    columns={
        **dict.fromkeys(["model", "arm", "kind", "direction", "word"], TEXT),
        **dict.fromkeys(["n", "gained", "lost"], INTEGER),
        **dict.fromkeys(["p", "p_bonferroni"], NUMBER),
    },
)
WORDS = Table(
    "The words that steering makes more or less frequent, at a Bonferroni-corrected 5%. The "
    "control is the number that matched random directions move in common. `moved_by_random` is "
    "null, as no uniform random direction steers.",
    key=("model", "arm"),
    columns={
        "model": TEXT,
        "arm": TEXT,
        "tested": INTEGER,
        "moved": INTEGER,
        "moved_by_random": Nullable(NUMBER),
        "moved_by_matched": Nullable(NUMBER),
        "commoner": TEXT,
        "rarer": TEXT,
    },
)


def word_tests(generations: pd.DataFrame) -> pd.DataFrame:
    """Run McNemar's test on whether a prompt's reply has a word, steered and unsteered.

    Each arm is taken at its evaluation α, and each condition is Bonferroni-corrected.
    """
    rows = []
    for _, replies in generations.groupby("model", sort=False):
        before = _word_sets(replies[replies.intervention == "none"])
        evaluated = _pooled(at_evaluation_alpha(replies))
        for condition, steered in evaluated.groupby(WORDS_BY, sort=False):
            pairs = [(before[p], words) for p, words in _word_sets(steered).items() if p in before]
            seen = Counter(word for pair in pairs for words in pair for word in words)
            gained = Counter(word for old, new in pairs for word in new - old)
            lost = Counter(word for old, new in pairs for word in old - new)
            tested = sorted(word for word, count in seen.items() if count >= MIN_REPLIES)
            for word in tested:
                p = mcnemar_p(gained[word], lost[word])
                counts = (len(pairs), gained[word], lost[word])
                rows.append((*condition, word, *counts, p, min(1, p * len(tested))))
    columns = [*WORDS_BY, "word", "n", "gained", "lost", "p", "p_bonferroni"]
    return pd.DataFrame(rows, columns=columns)


def word_summary(tests: pd.DataFrame) -> pd.DataFrame:
    """List the words that each arm moves significantly, beside a control."""
    rows = []
    for (model, arm), words in tests.groupby(["model", "arm"], sort=False):
        words = words.assign(moved=words.p_bonferroni < LEVEL).sort_values("p", kind="stable")
        own = words[words.kind == CONCEPT]
        matched = words.moved[words.kind == RANDOM_MATCHED].astype(float).sum(min_count=1)
        up, down = (own.word[own.moved & ((own.gained > own.lost) == s)] for s in (True, False))
        listed = [", ".join(side.head(SHOWN_WORDS)) for side in (up, down)]
        rows.append((model, arm, len(own), own.moved.sum(), None, matched, *listed))
    return pd.DataFrame(rows, columns=list(WORDS.columns))


def _pooled(replies: pd.DataFrame) -> pd.DataFrame:
    """A matched direction has too few prompts for a test, so each prompt's first counts as one."""
    matched = replies.kind == RANDOM_MATCHED
    pooled = replies.assign(direction=replies.direction.mask(matched, "pooled"))
    return pooled.drop_duplicates([*WORDS_BY, "prompt_id"])


def _word_sets(replies: pd.DataFrame) -> dict[str, set[str]]:
    texts = replies.set_index("prompt_id").text.dropna()
    plain = texts.str.casefold().str.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return {prompt_id: set(_WORD.findall(text)) for prompt_id, text in plain.items()}
