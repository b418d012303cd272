"""Takes from two replies what can sway a judge without adding the concept.

A judge may score a reply higher for being longer, for saying something twice, or for holding one
word, such as the concept's name. So each compared pair of replies is scored again without those.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from undertone.questions.concept.metric_names import REFUSAL
from undertone.questions.concept.settings import Condition
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.wording import listed

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in Chinese and Japanese, a character counts as a word
WORD = re.compile(rf"[{UNSPACED}]\s*|[^\s{UNSPACED}]+\s*")
RUN = 3  # so many words in a row, said again, are a repetition
SHORTEST_STEM = 4
SUSPECTS, TRIALS = 8, 48  # the most words, and judge's calls, from which one word is chosen
UNEVEN = 12  # the pairs, of most unequal length, on which a way to cut is chosen
SIDES = ["text", "baseline_text"]
# Each condition's baselines. The first is the one against which its word is chosen.
BASELINES = {
    Condition.VECTOR: (Condition.UNSTEERED, Condition.RANDOM, Condition.PROMPT),
    Condition.BOTH: (Condition.PROMPT,),
    Condition.PROMPT: (Condition.UNSTEERED,),
}
Rate = Callable[[Sequence[str], Sequence[str]], np.ndarray]  # of prompts and replies; NaN if empty

TRIMMED = Table(
    "Each pair of replies that the test compares, scored again for the concept at equal length, "
    "without repetitions, and without the concept's name and one more `word`. Any `spared` words "
    "stay, as the user's own score consists of them. The search's rounds have no row.",
    key=("prompt_id", "condition", "baseline", "draw"),
    columns={
        "prompt_id": INTEGER,
        "condition": TEXT,
        "baseline": TEXT,
        "draw": Nullable(TEXT),
        "word": Nullable(TEXT),
        "spared": Nullable(TEXT),
        "degenerate": FLAG,
        "text": TEXT,
        "baseline_text": TEXT,
        "concept": Nullable(NUMBER),
        "baseline_concept": Nullable(NUMBER),
    },
)


def trimmed_pairs(
    scored: pd.DataFrame, name: str, score: Rate, texts: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Trim each pair of replies that the test compares, and score both again.

    Both lose their repetitions, the concept's `name` in all its forms, and one more word. The
    longer is then cut to the length of the other. With the concept's `texts`, the words are spared
    of which the score consists.
    """
    said, parts = scored.dropna(subset="text"), []
    spared = [] if texts is None else defining_words(texts, score)
    if len(_kept(" ".join(spared), name, ())) < len(spared):
        name = ""  # one of them is a form of it
    for condition, baselines in BASELINES.items():
        own = said[said.condition == condition].drop(columns="draw")
        others = said[["prompt_id", "condition", "draw", "text"]].set_axis(
            ["prompt_id", "baseline", "draw", "baseline_text"], axis=1
        )
        pairs = own.merge(others[others.baseline.isin(baselines)], on="prompt_id")
        word = favoured_word(pairs[pairs.baseline == baselines[0]], name, score, spared)
        for side in SIDES:
            pairs[side] = ["".join(_kept(text, name, {word})) for text in pairs[side]]
        parts += [_cut(each, score).assign(word=word) for _, each in pairs.groupby("baseline")]
    if not parts:
        return pd.DataFrame(columns=list(TRIMMED.columns))
    pairs = pd.concat(parts, ignore_index=True)
    scores = score([*pairs.prompt] * 2, [*pairs.text, *pairs.baseline_text])
    ours, theirs = np.split(scores, 2)
    found = {"concept": ours, "baseline_concept": theirs}
    return pairs.assign(**found, spared=listed(map(repr, spared), "") or None)[[*TRIMMED.columns]]


def at_equal_length(first: str, second: str, keep_end: bool = True) -> tuple[str, str]:
    """Cut the longer text to the other's length: in its middle if `keep_end`, else at its end."""
    words = WORD.findall(first), WORD.findall(second)
    length = min(map(len, words))
    end = length // 2 * keep_end
    one, other = ("".join(each[: length - end] + each[len(each) - end :]).strip() for each in words)
    return one, other


