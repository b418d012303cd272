"""The user's own concept: its texts, its prompts, and the pairs that check a judge of it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from undertone.empathy.facets import FACETS, PLAIN
from undertone.empathy.pairs import COLUMNS as PAIR_COLUMNS
from undertone.empathy.pairs import MAX_LENGTH_RATIO
from undertone.empathy.tables import GENERATIONS
from undertone.errors import InputError
from undertone.own.settings import OwnFile
from undertone.own.table import TEXT, UNLABELLED, Column, OwnTable, read_own
from undertone.resources import load_prompts

MAX_ROWS, MAX_PROMPTS = 200_000, 500
WIDEST_STEP = 0.8  # of the levels' range. Past it, a code such as 99 would be an end by itself
SPELLINGS = {"high": "high hi yes true present", "low": "low lo no false absent"}
CONTEXT = Column("context", "prompt message question")
COLUMNS = {
    "text": Column(TEXT.usual, f"{TEXT.vague} reply response", required=True),
    "label": Column("label level", "score rating", required=True),
    "context": CONTEXT,
}
# A facet becomes a column beside the replies' own, and a direction beside the random ones.
TAKEN = {*FACETS, *GENERATIONS.columns, "none", "random", "distance", "score"}


def facet_name(given: str) -> str:
    """An underscore would be read as the start of an arm's kind."""
    name = " ".join(re.split(r"[\s_/]+", given.strip().casefold()))
    if name in TAKEN:
        raise InputError(f"A concept cannot be called '{name}'. Set another own.concept_name.")
    return name


@dataclass(frozen=True)
class Concept:
    """`texts` has the columns context, text and high, which is null between the two ends."""

    name: str
    texts: pd.DataFrame

    @classmethod
    def read(cls, file: OwnFile, name: str, least_per_level: int) -> "Concept":
        table = read_own(file, COLUMNS, MAX_ROWS)
        texts = pd.DataFrame(
            {
                "context": table.text("context", may_be_empty=True),
                "text": table.text("text"),
                "high": _is_high(table),
            }
        )
        # A repeat would be in a probe's training fold and its test fold at once.
        repeated = texts.duplicated(["context", "text"])
        texts = texts.assign(high=texts.high.mask(repeated)).reset_index(drop=True)
        if (rarer := min(texts.high.sum(), (~texts.high).sum())) < least_per_level:
            table.refuse(
                f"it has {rarer} distinct texts at its rarer end, and a probe needs "
                f"{least_per_level}. Add texts, or lower empathy.probes.folds."
            )
        return cls(name, texts)

    def items(self, per_level: int, rng: np.random.Generator) -> pd.DataFrame:
        """As many high texts as low ones, and at most `per_level`."""
        pool = self._shuffled(rng)
        drawn = pool.groupby("high").head(min(per_level, pool.high.value_counts().min()))
        named = drawn.rename(columns={"context": "seeker_post", "text": "response"})
        return named.reset_index(names="item_id").assign(facet=self.name, frame=PLAIN)

    def pairs(self, most: int, written: OwnFile | None, rng: np.random.Generator) -> pd.DataFrame:
        """Coarse: the texts in random pairs. Matched: in pairs of like length. Fine: the user's."""
        pool = self._shuffled(rng).assign(words=lambda rows: rows.text.str.split().str.len())
        highs, lows = pool[pool.high], pool[~pool.high]
        by_control = {
            "coarse": list(zip(highs.index, lows.index, strict=False))[:most],
            "matched": _of_like_length(highs.words, lows.words, most),
        }
        rows = [
            (control, self.name, number, high, pool.context[row], pool.text[row])
            for control, pairs in by_control.items()
            for number, pair in enumerate(pairs)
            for high, row in zip((True, False), pair, strict=True)
        ]
        if written:
            ends = {end: Column(f"{end} {end}_text", required=True) for end in SPELLINGS}
            table = read_own(written, ends | {"context": CONTEXT}, MAX_PROMPTS)
            contexts = table.text("context", may_be_empty=True)
            rows += [
                ("fine", self.name, number, end == "high", *texts)
                for end in ends
                for number, texts in enumerate(zip(contexts, table.text(end), strict=True))
            ]
        return pd.DataFrame(rows, columns=PAIR_COLUMNS)

    def _shuffled(self, rng: np.random.Generator) -> pd.DataFrame:
        return (
            self.texts.dropna(subset="high").astype({"high": bool}).sample(frac=1, random_state=rng)
        )


def read_prompts(file: OwnFile | None, count: int) -> pd.DataFrame:
    """All of the user's, or the first `count` of the everyday ones."""
    if file:
        column = Column("text prompt", "message question context", required=True)
        texts = list(read_own(file, {"text": column}, MAX_PROMPTS).text("text").unique())
    else:
        texts = load_prompts("empathy/prompts/everyday.yaml")[:count]
    ids = [f"prompt-{number + 1}" for number in range(len(texts))]
    return pd.DataFrame({"prompt_id": ids, "emotional": None, "text": texts, "frame": PLAIN})


def _is_high(table: OwnTable) -> pd.Series:
    """Of numeric levels, the top third of their range is high and the bottom third low."""
    given = table.optional("label").mask(table.waived("label"))
    numeric = given.dropna().str.fullmatch(r"-?\d+([.,]\d+)?").mean() > 0.5
    if not numeric or set(table.file.labels.values()) - {UNLABELLED}:
        return table.labels("label", SPELLINGS).map({"high": True, "low": False}).astype("boolean")
    levels = replace(table, cells=table.cells.assign(label=given.fillna(""))).numbers("label")
    steps = np.diff(distinct := np.unique(levels.dropna()))
    if len(steps) > 1 and steps.max() > WIDEST_STEP * steps.sum():
        stray = distinct[0 if steps.argmax() == 0 else -1]
        remedy = (
            f"If it stands for no label, give own: {{labels: {{concept: {{{stray:g}: null}}}}}}. "
            "If it is a level, map each level to high or low there."
        )
        table.reject(levels == stray, "label", "lies far from the other levels", remedy)
    place = 3 * (levels - levels.min()) / (levels.max() - levels.min())
    return (place >= 2).astype("boolean").where((place <= 1) | (place >= 2))


def _of_like_length(highs: pd.Series, lows: pd.Series, most: int) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    for row, words in highs.items():
        if len(pairs) == most or lows.empty:
            break
        if (gaps := np.log(lows / words).abs()).min() <= np.log(MAX_LENGTH_RATIO):
            pairs.append((row, gaps.idxmin()))
            lows = lows.drop(gaps.idxmin())
    return pairs