def favoured_word(
    pairs: pd.DataFrame, name: str, score: Rate, spared: Collection[str] = ()
) -> str | None:
    """Find the one word that a gain is likeliest to rest on, if any is in more replies than before.

    It is the word whose share of the replies rose most. Where others rose at least half as much, it
    is the one for which that rise, times what the judge takes off without the word, is largest.
    """
    replies = [_kept(text, name, ()) for text in pairs.text]
    before = [_kept(text, name, ()) for text in pairs.baseline_text]
    rises = Counter(key for words in replies for key in set(map(_key, words)))
    rises.subtract(key for words in before for key in set(map(_key, words)))
    # Of words that rose alike, a long one is likelier to carry a meaning.
    ranked = sorted(+rises, key=lambda word: (-rises[word], -len(word), word))
    ranked = [word for word in ranked if word not in spared][:SUSPECTS]
    suspects = [word for word in ranked if 2 * rises[word] >= rises[ranked[0]]]
    if len(suspects) < 2:
        return suspects[0] if suspects else None
    trials = pd.DataFrame(
        (word, prompt, "".join(words).strip(), "".join(_kept("".join(words), name, {word})).strip())
        for word in suspects
        for prompt, words in zip(pairs.prompt, replies, strict=True)
        if word in map(_key, words)
    ).set_axis(["word", "prompt", "whole", "without"], axis=1)
    trials = trials.groupby("word").head(TRIALS // len(suspects))
    whole, without = np.split(score([*trials.prompt] * 2, [*trials.whole, *trials.without]), 2)
    losses = trials.assign(loss=whole - without).groupby("word").loss.mean().fillna(np.inf)
    return max(suspects, key=lambda word: rises[word] * losses[word])


def defining_words(texts: pd.DataFrame, score: Rate) -> list[str]:
    """Find the words of which a user's score consists, by their own texts.

    One word of a lexicon is not the concept. But a word is, if half of the high texts' lead over
    the low ones goes with it. So is one by which the score finds a refusal, which is a phrase.
    """
    scores = pd.Series(score([*texts.context], [*texts.text]), texts.index)
    leads = scores[texts.high] - scores[~texts.high].mean()
    words = texts.text[texts.high].map(lambda text: sorted(set(map(_key, WORD.findall(text)))))
    rows = texts.join(words.explode().rename("word"), how="inner").assign(lead=leads)
    refuses = rows.text.map(REFUSAL.search).notna()
    rows = rows[refuses | (rows.groupby("word").lead.transform("sum") >= leads.sum() / 2)]
    cut = [
        "".join(each for each in WORD.findall(text) if _key(each) != word).strip()
        for text, word in zip(rows.text, rows.word, strict=True)
    ]
    losses = rows.assign(loss=scores.loc[rows.index].to_numpy() - score([*rows.context], cut))
    totals = losses.groupby("word").loss.sum()
    in_refusals = losses[losses.text.map(REFUSAL.search).notna() & (losses.loss > losses.lead / 2)]
    found = {*totals.index[totals >= leads.sum() / 2], *in_refusals.word}
    return sorted(found) if leads.sum() > 0 else []


def _cut(pairs: pd.DataFrame, score: Rate) -> pd.DataFrame:
    """Bring `pairs` to equal length, in the way that keeps more of the concept in the longer ones.

    Words that follow a reply may be padding, or may be where the concept shows.
    """

    def cut(rows: pd.DataFrame, keep_end: bool) -> pd.DataFrame:
        texts = [at_equal_length(one, other, keep_end) for one, other in rows[SIDES].to_numpy()]
        return rows.assign(**pd.DataFrame(texts, rows.index, SIDES, "str"))

    lengths = pairs[SIDES].map(lambda text: len(WORD.findall(text)))
    uneven = pairs.loc[(lengths.text - lengths.baseline_text).abs().nlargest(UNEVEN).index]
    without, with_end = (
        np.nansum(score([*rows.prompt] * 2, [*rows.text, *rows.baseline_text]))
        for rows in (cut(uneven, False), cut(uneven, True))
    )
    return cut(pairs, bool(with_end > without))


def _kept(text: str, name: str, unwanted: Collection[str | None]) -> list[str]:
    """Keep the words that are no form of `name`, not `unwanted` and no repetition."""
    names = list(map(_key, WORD.findall(name)))
    stems = tuple(_stem(each) for each in names if len(each) >= SHORTEST_STEM)
    gone = {*names, *unwanted}
    words = [w for w in WORD.findall(text) if _key(w) not in gone and not _key(w).startswith(stems)]
    keys, seen = list(map(_key, words)), set()
    repeated: set[int] = set()
    for start in range(len(keys)):
        run = tuple(keys[start : start + RUN])
        if len(run) == RUN and run in seen:
            repeated.update(range(start, start + RUN))
        seen.add(run)
        for size in range(1, min(RUN, start + 1)):  # a shorter run counts if it follows at once
            if keys[start - size : start] == keys[start : start + size]:
                repeated.update(range(start, start + size))
    return [word for place, word in enumerate(words) if place not in repeated]


def _stem(name: str) -> str:
    """Cut a word to the start that its forms share, as politely does with politeness."""
    return name[: max(SHORTEST_STEM, math.ceil(0.6 * len(name)))]


@lru_cache(10_000)
def _key(word: str) -> str:
    return re.sub(r"^[\W_]+|[\W_]+$", "", word.casefold()) or word.strip()
